// One search on Linux: a selective grep in each cache mode, a wide glob, and a broad rich answer.

import fastGlob from 'fast-glob'
import { glob as tinyGlob } from 'tinyglobby'
import { agentTools } from '../../dist/agent/index.js'
import { Workspace } from '../../dist/index.js'
import { race, speedup } from '../measure.mjs'
import { indexedByFff, ripgrep } from '../peers.mjs'
import { selectiveFor, wideGlob } from '../workload.mjs'

const LEAST_BY_MODE = { off: 1.3, stat: 4.5, watch: 50 }
const BROAD = '\\bstruct\\b'

export async function run({ linux, quick }, report) {
  await grep(linux, quick, report)
  await glob(linux, report)
  await richAnswer(linux, report)
}

async function grep(root, quick, report) {
  const workspaces = Object.keys(LEAST_BY_MODE).map((cache) => [cache, new Workspace(root, { cache })])
  await workspaces.at(-1)[1].warm()
  const [fff, rows] = [await indexedByFff(root), {}]
  for (const pattern of selectiveFor(quick)) {
    const lines = (workspace) => async () => (await workspace.grep(pattern, { maxLineLength: Infinity })).text
    const ours = Object.fromEntries(workspaces.map(([cache, workspace]) => [cache, lines(workspace)]))
    const peers = { rg: () => ripgrep(root, '-n', pattern), fff: () => fff.grep(pattern) }
    rows[`\`${pattern}\``] = await race({ ...ours, ...peers }, { rounds: 5 })
  }
  fff.close()
  report.table('Workspace.grep on Linux, by cache mode', rows)
  for (const [mode, least] of Object.entries(LEAST_BY_MODE)) {
    report.result(`One search with "${mode}" against rg`, speedup(rows, mode, 'rg'), '×', { least })
  }
  report.result('One search with "watch" against fff', speedup(rows, 'watch', 'fff'), '×')
}

async function glob(root, report) {
  const [workspace, options] = [
    new Workspace(root, { cache: 'off' }),
    { cwd: root, dot: true, followSymbolicLinks: false },
  ]
  const times = await race(
    {
      globgrep: async () => (await workspace.glob(wideGlob)).paths,
      rg: () => ripgrep(root, '--files', '--glob', wideGlob),
      tinyglobby: () => tinyGlob(wideGlob, options),
      'fast-glob': () => fastGlob(wideGlob, options),
    },
    { rounds: 7 },
  )
  report.table('Workspace.glob on Linux, uncached', { [`\`${wideGlob}\``]: times })
  const { globgrep, ...peers } = times
  report.result('A wide glob against the best peer', Math.min(...Object.values(peers)) / globgrep, '×', { least: 2 })
}

/** The two agree if their totals do. Without rules of its own, the workspace searches the files that ripgrep does. */
async function richAnswer(root, report) {
  const tools = agentTools(new Workspace(root, { cache: 'off' }), { answers: 'rich' })
  const totalsOf = (counts) => {
    const lines = counts.trimEnd().split('\n')
    return `${lines.reduce((sum, line) => sum + Number(/\d+$/.exec(line)), 0)} matches in ${lines.length} files`
  }
  const times = await race({
    rich: async () => /\d+ matches in \d+ files/.exec((await tools.grep.execute({ pattern: BROAD })).content)[0],
    'rg -c': async () => {
      const counts = await ripgrep(root, '-c', BROAD)
      return { toLines: () => [totalsOf(counts)] }
    },
  })
  report.table('A broad rich answer on Linux, uncached', { [`\`${BROAD}\``]: times })
  report.result('A broad rich answer against rg -c', times['rg -c'] / times.rich, '×', { least: 1 })
}
