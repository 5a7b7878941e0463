// Queries with a great many matches, and one that backtracks, uncached.

import { Workspace } from '../../dist/index.js'
import { race } from '../measure.mjs'
import { ripgrep } from '../peers.mjs'

const queries = [['func '], ['\\bif\\b'], ['return', 3]]
const BACKTRACKING = '\\b(\\w+) \\1\\b'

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

export async function run(trees, report, { quick }) {
  for (const { name, root } of trees) {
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
    const hard = await race({ text: () => text(BACKTRACKING), rg: () => ripgrep(root, '-nP', BACKTRACKING) })
    report.table(`Broad and hard queries on ${name}`, { ...rows, [`\`${BACKTRACKING}\`, with \`rg -P\``]: hard })
    for (const [label, row] of Object.entries(rows)) {
      report.result(`${label}: text against rg`, row.rg / row.text, '×', { least: 1 })
      report.result(`${label}: matches against rg --json, parsed`, row['rg --json'] / row.matches, '×', { least: 2 })
    }
    report.result('Backtracking against rg -P', hard.rg / hard.text, '×', { least: 0.7 })
  }
}
