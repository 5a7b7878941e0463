// npm run bench -- LINUX GO [--only SECTION,...] [--quick] [--task CALLS.json] [--chart FILE.svg] [--clones DIRECTORY --data DIRECTORY]

import { readFileSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import { parseArgs } from 'node:util'
import { chart } from './chart.mjs'
import { hurry, Report } from './measure.mjs'
import { fromCaller, task } from './workload.mjs'

// The costs come before any section fills this process's heap, whose collection would count as a hold on the event loop.
const sections = ['task', 'costs', 'search', 'broad', 'ripgrep', 'questions', 'replay', 'scale']
const options = {
  only: { type: 'string', default: sections.join() },
  chart: { type: 'string' },
  quick: { type: 'boolean' },
  task: { type: 'string' },
  clones: { type: 'string' },
  data: { type: 'string' },
}
const { values, positionals } = parseArgs({ options, allowPositionals: true })
const chosen = values.only.split(',')
if (positionals.length !== 2 || chosen.some((name) => !sections.includes(name))) {
  console.error(
    `Usage: npm run bench -- LINUX GO [--only ${sections}] [--quick] [--task CALLS.json] [--chart FILE.svg] [--clones DIRECTORY --data DIRECTORY]`,
  )
  process.exit(2)
}

if (values.chart && !chosen.includes('task')) throw new Error('--chart needs the task section')
// Only the section that measures a saved cache may have one.
delete process.env.GLOBGREP_CACHE_DIR
if (values.quick) hurry()

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()}, Node ${process.versions.node}`
console.log(`${machine}. Tables give medians in ms.`)
const report = new Report()
const [linux, go] = positionals.map(fromCaller)
const calls = values.task ? JSON.parse(readFileSync(fromCaller(values.task), 'utf8')) : task
const [clones, data] = [values.clones, values.data].map((path) => path && fromCaller(path))
for (const name of chosen) {
  const { run } = await import(`./sections/${name}.mjs`)
  await run({ linux, go, quick: values.quick, task: calls, clones, data }, report)
}
if (values.chart) writeFileSync(values.chart, chart(report.bars, machine))
console.log(report.missed.length > 0 ? `\nMissed: ${report.missed.join('; ')}` : '\nEvery target was met.')
process.exitCode = report.missed.length > 0 ? 1 : 0
