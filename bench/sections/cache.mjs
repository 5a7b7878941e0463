// Repeat searches, with a warm cache.

import { rmSync, writeFileSync } from 'node:fs'
import { Workspace } from '../../dist/index.js'
import { race, speedup } from '../measure.mjs'
import { floor, inProcess, indexedByFff, ripgrep } from '../peers.mjs'
import { selective, selectiveFor } from '../workload.mjs'

const UNFILTERABLE = '[A-Z]{12}[0-9]{4}'

export async function run(trees, report, { quick }) {
  for (const tree of trees) {
    const workspaces = Object.fromEntries(
      ['watch', 'stat', 'off'].map((cache) => [cache, new Workspace(tree.root, { cache })]),
    )
    const each = (call) =>
      Object.fromEntries(Object.entries(workspaces).map(([mode, workspace]) => [mode, () => call(workspace)]))
    // The targets are set for Linux. Other trees get the same figures.
    const target = (bound) => (tree.isLinux ? bound : undefined)
    await workspaces.watch.warm()
    await grep(tree, each, target, report, quick)
    await otherCalls(tree, each, target, report)
    await costs(tree, target, report)
  }
}

const lines = (pattern) => async (workspace) => (await workspace.grep(pattern, { maxLineLength: Infinity })).text

async function grep({ name, root }, each, target, report, quick) {
  const fff = await indexedByFff(root)
  const rows = {}
  for (const pattern of selectiveFor(quick)) {
    const contestants = { ...each(lines(pattern)), rg: () => ripgrep(root, '-n', pattern), floor: floor('stat', root) }
    // fff has its own idea of which files to search, so in other trees it is only timed.
    const agreeing = name === 'Linux' || name === 'fs/'
    rows[`\`${pattern}\``] = await race(
      { ...contestants, fff: () => (agreeing ? fff.grep(pattern) : void fff.grep(pattern)) },
      { rounds: 5 },
    )
  }
  fff.close()
  report.table(`Workspace.grep, warm, on ${name}`, rows)
  report.result(`"stat" on ${name} against rg`, speedup(rows, 'stat', 'rg'), '×', target({ least: 4 }))
  report.result(`"watch" on ${name} against rg`, speedup(rows, 'watch', 'rg'), '×', target({ least: 50 }))
  report.result(`"watch" on ${name} against fff`, speedup(rows, 'watch', 'fff'), '×', target({ least: 1 }))
  report.result(`"stat" on ${name}, time over the stat floor's`, speedup(rows, 'floor', 'stat'), '×')
}

async function otherCalls({ name, root, wide }, each, target, report) {
  const file = `${root}/globgrep-bench-edit.txt`
  const afterEdit = (search) => (workspace) => (writeFileSync(file, `${selective[0]}\n`), search(workspace))
  const rows = {
    [`\`${wide}\``]: await race(
      {
        ...each(async (workspace) => (await workspace.glob(wide)).paths),
        rg: () => ripgrep(root, '--files', '--glob', wide),
      },
      { rounds: 15 },
    ),
    [`\`${UNFILTERABLE}\``]: await race(
      { ...each(lines(UNFILTERABLE)), rg: () => ripgrep(root, '-n', UNFILTERABLE) },
      { rounds: 7 },
    ),
  }
  try {
    rows['one edit, then one search'] = await race(
      { ...each(afterEdit(lines(selective[0]))), rg: afterEdit(() => ripgrep(root, '-n', selective[0])) },
      { rounds: 7 },
    )
  } finally {
    rmSync(file, { force: true })
  }
  const [glob, unfilterable] = Object.values(rows)
  report.table(`Other warm calls on ${name}`, rows)
  report.result(`Wide glob with "stat" on ${name} against rg --files`, glob.rg / glob.stat, '×', target({ least: 10 }))
  report.result(
    `A query that no filter helps on ${name}, over "off"`,
    Math.max(unfilterable.stat, unfilterable.watch) / unfilterable.off,
    '×',
    target({ most: 1.1 }),
  )
}

/** Each in a new process, which has nothing cached. */
async function costs({ name, root }, target, report) {
  const open = (cache) =>
    `const workspace = new (await import('globgrep')).Workspace(${JSON.stringify(root)}, { cache: '${cache}' })`
  const first = (cache) => () =>
    inProcess(`${open(cache)}
    const start = performance.now()
    await workspace.grep('${selective[0]}')
    console.log(JSON.stringify({ ms: performance.now() - start }))`)
  const times = await race({ watch: first('watch'), stat: first('stat'), off: first('off') }, { rounds: 11 })
  report.result(
    `A first search on ${name}, over "off"`,
    Math.max(times.stat, times.watch) / times.off,
    '×',
    target({ most: 1.1 }),
  )

  const { seconds, counted, resident } = inProcess(`${open('watch')}
    await workspace.grep('${selective[0]}')
    const [start, before] = [performance.now(), process.memoryUsage.rss()]
    await workspace.warm()
    const [seconds, resident] = [(performance.now() - start) / 1000, process.memoryUsage.rss() - before]
    console.log(JSON.stringify({ seconds, resident, counted: workspace.cacheInfo().bytes }))`)
  report.result(`warm() on ${name}`, seconds, ' s')
  report.result(`The cache of ${name}, by cacheInfo()`, counted / 1e6, ' MB', target({ most: 100 }))
  report.result(`The cache of ${name}, by resident memory`, resident / 1e6, ' MB', target({ most: 100 }))
}
