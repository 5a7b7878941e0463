// What one call costs its host: the first page, the event loop, an abort and start-up.

import { setTimeout as sleep } from 'node:timers/promises'
import { Workspace } from '../../dist/index.js'
import { median, race } from '../measure.mjs'
import { inProcess, ripgrep } from '../peers.mjs'
import { common, tenFiles, withTree } from '../workload.mjs'

async function repeat(count, measure) {
  const values = []
  while (values.length < count) values.push(await measure())
  return values
}

/** The time that the event loop spends busy during a call, which bounds its longest stall. */
async function busyTime(call) {
  const before = performance.eventLoopUtilization()
  await call()
  return performance.eventLoopUtilization(before).active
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
    const times = await race({ 'first 100': page(100), all: page(Infinity) })
    report.table('A first page on Linux', { [`\`${common}\``]: times })
    report.result('First page, of the full scan', (100 * times['first 100']) / times.all, '%', { most: 5 })
    report.result('Event loop held by a page of 1,000', median(await repeat(21, () => busyTime(page(1000)))), ' ms', { most: 5 })
    report.result('Work after an abort, worst of 5', Math.max(...(await repeat(5, () => workAfterAbort(workspace)))), ' ms', { most: 50 })
  }

  await withTree(tenFiles, async (root) => {
    const first = `const start = performance.now()
      const { Workspace } = await import('globgrep')
      await new Workspace(${JSON.stringify(root)}).grep('needle')
      console.log(JSON.stringify({ ms: performance.now() - start }))`
    const times = await race({ 'import and search': () => inProcess(first), 'one spawn of rg': () => ripgrep(root, 'needle') }, { rounds: 11 })
    report.table('Start-up', { 'ten files': times })
    report.result('Import plus a first search', times['import and search'], ' ms', { most: 30 })
  })
}
