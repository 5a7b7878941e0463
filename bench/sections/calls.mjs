// What one call costs its host: the first page, the event loop, an abort and start-up.

import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { Workspace } from '../../dist/index.js'
import { median, race } from '../measure.mjs'
import { floor, ripgrep } from '../peers.mjs'
import { common, tenFiles, withTree } from '../workload.mjs'

async function repeat(count, measure) {
  const values = []
  while (values.length < count) values.push(await measure())
  return values
}

/** A call holds the event loop twice: to start, and to deliver. All the busy time after the start counts as delivery. */
async function longestHold(call) {
  const start = performance.now()
  const result = call()
  const [starting, before] = [performance.now() - start, performance.eventLoopUtilization()]
  await result
  return Math.max(starting, performance.eventLoopUtilization(before).active)
}

/** The processor time that the process still uses after an abort, which bounds how long any thread goes on. */
async function workAfterAbort(workspace) {
  const controller = new AbortController()
  const search = workspace.grep('\\w{12}\\s\\w{12}\\d{4}', { signal: controller.signal }).catch(() => {})
  await sleep(40)
  controller.abort()
  // The kernel books a running thread's time at each tick, so up to one tick from before the abort is counted too.
  const before = process.cpuUsage()
  await Promise.all([search, sleep(150)])
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

export async function run(trees, report) {
  for (const { root } of trees.filter(({ isLinux }) => isLinux)) {
    const workspace = new Workspace(root, { cache: 'off' })
    const page = (limit) => async () => void (await workspace.grep(common, { limit }))
    // In path order the page ends deep in the tree, and without a cache every file before that has to be read.
    const [first, all] = [await workspace.grep(common, { limit: 100 }), await workspace.grep(common)]
    const watched = new Workspace(root, { cache: 'watch' })
    await watched.warm()
    const times = await race(
      {
        'first 100': page(100),
        all: page(Infinity),
        'floor of the first 100': floor('scan', root, common, first.matches.at(-1).path),
        'first 100, "watch"': async () => void (await watched.grep(common, { limit: 100 })),
      },
      { rounds: 9 },
    )
    report.table('A first page on Linux', { [`\`${common}\``]: times })
    report.result('First page, of the full scan', (100 * times['first 100']) / times.all, '%')
    const least = times['floor of the first 100']
    if (least) report.result("First page, time over its floor's", times['first 100'] / least, '×', { most: 1.5 })
    report.result("The first page's floor, of the full scan", (100 * times['floor of the first 100']) / times.all, '%')
    report.result('Files that the first page has to search', (100 * first.filesSearched) / all.filesSearched, '%')
    report.result(
      'Event loop held by a page of 1,000',
      median(await repeat(21, () => longestHold(page(1000)))),
      ' ms',
      { most: 5 },
    )
    report.result(
      'Work after an abort, worst of 5',
      Math.max(...(await repeat(5, () => workAfterAbort(workspace)))),
      ' ms',
      { most: 50 },
    )
  }

  await startUp(report)
}

async function startUp(report) {
  const program = `const start = performance.now()
    const { Workspace } = await import('globgrep')
    await new Workspace(process.argv.at(-1)).grep('needle')
    console.log(JSON.stringify({ ms: performance.now() - start }))`
  await withTree([['program.mjs', program], ...tenFiles.map(([name, text]) => [`tree/${name}`, text])], async (cwd) => {
    mkdirSync(`${cwd}/node_modules`)
    symlinkSync(fileURLToPath(new URL('../..', import.meta.url)), `${cwd}/node_modules/globgrep`, 'junction')
    const node =
      (...args) =>
      () =>
        JSON.parse(execFileSync(process.execPath, [...args, 'tree'], { cwd }))
    const times = await race(
      {
        'import and search': node('program.mjs'),
        // Here the import is the first file that Node loads, so it also pays for starting Node's module loader.
        'the same under `node -e`': node('--input-type=module', '-e', program),
        'one spawn of rg': () => ripgrep(`${cwd}/tree`, 'needle'),
      },
      { rounds: 21 },
    )
    report.table('Start-up', { 'ten files': times })
    report.result('Import plus a first search', times['import and search'], ' ms', { most: 30 })
  })
}
