// A whole task, and a first search, each in a new process: with nothing saved and with a saved cache.

import { canGoCold, raceFresh, save } from '../fresh.mjs'
import { withTree } from '../workload.mjs'

export function run(settings, report) {
  return withTree([], (persist) => measure(settings, persist, report))
}

function measure({ linux, task, quick }, persist, report) {
  const first = task.slice(0, 1)
  // This also brings the tree into the page cache.
  raceFresh(linux, first, {}, { rounds: 1 })
  const { resident, ms } = save(linux, persist)

  const ways = {
    'rich answers': [{ answers: 'rich' }, 3.3],
    'rich answers, saved cache': [{ answers: 'rich', persist }, 4],
    '"watch"': [{ cache: 'watch' }, 5],
    '"watch", saved cache': [{ cache: 'watch', persist }, 11],
  }
  const options = Object.fromEntries(Object.entries(ways).map(([label, [own]]) => [label, own]))
  const times = raceFresh(linux, task, options, { rounds: quick ? 1 : 3 })
  report.table(`A task of ${task.length} calls on Linux`, { ms: times })
  for (const [label, [, least]] of Object.entries(ways)) {
    report.result(`The task against rg, ${label}`, times.rg / times[label], '×', { least })
  }
  report.bars = Object.entries(times).map(([way, warm]) => ({
    label: way === 'rg' ? 'ripgrep, spawned' : way,
    warm,
    ours: way !== 'rg',
  }))

  const saved = { saved: { persist } }
  const warm = raceFresh(linux, first, saved, { rounds: quick ? 3 : 7 })
  const cold = canGoCold() && raceFresh(linux, first, saved, { rounds: quick ? 1 : 3, isCold: true })
  report.table("A new process's first search on Linux, by page cache", { warm, ...(cold && { cold }) })
  report.result('A first search with a saved cache against rg', warm.rg / warm.saved, '×', { least: 2.5 })
  if (cold) report.result('The same with a cold page cache', cold.rg / cold.saved, '×', { least: 4 })
  report.result("warm() with git's index and with saving", ms, ' ms')
  report.result('What that adds to the process', resident / 1e6, ' MB')
  // The sections that follow expect the tree in the page cache.
  raceFresh(linux, first, {}, { rounds: 1 })
}
