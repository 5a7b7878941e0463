// `globgrep/ripgrep` against the spawned program, both with `--json` and through the same code of a harness.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { rgPath } from '@vscode/ripgrep'
import { Workspace } from '../../dist/index.js'
import { ripgrep, spawnRipgrep } from '../../dist/ripgrep/index.js'
import { race, speedup } from '../measure.mjs'
import { common, selectiveFor } from '../workload.mjs'

const command = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))
const stdio = ['ignore', 'pipe', 'inherit']
const broad = [[common], ['-i', 'pm_resume'], ['[A-Z]{12}[0-9]{4}'], ['-C3', 'return', 'fs'], ['\\bif\\b', 'fs']]
const BACKTRACKING = ['-P', '\\b(\\w+) \\1\\b', 'fs']
/** A directory of the Linux source with a few hundred files. */
const SMALL = 'security'

/** Leaves out the records that hold times. It does so only when results are compared, so that this is not timed. */
const records = (output) => ({ toLines: () => output.split('\n').filter((line) => !line.includes('"elapsed":{')) })

async function collect(child) {
  const chunks = []
  child.stdout.on('data', (chunk) => chunks.push(chunk))
  await once(child, 'close')
  return records(Buffer.concat(chunks).toString())
}

/** `modes` are those of the cache. */
async function table(cwd, queries, modes, rounds) {
  const rows = {}
  for (const query of queries) {
    const args = ['--no-config', '--json', ...query]
    const spawned = (cache) => [cache, () => collect(spawnRipgrep(args, { cwd, cache, stdio }))]
    const contestants = {
      rg: () => collect(spawn(rgPath, args, { cwd, stdio })),
      ...Object.fromEntries(modes.map(spawned)),
      'ripgrep(), off': async () => records((await ripgrep(args, { cwd, cache: 'off' })).stdout),
      command: () => collect(spawn(process.execPath, [command, 'rg', ...args], { cwd, stdio })),
    }
    rows[`\`${query.join(' ')}\``] = await race(contestants, { rounds })
  }
  return rows
}

export async function run(trees, report, { quick } = {}) {
  const rounds = quick ? 3 : 5
  const selective = selectiveFor(quick).map((pattern) => [pattern])
  for (const { root } of trees.filter(({ isLinux }) => isLinux)) {
    await new Workspace(root).warm()
    const rare = await table(root, selective, ['off', 'stat', 'watch'], rounds)
    const wide = await table(root, quick ? [broad[0], broad[3]] : broad, ['off', 'stat'], rounds)
    const hard = await table(root, quick ? [] : [BACKTRACKING], ['off'], rounds)
    report.table('spawnRipgrep on Linux, by cache mode', { ...rare, ...wide, ...hard })
    for (const [mode, least] of Object.entries({ off: 1.3, 'ripgrep(), off': 1.3, stat: 4, watch: 30 })) {
      report.result(`globgrep/ripgrep (${mode}) against rg --json`, speedup(rare, mode, 'rg'), '×', { least })
    }
    report.result('globgrep rg against rg --json', speedup(rare, 'command', 'rg'), '×')

    await new Workspace(`${root}/${SMALL}`).warm()
    const small = await table(`${root}/${SMALL}`, selective, ['off', 'stat'], rounds)
    report.table(`spawnRipgrep on ${SMALL}/, by cache mode`, small)
    report.result('globgrep/ripgrep on a few hundred files', speedup(small, 'stat', 'rg'), '×', { least: 3 })
    report.result('The same uncached', speedup(small, 'off', 'rg'), '×')

    const ratios = [rare, wide, small]
      .flatMap(Object.values)
      .map((row) => row.rg / Math.max(row.off, row.stat, row['ripgrep(), off']))
    report.result('globgrep/ripgrep against rg --json, at worst', Math.min(...ratios), '×', { least: 1 })
  }
}
