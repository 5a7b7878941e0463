// node scripts/replay.mjs CLONE CALLS.json: how often an answer holds the code that the agent read next.

import { readFileSync } from 'node:fs'
import { agentTools } from '../dist/agent/index.js'

const [root, file] = process.argv.slice(2)
const all = JSON.parse(readFileSync(file, 'utf8')).flat()
const calls = all.filter(({ tool, input }) => tool === 'grep' && input.output_mode === 'content')

const rowsOf = {
  plain: (content) =>
    [...content.matchAll(/^(.+?\.\w+)([:-])(\d+)\2/gm)].map(([, path, mark, line]) => ({
      path,
      line: Number(line),
      mark,
    })),
  rich: (content) =>
    content.split('\n\n').flatMap((block) => {
      const path = block.split('\n', 1)[0]
      return [...block.matchAll(/^(\d+)([:=-])/gm)].map(([, line, mark]) => ({ path, line: Number(line), mark }))
    }),
}

/** A call's `wanted` is the range that the agent read next. An answer holds it if it shows nine tenths of it. */
const holds = ({ path, from, to }, shown) =>
  shown.filter((row) => row.path === path && row.line >= from && row.line <= to).length >= 0.9 * (to - from + 1)

for (const answers of ['plain', 'rich']) {
  const [{ grep }, held] = [agentTools(root, { answers }), []]
  let chars = 0
  for (const { input, wanted } of calls) {
    const { content } = await grep.execute(input)
    chars += content.length
    if (wanted) held.push(holds(wanted, rowsOf[answers](content)))
  }
  const share = ((100 * held.filter(Boolean).length) / held.length).toFixed(1)
  console.log(
    `${answers}: ${share}% of ${held.length} hold the next read, in ${Math.round(chars / calls.length)} characters on average`,
  )
}
