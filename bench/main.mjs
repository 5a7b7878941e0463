// npm run bench -- DIRECTORY... [--only SECTION,...] [--quick] [--task CALLS.json] [--replay CLONE --calls CALLS.json] [--chart FILE.svg]

import { readFileSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import { parseArgs } from 'node:util'
import { chart } from './chart.mjs'
import { hurry, Report } from './measure.mjs'
import { fromCaller, task, treesIn } from './workload.mjs'

const sections = [
  'task',
  'tools',
  'workspace',
  'broad',
  'cache',
  'git',
  'calls',
  'guest',
  'memory',
  'scale',
  'agent',
  'answers',
  'drop-ins',
  'ripgrep',
]
const onRequest = ['copies']
const options = {
  only: { type: 'string', default: sections.join() },
  chart: { type: 'string' },
  quick: { type: 'boolean' },
  replay: { type: 'string' },
  calls: { type: 'string' },
  task: { type: 'string' },
}
const { values, positionals } = parseArgs({ options, allowPositionals: true })
const chosen = values.only.split(',')
if (positionals.length === 0 || chosen.some((name) => ![...sections, ...onRequest].includes(name))) {
  console.error(
    `Usage: npm run bench -- DIRECTORY... [--only ${sections},${onRequest}] [--quick] [--task CALLS.json] [--replay CLONE --calls CALLS.json] [--chart FILE.svg]`,
  )
  process.exit(2)
}

if (values.chart && !chosen.includes('task')) throw new Error('--chart needs the task section')
// Only the sections that measure a saved cache may have one.
delete process.env.GLOBGREP_CACHE_DIR
if (values.quick) hurry()

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()}, Node ${process.versions.node}`
console.log(`${machine}. Tables give medians in ms.`)
const report = new Report()
const read = (file) => JSON.parse(readFileSync(fromCaller(file), 'utf8'))
const settings = {
  quick: values.quick,
  task: values.task ? read(values.task) : task,
  replay: values.replay && { root: fromCaller(values.replay), calls: read(values.calls) },
}
const trees = positionals.flatMap(treesIn).filter(({ isLinux, isGo }) => !values.quick || isLinux || isGo)
if (trees.length === 0) throw new Error('--quick needs the Linux source')
for (const name of chosen) {
  const { run } = await import(`./sections/${name}.mjs`)
  // The Go source is only for broad queries.
  await run(
    trees.filter(({ isGo = false }) => isGo === (name === 'broad')),
    report,
    settings,
  )
}
if (values.chart) writeFileSync(values.chart, chart(report.bars, machine))
console.log(report.missed.length > 0 ? `\nMissed: ${report.missed.join('; ')}` : '\nEvery target was met.')
process.exitCode = report.missed.length > 0 ? 1 : 0
