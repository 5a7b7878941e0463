// npm run bench -- DIRECTORY... [--only SECTION,...] [--quick] [--task CALLS.json] [--replay CLONE --calls CALLS.json] [--chart FILE.svg]

import { readFileSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import { parseArgs } from 'node:util'
import { chart } from './chart.mjs'
import { Report } from './measure.mjs'
import { fromCaller, task, treesIn } from './workload.mjs'

const sections = [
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
]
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
if (positionals.length === 0 || chosen.some((name) => !sections.includes(name))) {
  console.error(
    `Usage: npm run bench -- DIRECTORY... [--only ${sections}] [--quick] [--task CALLS.json] [--replay CLONE --calls CALLS.json] [--chart FILE.svg]`,
  )
  process.exit(2)
}

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()}, Node ${process.versions.node}`
console.log(`${machine}. Tables give medians in ms.`)
const report = new Report()
const read = (file) => JSON.parse(readFileSync(fromCaller(file), 'utf8'))
const settings = {
  quick: values.quick,
  task: values.task ? read(values.task) : task,
  replay: values.replay && { root: fromCaller(values.replay), calls: read(values.calls) },
}
for (const name of chosen) {
  const { run } = await import(`./sections/${name}.mjs`)
  // The Go source is only for broad queries.
  await run(
    positionals.flatMap(treesIn).filter(({ isGo = false }) => isGo === (name === 'broad')),
    report,
    settings,
  )
}
if (values.chart) writeFileSync(values.chart, chart(report.bars, machine))
console.log(report.missed.length > 0 ? `\nMissed: ${report.missed.join('; ')}` : '\nEvery target was met.')
process.exitCode = report.missed.length > 0 ? 1 : 0
