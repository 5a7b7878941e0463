// How time grows when the job is ten times as large, in files, in size and in matches.

import { median } from '../measure.mjs'
import { inNewProcess } from '../peers.mjs'
import { withTree } from '../workload.mjs'

const ROUNDS = 5
const filler = 'const other = 1\n'

function* manyFiles(count) {
  for (let index = 0; index < count; index++) yield [`d${index % (count / 20)}/f${index}.ts`, filler.repeat(30)]
}

function* oneDirectory(count) {
  for (let index = 0; index < count; index++) yield [`f${index}.ts`, filler]
}

/** Each makes its tree at a scale of 1 or 10. A quick run has a fifth of each job. */
function jobsOf(quick) {
  const [files, megabytes, matches] = [30_000, 100, 50_000].map((size) => (quick ? size / 5 : size))
  const times = (length, make) => Array.from({ length }, (_, index) => make(index))
  return {
    [`${files.toLocaleString('en')} files`]: (scale) => manyFiles(files * scale),
    [`${files.toLocaleString('en')} files in one directory`]: (scale) => oneDirectory(files * scale),
    [`a file of ${megabytes} MB`]: (scale) => times((megabytes / 10) * scale, () => ['big.ts', filler.repeat(625_000)]),
    [`a line of ${megabytes / 10} MB`]: (scale) =>
      times(scale, () => ['line.ts', 'const other = 1;'.repeat(6250 * megabytes)]),
    [`${matches.toLocaleString('en')} matches`]: (scale) =>
      times((matches / 500) * scale, (index) => [`f${index}.ts`, `needle\n${filler}`.repeat(500)]),
  }
}

function search(root) {
  return inNewProcess(`const workspace = new (await import('globgrep')).Workspace(${JSON.stringify(root)}, { cache: 'off' })
  const start = performance.now()
  if (!(await workspace.grep('needle')).complete) throw new Error('The search was cut short')
  console.log(performance.now() - start)`)
}

/** The median search of each root. They take turns, because a machine's speed drifts by more than the allowance. */
function inTurns(roots) {
  const rounds = Array.from({ length: ROUNDS }, () => roots.map(search))
  return roots.map((_, index) => median(rounds.map((round) => round[index])))
}

export async function run({ quick }, report) {
  const rows = {}
  for (const [label, files] of Object.entries(jobsOf(quick))) {
    const [once, tenfold] = await withTree(files(1), (one) => withTree(files(10), (ten) => inTurns([one, ten])))
    rows[label] = { once, tenfold }
  }
  report.table('Ten times the job', rows)
  const growth = Object.values(rows).map((row) => row.tenfold / row.once)
  report.result('Growth of time, at worst', Math.max(...growth), '×', { most: 15 })
}
