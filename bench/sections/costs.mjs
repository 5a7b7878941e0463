// What a call costs its host: the event loop, time past a deadline, memory, and the import.

import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { agentTools } from '../../dist/agent/index.js'
import { median } from '../measure.mjs'
import { inNewProcess } from '../peers.mjs'
import { tenFiles, withTree } from '../workload.mjs'

const DEADLINE_MS = 300

/** The broadest call of each kind: nearly every file of Linux has the letter. */
const calls = ['plain', 'rich'].flatMap((answers) => [
  ...['content', 'files_with_matches', 'count'].map((mode) => [answers, 'grep', { pattern: 'e', output_mode: mode }]),
  [answers, 'glob', { pattern: '**/*' }],
])

export async function run({ linux, quick }, report) {
  const rows = {}
  for (const [answers, tool, input] of calls) {
    const call = async (timeoutMs) => {
      const { content, isError } = await agentTools(linux, { answers, cache: 'off', timeoutMs })[tool].execute(input)
      if (isError) throw new Error(content)
    }
    const rounds = []
    for (let round = 0; round < (quick ? 1 : 3); round++)
      rounds.push([await longestHold(call), await timePastDeadline(call)])
    const [hold, late] = [0, 1].map((index) => median(rounds.map((round) => round[index])))
    rows[`${answers} ${input.output_mode ?? tool}`] = { 'longest hold': hold, 'past the deadline': late }
  }
  report.table('The broadest agent calls on Linux', rows)
  const worst = (column) => Math.max(...Object.values(rows).map((row) => row[column]))
  report.result('The longest hold on the event loop', worst('longest hold'), ' ms', { most: 20 })
  report.result('Time past a deadline', worst('past the deadline'), ' ms', { most: 50 })
  report.result('The resident cache for Linux', residentCache(linux) / 1e6, ' MB', { most: 110 })
  report.result('Import and a first search', await withTree(tenFiles, importAndSearch), ' ms', { most: 30 })
}

async function longestHold(call) {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  // The monitor measures from one of its ticks to the next, so it needs one on each side.
  await sleep(5)
  await call(Infinity)
  await sleep(5)
  delay.disable()
  return delay.max / 1e6
}

async function timePastDeadline(call) {
  const start = performance.now()
  await call(DEADLINE_MS)
  return Math.max(0, performance.now() - start - DEADLINE_MS)
}

/** A first search has started the threads, so only the cache counts. */
function residentCache(root) {
  return inNewProcess(`const workspace = new (await import('globgrep')).Workspace(${JSON.stringify(root)}, { cache: 'watch' })
  await workspace.grep('tcp_v4_connect')
  const before = process.memoryUsage.rss()
  await workspace.warm()
  console.log(process.memoryUsage.rss() - before)`)
}

function importAndSearch(root) {
  const once = () =>
    inNewProcess(`const start = performance.now()
    await new (await import('globgrep')).Workspace(${JSON.stringify(root)}).grep('needle')
    console.log(performance.now() - start)`)
  return median(Array.from({ length: 9 }, once))
}
