// How time and memory grow when the job is ten times as large, in files, in size and in matches.

import { peakOf } from '../peers.mjs'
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
  return peakOf(`const { complete } = await new globgrep.Workspace(${JSON.stringify(root)}, { cache: 'off' }).grep('needle')
  if (!complete) throw new Error('The search was cut short')`)
}

/** The median search of each root. They take turns, because a machine's speed drifts by more than the allowance. */
function inTurns(roots) {
  const rounds = Array.from({ length: ROUNDS }, () => roots.map(search))
  return roots.map((_, index) => rounds.map((round) => round[index]).sort((a, b) => a.ms - b.ms)[ROUNDS >> 1])
}

export async function run(_trees, report, { quick }) {
  const rows = {}
  for (const [label, files] of Object.entries(jobsOf(quick))) {
    const [usual, large] = await withTree(files(1), (one) => withTree(files(10), (ten) => inTurns([one, ten])))
    rows[label] = { ms: usual.ms, 'ms at ×10': large.ms, MB: usual.bytes / 1e6, 'MB at ×10': large.bytes / 1e6 }
  }
  report.table('Ten times the job', rows)
  // A fifth is allowed for noise and for the processor's caches, which hold the small job but not the large one.
  const worst = (column) => Math.max(...Object.values(rows).map((row) => row[`${column} at ×10`] / row[column]))
  report.result('Growth of time, at worst', worst('ms'), '×', { most: 12 })
  report.result('Growth of memory, at worst', worst('MB'), '×', { most: 10 })
}
