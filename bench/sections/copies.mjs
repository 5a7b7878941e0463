// Four copies of Linux in one root, with a saved cache. It needs about 6 GB in the temporary directory.

import { cpSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { canGoCold, raceFresh, save } from '../fresh.mjs'
import { flushDisk, withTree } from '../workload.mjs'

const env = { GLOBGREP_CACHE_MB: '1024' }

export async function run(trees, report, settings) {
  for (const { root } of trees.filter(({ isLinux }) => isLinux)) {
    await withTree([], async (directory) => {
      const filter = (path) => path !== `${root}/.git`
      for (const copy of 'abcd')
        cpSync(root, `${directory}/root/${copy}`, { recursive: true, verbatimSymlinks: true, filter })
      flushDisk()
      // Nothing younger than 2 s is cached.
      await sleep(2100)
      measure(`${directory}/root`, `${directory}/saved`, report, settings)
    })
  }
}

function measure(root, persist, report, { task, quick }) {
  const { ms, files, bytes, resident } = save(root, persist, env)
  const race = (calls, cache, options) => raceFresh(root, calls, { saved: { cache, persist } }, { env, ...options })
  const [first, rounds] = [task.slice(0, 1), quick ? 1 : 3]
  const rows = [
    ['The task', 8, race(task, 'watch', { rounds })],
    ['A first search', 3, race(first, 'stat', { rounds: 3 })],
    ...(canGoCold() ? [['A first search, cold', 4, race(first, 'stat', { rounds, isCold: true })]] : []),
  ]
  report.table('Four copies of Linux', Object.fromEntries(rows.map(([label, , times]) => [label, times])))
  for (const [label, least, { rg, saved }] of rows)
    report.result(`${label}, on four copies, against rg`, rg / saved, '×', { least })
  report.result('warm() on four copies', ms / 1000, ' s')
  report.result('Their files with a filter', files, '')
  report.result('Their cache, by cacheInfo()', bytes / 1e6, ' MB')
  report.result('Their cache, by resident memory', resident / 1e6, ' MB')
}
