// How time and memory grow when the job is ten times as large, in files, in size and in matches.

import { peakOf } from '../peers.mjs'
import { withTree } from '../workload.mjs'

const filler = 'const other = 1\n'

function* manyFiles(count) {
  for (let index = 0; index < count; index++) yield [`d${index % (count / 20)}/f${index}.ts`, filler.repeat(30)]
}

function* oneDirectory(count) {
  for (let index = 0; index < count; index++) yield [`f${index}.ts`, filler]
}

/** Each makes its tree at a scale of 1 or 10. */
const jobs = {
  '30,000 files': (scale) => manyFiles(30_000 * scale),
  '30,000 files in one directory': (scale) => oneDirectory(30_000 * scale),
  'a file of 100 MB': (scale) => Array.from({ length: 10 * scale }, () => ['big.ts', filler.repeat(625_000)]),
  'a line of 10 MB': (scale) => Array.from({ length: scale }, () => ['line.ts', 'const other = 1;'.repeat(625_000)]),
  '50,000 matches': (scale) =>
    Array.from({ length: 100 * scale }, (_, index) => [`f${index}.ts`, `needle\n${filler}`.repeat(500)]),
}

export async function run(_trees, report) {
  const rows = {}
  for (const [label, files] of Object.entries(jobs)) {
    const measure = (scale) =>
      withTree(files(scale), (root) => {
        const search = `const { complete } = await new globgrep.Workspace(${JSON.stringify(root)}, { cache: 'off' }).grep('needle')
        if (!complete) throw new Error('The search was cut short')`
        return Array.from({ length: 5 }, () => peakOf(search)).sort((a, b) => a.ms - b.ms)[2]
      })
    const [usual, large] = [await measure(1), await measure(10)]
    rows[label] = { ms: usual.ms, 'ms at ×10': large.ms, MB: usual.bytes / 1e6, 'MB at ×10': large.bytes / 1e6 }
  }
  report.table('Ten times the job', rows)
  // A fifth is allowed for noise and for the processor's caches, which hold the small job but not the large one.
  const worst = (column) => Math.max(...Object.values(rows).map((row) => row[`${column} at ×10`] / row[column]))
  report.result('Growth of time, at worst', worst('ms'), '×', { most: 12 })
  report.result('Growth of memory, at worst', worst('MB'), '×', { most: 10 })
}
