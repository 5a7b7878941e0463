// What the worst calls cost their host: deadlines, aborts and a stream of millions.

import { setTimeout as sleep } from 'node:timers/promises'
import { Workspace } from '../../dist/index.js'
import { peakOf } from '../peers.mjs'
import { withTree } from '../workload.mjs'

const LIMIT_MS = 100

/** Each takes far longer than the limit. */
const slowCalls = {
  'a minified line': [
    'function a(b){return b.length};var x="é";'.repeat(750_000),
    '\\bfunction\\b.*\\bfetch\\b|\\breturn\\b',
  ],
  'a wide repeat': [`${'é lorem ipsum dolor sit amet '.repeat(320_000)}7`, '\\b\\w+\\b.{0,500}\\d'],
  'the backtracker': [`${'x'.repeat(15)}!y\n`.repeat(200_000), '^(x+)+\\1y'],
}

/** How late the call ends, and the processor time used in the 150 ms after it. */
async function lateness(call) {
  const start = performance.now()
  if (!(await call())) throw new Error('The call ended before its limit')
  const [late, before] = [performance.now() - start - LIMIT_MS, process.cpuUsage()]
  await sleep(150)
  const { user, system } = process.cpuUsage(before)
  return [late, (user + system) / 1000]
}

async function deadlines(report) {
  const rows = {}
  for (const [label, [text, pattern]] of Object.entries(slowCalls)) {
    await withTree([['f', text]], async (root) => {
      const workspace = new Workspace(root, { cache: 'off' })
      const options = { timeoutMs: LIMIT_MS, maxLineLength: Infinity }
      const ways = {
        sync: () => workspace.grepSync(pattern, options).timedOut,
        async: async () => (await workspace.grep(pattern, options)).timedOut,
        abort: () =>
          workspace.grep(pattern, { signal: AbortSignal.timeout(LIMIT_MS), maxLineLength: Infinity }).then(
            () => false,
            () => true,
          ),
      }
      rows[label] = { 'work afterwards': 0 }
      for (const [way, call] of Object.entries(ways)) {
        const [late, work] = await lateness(call)
        Object.assign(rows[label], { [way]: late, 'work afterwards': Math.max(work, rows[label]['work afterwards']) })
      }
    })
  }
  report.table(`Time past a limit of ${LIMIT_MS} ms`, rows)
  report.result(
    'Time or work past a deadline or an abort, at worst',
    Math.max(...Object.values(rows).flatMap(Object.values)),
    ' ms',
    { most: 50 },
  )
}

async function stream(report, millions) {
  const log = ['log', '2024-01-01 INFO request 123456 handled ok\n'.repeat(1e6)]
  await withTree(
    Array.from({ length: millions }, () => log),
    (root) => {
      const { bytes, ms, other } = peakOf(`
      const delay = (await import('node:perf_hooks')).monitorEventLoopDelay({ resolution: 1 })
      delay.enable()
      let count = 0
      for await (const page of new globgrep.Workspace(${JSON.stringify(root)}).grepPages('INFO')) count += page.matches.length
      if (count !== ${millions}e6) throw new Error('The stream was not whole')
      other = delay.max / 1e6`)
      report.result(`${millions} million matches, streamed`, ms, ' ms')
      report.result("Their memory above Node's", bytes / 1e6, ' MB', { most: 100 })
      report.result('Their longest hold on the event loop', other, ' ms', { most: 20 })
    },
  )
}

export async function run(_trees, report, { quick }) {
  await deadlines(report)
  await stream(report, quick ? 2 : 5)
}
