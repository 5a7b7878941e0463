// A whole task, and a first search, each in a new process: with nothing saved and with a saved cache.

import { canGoCold, raceFresh, save } from '../fresh.mjs'
import { median } from '../measure.mjs'
import { withTree } from '../workload.mjs'

const [UNSAVED, SAVED] = ['nothing saved', 'saved cache']

export async function run(trees, report, settings) {
  for (const { root } of trees.filter(({ isLinux }) => isLinux)) {
    await withTree([], (directory) => measure(root, directory, report, settings))
  }
}

function measure(root, directory, report, { task, quick }) {
  const [rounds, hasCold] = [quick ? 1 : 3, canGoCold()]
  const ways = (cache) => ({ [UNSAVED]: { cache, persist: false }, [SAVED]: { cache, persist: `${directory}/0` } })
  const first = task.slice(0, 1)
  // This also brings the tree into the page cache.
  const scan = raceFresh(root, first, {}, { rounds: 3 }).rg
  const warming = median(Array.from({ length: rounds }, (_, round) => save(root, `${directory}/${round}`).ms))

  const warm = {
    task: raceFresh(root, task, ways('watch'), { rounds }),
    first: raceFresh(root, first, ways('stat'), { rounds: quick ? 3 : 7 }),
  }
  const cold = hasCold && {
    task: raceFresh(root, task, ways('watch'), { rounds: 1, isCold: true }),
    first: raceFresh(root, first, ways('stat'), { rounds, isCold: true }),
  }
  const labels = { rg: 'ripgrep, spawned', [UNSAVED]: `globgrep, ${UNSAVED}`, [SAVED]: `globgrep, ${SAVED}` }
  const sideBySide = (job) =>
    Object.entries(labels).map(([way, label]) => [
      label,
      { warm: warm[job][way], ...(cold && { cold: cold[job][way] }) },
    ])
  report.table(`A task of ${task.length} calls on Linux, by page cache`, Object.fromEntries(sideBySide('task')))
  report.table("A new process's first search on Linux, by page cache", Object.fromEntries(sideBySide('first')))
  report.bars = sideBySide('task').map(([label, times]) => ({ label, ...times, ours: label !== labels.rg }))

  const against = (label, times, way, least) => report.result(`${label}, ${way}`, times.rg / times[way], '×', { least })
  against('The task against rg', warm.task, UNSAVED, 3)
  against('The task against rg', warm.task, SAVED, 8)
  against('A first search against rg', warm.first, UNSAVED)
  against('A first search against rg', warm.first, SAVED, 3)
  if (cold) {
    against('The task against rg, cold', cold.task, UNSAVED)
    against('The task against rg, cold', cold.task, SAVED)
    against('A first search against rg, cold', cold.first, UNSAVED, 1.5)
    against('A first search against rg, cold', cold.first, SAVED, 4)
    // The sections that follow expect the tree in the page cache.
    raceFresh(root, first, {}, { rounds: 1 })
  }
  report.result("warm() with saving, in ripgrep's scans", warming / scan, '', { most: 5 })
}
