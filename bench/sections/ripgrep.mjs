// `globgrep/ripgrep` against the spawned program, both with `--json` and through the same code of a harness.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rgPath } from '@vscode/ripgrep'
import { Workspace } from '../../dist/index.js'
import { spawnRipgrep } from '../../dist/ripgrep/index.js'
import { race } from '../measure.mjs'
import { common, selectiveFor } from '../workload.mjs'

const stdio = ['ignore', 'pipe', 'inherit']
const broad = [[common], ['-i', 'pm_resume'], ['[A-Z]{12}[0-9]{4}'], ['-C3', 'return', 'fs'], ['\\bif\\b', 'fs']]
/** Leaves out the records that hold times. It does so only when results are compared, so that this is not timed. */
const records = (output) => ({ toLines: () => output.split('\n').filter((line) => !line.includes('"elapsed":{')) })

async function collect(child) {
  const chunks = []
  child.stdout.on('data', (chunk) => chunks.push(chunk))
  await once(child, 'close')
  return records(Buffer.concat(chunks).toString())
}

export async function run({ linux: cwd, quick }, report) {
  await new Workspace(cwd).warm()
  const rows = {}
  for (const query of [...selectiveFor(quick).map((pattern) => [pattern]), ...(quick ? [broad[0], broad[3]] : broad)]) {
    const args = ['--no-config', '--json', ...query]
    const spawned = (cache) => () => collect(spawnRipgrep(args, { cwd, cache, stdio }))
    const contestants = {
      rg: () => collect(spawn(rgPath, args, { cwd, stdio })),
      off: spawned('off'),
      stat: spawned('stat'),
    }
    rows[`\`${query.join(' ')}\``] = await race(contestants, { rounds: 5 })
  }
  report.table('spawnRipgrep on Linux, by cache mode', rows)
  const ratios = Object.values(rows).map((row) => row.rg / Math.max(row.off, row.stat))
  report.result('globgrep/ripgrep against rg --json, at worst', Math.min(...ratios), '×', { least: 0.9 })
}
