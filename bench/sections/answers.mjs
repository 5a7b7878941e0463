// What rich answers cost beside plain ones, and what they hold on real calls.

import { spawnSync } from 'node:child_process'
import { rgPath } from '@vscode/ripgrep'
import { agentTools } from '../../dist/agent/index.js'
import { Workspace } from '../../dist/index.js'
import { race } from '../measure.mjs'
import { inProcess } from '../peers.mjs'

export async function run(trees, report, { replay, task }) {
  for (const { root } of trees.filter(({ isLinux }) => isLinux)) await costs(root, task, report)
  if (replay) await replayed(replay, report)
  else console.log('\nThe replay was not run: it needs --replay.')
}

/** In a new process, with warm filters and no outlines yet. */
async function costs(root, task, report) {
  const calls = [...task, { tool: 'grep', input: { pattern: 'kmalloc', output_mode: 'content' } }]
  const [plain, rich] = inProcess(`
    const [{ Workspace }, { agentTools }] = [await import('globgrep'), await import('globgrep/agent')]
    const workspace = new Workspace(${JSON.stringify(root)}, { cache: 'watch', git: true })
    await workspace.warm()
    const all = []
    for (const answers of ['plain', 'plain', 'rich']) {
      const [tools, times] = [agentTools(workspace, { answers }), []]
      for (const { tool, input } of ${JSON.stringify(calls)}) {
        const start = performance.now()
        if ((await tools[tool].execute(input)).isError) throw new Error('A call failed')
        times.push(performance.now() - start)
      }
      all.push(times)
    }
    console.log(JSON.stringify(all.slice(1)))`)
  const added = rich.map((ms, index) => ms - plain[index])
  console.log('\n### Rich answers on Linux\n')
  report.result(
    'Added to a call of the task, on average',
    added.slice(0, -1).reduce((a, b) => a + b) / task.length,
    ' ms',
    { most: 100 },
  )
  report.result('Added to `kmalloc`', added.at(-1), ' ms', { most: 500 })

  const workspaces = ['watch', 'stat'].map((cache) => [cache, new Workspace(root, { cache })])
  await workspaces[0][1].warm()
  const times = await race(
    Object.fromEntries(
      workspaces.map(([cache, workspace]) => [cache, async () => (await workspace.find('tcp_ipv4_conect')).paths]),
    ),
  )
  for (const [cache, ms] of Object.entries(times)) report.result(`find, "${cache}"`, ms, ' ms', { most: 30 })
}

const key = ({ path, line }) => `${path}:${line}`
const rowsOf = {
  plain: (content) =>
    [...content.matchAll(/^(.+?\.\w+)([:-])(\d+)\2/gm)].map(([, path, mark, line]) => ({
      path,
      line: Number(line),
      mark,
    })),
  rich: (content) =>
    content.split('\n\n').flatMap((block) => {
      const path = block.split('\n', 1)[0]
      return [...block.matchAll(/^(\d+)([:=-])/gm)].map(([, line, mark]) => ({ path, line: Number(line), mark }))
    }),
}

/** A call's `wanted` is the range that the agent read next. An answer holds it if it shows nine tenths of it. */
async function replayed({ root, calls: all }, report) {
  const calls = all.flat().filter(({ tool, input }) => tool === 'grep' && input.output_mode === 'content')
  const results = {}
  for (const answers of ['plain', 'rich']) {
    const [{ grep }, contents, start] = [agentTools(root, { answers }), [], performance.now()]
    for (const { input } of calls) contents.push((await grep.execute(input)).content)
    const [ms, rows] = [(performance.now() - start) / calls.length, contents.map(rowsOf[answers])]
    const holds = ({ path, from, to }, shown) =>
      shown.filter((row) => row.path === path && row.line >= from && row.line <= to).length >= 0.9 * (to - from + 1)
    const held = calls.flatMap(({ wanted }, index) => (wanted ? [holds(wanted, rows[index])] : []))
    results[answers] = {
      contents,
      rows,
      ms,
      chars: contents.join('').length / calls.length,
      held: (100 * held.filter(Boolean).length) / held.length,
    }
  }
  const start = performance.now()
  for (const { input } of calls) {
    const flags = [...(input['-i'] ? ['-i'] : []), ...(input.glob ? ['-g', input.glob] : [])]
    spawnSync(rgPath, ['-n', '--hidden', '-g', '!.git', ...flags, '-e', input.pattern, input.path ?? '.'], {
      cwd: root,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
  }
  const [{ plain, rich }, rg] = [results, (performance.now() - start) / calls.length]
  const matches = (rows) => rows.filter(({ mark }) => mark === ':').map(key)
  const whole = calls.filter(
    (_, index) =>
      /offset=\d/.test(plain.contents[index]) ||
      matches(plain.rows[index]).every((match) => matches(rich.rows[index]).includes(match)),
  )
  const row = ({ held, chars, ms }) => ({ '% holding the next read': held, characters: chars, ms })
  report.table(`${calls.length} real calls`, { plain: row(plain), rich: row(rich), rg: { ms: rg } })
  report.result('Rich answers that hold the code read next', rich.held, '%', { least: 50 })
  report.result("Their length over the plain answers'", rich.chars / plain.chars, '×', { most: 1 })
  report.result('Those with every match of a whole plain answer', (100 * whole.length) / calls.length, '%', {
    least: 99,
  })
  report.result("Their time over ripgrep's", rich.ms / rg, '×', { most: 1 })
}
