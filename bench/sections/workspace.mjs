// Uncached `Workspace`.

import fastGlob from 'fast-glob'
import { glob as tinyGlob } from 'tinyglobby'
import { Workspace } from '../../dist/index.js'
import { race, speedup } from '../measure.mjs'
import { floor, floorTarget, ripgrep } from '../peers.mjs'
import { others, selectiveFor } from '../workload.mjs'

export async function run(trees, report, { quick }) {
  for (const tree of trees) {
    const workspace = new Workspace(tree.root, { cache: 'off' })
    await grep(workspace, tree, report, quick)
    await glob(workspace, tree, report)
  }
}

async function grep(workspace, { name, root, isLinux }, report, quick) {
  const selective = selectiveFor(quick)
  const [rows, selectiveRows] = [{}, []]
  for (const [pattern, options] of [...selective.map((query) => [query]), ...others.slice(quick ? -1 : 0)]) {
    const args = ['-n', ...(options?.ignoreCase ? ['-i'] : []), pattern]
    const isSelective = selective.includes(pattern)
    const times = await race(
      {
        globgrep: async () => (await workspace.grep(pattern, { ...options, maxLineLength: Infinity })).text,
        rg: () => ripgrep(root, ...args),
        'rg sorted': isSelective && (() => ripgrep(root, '--sort=path', ...args)),
        floor: isSelective && floor('scan', root, 'qqzv_absent'),
        'floor with fstat': isSelective && floor('scan-checked', root, 'qqzv_absent'),
        'floor in batches': isSelective && floor('scan-batched', root, 'qqzv_absent'),
      },
      { rounds: 5 },
    )
    rows[`\`${pattern}\`${options ? ' ignoring case' : ''}`] = times
    if (isSelective) selectiveRows.push(times)
  }
  report.table(`Workspace.grep, uncached, on ${name}`, rows)
  report.result(`grep on ${name} against rg`, speedup(selectiveRows, 'globgrep', 'rg'), '×', { least: 1.4 })
  report.result(`grep on ${name} against rg --sort path`, speedup(selectiveRows, 'globgrep', 'rg sorted'), '×', {
    least: 2.5,
  })
  report.result(
    `Worst query on ${name} against rg`,
    Math.min(...Object.values(rows).map((row) => row.rg / row.globgrep)),
    '×',
    { least: 1 },
  )
  report.result(
    `grep on ${name}, time over the scan floor's`,
    speedup(selectiveRows, 'floor', 'globgrep'),
    '×',
    floorTarget(isLinux),
  )
  report.result('The floor with an fstat per file, likewise', speedup(selectiveRows, 'floor', 'floor with fstat'), '×')
  report.result('The floor in batches, likewise', speedup(selectiveRows, 'floor', 'floor in batches'), '×')
}

async function glob(workspace, { name, root, wide, narrow: [directory, names] }, report) {
  const options = { cwd: root, dot: true, followSymbolicLinks: false }
  const contestants = (pattern, ...args) => ({
    globgrep: async () => (await workspace.glob(pattern)).paths,
    rg: () => ripgrep(root, '--files', ...args),
    tinyglobby: () => tinyGlob(pattern, options),
    'fast-glob': () => fastGlob(pattern, options),
  })
  const narrow = `${directory}/**/${names}`
  const wideTimes = await race({ ...contestants(wide, '--glob', wide), floor: floor('list', root) })
  const narrowTimes = await race(contestants(narrow, '--glob', names, directory))
  const lead = (times) => Math.min(times.rg, times.tinyglobby, times['fast-glob']) / times.globgrep
  report.table(`Workspace.glob, uncached, on ${name}`, { [`\`${wide}\``]: wideTimes, [`\`${narrow}\``]: narrowTimes })
  report.result(`Wide glob on ${name} against the best peer`, lead(wideTimes), '×', { least: 2 })
  report.result(`Narrow glob on ${name} against the best peer`, lead(narrowTimes), '×', { least: 1 })
}
