// Queries with a great many matches, on Go, uncached.

import { Workspace } from '../../dist/index.js'
import { race } from '../measure.mjs'
import { ripgrep } from '../peers.mjs'

const queries = [['func '], ['\\bif\\b'], ['return', 3]]

/** The matches in ripgrep's JSON. Every record is parsed, as a harness does. */
function parsed(output) {
  const records = output
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  return records
    .filter(({ type }) => type === 'match')
    .map(({ data }) => ({ path: data.path.text, line: data.line_number }))
}

/** Turns a result into lines only when it is compared, so that this is not timed. */
const located = (matches) => ({ toLines: () => matches.map(({ path, line }) => `${path}:${line}`) })

export async function run({ go: root, quick }, report) {
  const workspace = new Workspace(root, { cache: 'off' })
  const grep = (pattern, context) => workspace.grep(pattern, { context, maxLineLength: Infinity })
  const text = async (pattern, context) => {
    const result = await grep(pattern, context)
    // Reading a character makes V8 join the pieces, which ripgrep's text has had done.
    if (!result.complete || result.text.at(-1) === '\n') throw new Error('The result is not whole')
    return result.text
  }
  const rows = {}
  for (const [pattern, context = 0] of queries.slice(0, quick ? 1 : undefined)) {
    const args = ['-n', `--context=${context}`, pattern]
    rows[`\`${pattern}\`${context ? `, context ${context}` : ''}`] = {
      ...(await race({ text: () => text(pattern, context), rg: () => ripgrep(root, ...args) }, { rounds: 5 })),
      ...(await race({
        matches: async () => located((await grep(pattern, context)).matches),
        'rg --json': async () => located(parsed(await ripgrep(root, '--json', ...args))),
      })),
    }
  }
  report.table('Broad queries on Go', rows)
  const worst = (ours, theirs) => Math.min(...Object.values(rows).map((row) => row[theirs] / row[ours]))
  report.result('A broad query against rg, at worst', worst('text', 'rg'), '×', { least: 1 })
  report.result('Its matches against rg --json, parsed, at worst', worst('matches', 'rg --json'), '×', { least: 1 })
}
