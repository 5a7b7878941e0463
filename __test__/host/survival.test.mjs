// What a host process may do around a search, and what may happen to the tree beneath it.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { hits, inNewProcess, limited, posix, project, settle, symlink, tree } from '../support/trees.mjs'

/** `endless` takes minutes on this tree, so a test that waits for it fails. */
const slow = { root: tree({ a: 'hit\n', b: `${'x'.repeat(15)}!y\n`.repeat(200_000) }), endless: '^(x+)+\\1y' }
const wide = tree(hits(Array.from({ length: 300 }, (_, index) => `d${index % 30}/e${index % 7}/f${index}`).join(' ')))
const swappable = {
  'top/d/f': 'inside\n',
  'top/file': 'inside\n',
  '../out/d/f': 'canary\n',
  '../out/canary': 'canary\n',
}
const [oneRoot, twoRoots] = [
  tree(swappable),
  tree({ ...swappable, 'beside/f': 'inside\n', 'between/canary': 'canary\n' }),
]
await settle()

test('workers that are terminated take their searches with them', () => {
  const text = inNewProcess(
    async ({ require, input }) => {
      const { Worker } = require('node:worker_threads')
      const code = `const { workerData: { root, endless }, parentPort } = require('node:worker_threads')
      const workspace = new (require('globgrep').Workspace)(root, { cache: 'watch', timeoutMs: Infinity })
      for (let call = 0; call < 4; call++) workspace.grep(endless), workspace.glob('*')
      parentPort.postMessage(workspace.grepSync('hit').text)`
      const oneWorker = async () => {
        const worker = new Worker(code, { eval: true, workerData: input })
        const [answer] = await require('node:events').once(worker, 'message')
        await worker.terminate()
        return answer
      }
      // This thread never loads the addon, so between rounds no JavaScript holds it.
      const answers = []
      for (let round = 0; round < 6; round++) answers.push(...(await Promise.all([oneWorker(), oneWorker()])))
      const before = process.cpuUsage()
      await require('node:timers/promises').setTimeout(500)
      return [...new Set(answers), process.cpuUsage(before).user < 250_000 ? 'idle' : 'busy']
    },
    slow,
    { loads: false },
  )
  assert.deepEqual(text, ['a:1:hit', 'idle'])
})

for (const [ending, expected] of [
  ['process.exit(7)', 7],
  ['throw new Error()', 1],
]) {
  test(`${ending} in mid-search ends the process with code ${expected}`, async () => {
    const source = `const workspace = new (require('globgrep').Workspace)(process.argv[1], { timeoutMs: Infinity })
      for (let call = 0; call < 20; call++) workspace.grep(process.argv[2]), workspace.glob('*')
      setTimeout(() => { ${ending} }, 30)`
    const child = spawn(process.execPath, ['-e', source, slow.root, slow.endless], {
      cwd: project,
      stdio: 'ignore',
      timeout: 30_000,
    })
    assert.deepEqual(await once(child, 'exit'), [expected, null])
  })
}

test('a second copy of the addon works beside the first', () => {
  const copy = tree()
  for (const name of fs.readdirSync(project).filter((file) => /^(dist|package\.json|.*\.node)$/.test(file))) {
    fs.cpSync(`${project}/${name}`, `${copy}/${name}`, { recursive: true })
  }
  const counts = inNewProcess(
    async ({ Workspace, require, input }) => {
      const workspaces = [Workspace, require(input.copy).Workspace].map(
        (Class) => new Class(input.wide, { cache: 'watch' }),
      )
      // Loading the same file again runs the addon's set-up a second time.
      process.dlopen(
        { exports: {} },
        Object.keys(require.cache).find((file) => file.endsWith('.node')),
      )
      await Promise.all(workspaces.map((workspace) => workspace.warm()))
      const results = await Promise.all(workspaces.map((workspace) => workspace.grepFiles('hit')))
      return [workspaces[1] instanceof Workspace, ...results.map(({ files }) => files.length)]
    },
    { copy, wide },
  )
  assert.deepEqual(counts, [false, 300, 300])
})

test('with too few descriptors left, a search is whole or says that it is not', posix, () => {
  const outcomes = inNewProcess(
    async ({ Tools, Workspace, require, input }) => {
      const { closeSync, openSync } = require('node:fs')
      const [tools, workspaces] = [
        new Tools(input),
        ['off', 'stat', 'watch'].map((cache) => new Workspace(input, { cache })),
      ]
      const [held, all] = [[], []]
      try {
        for (;;) held.push(openSync('/dev/null'))
      } catch {}
      for (let free = 0; free < 12; free++, closeSync(held.pop())) {
        const results = await Promise.all(workspaces.map((workspace) => workspace.grepFiles('hit')))
        const { content, isError } = tools.grep('hit')
        all.push([
          ...results.map(({ files, complete }) => (complete ? files.length : 'incomplete')),
          isError ? 'incomplete' : content.split('\n').length,
        ])
      }
      held.forEach((descriptor) => closeSync(descriptor))
      return [...all, workspaces.map((workspace) => workspace.grepFilesSync('hit').files.length)]
    },
    wide,
    { under: limited('-n 64') },
  )
  assert.deepEqual(new Set(outcomes[0]), new Set(['incomplete']))
  assert.deepEqual(new Set(outcomes.flat()), new Set(['incomplete', 300]))
  assert.deepEqual(outcomes.at(-1), [300, 300, 300])
})

test('hundreds of calls at once need few descriptors, and each gets its own answer', posix, () => {
  const wrong = inNewProcess(
    async ({ Workspace, input }) => {
      const calls = Array.from({ length: 600 }, async (_, index) => {
        const workspace = new Workspace(input, { cache: ['off', 'stat', 'watch'][index % 3] })
        const { files, complete } = await workspace.grepFiles('hit', { include: `f${index % 300}` })
        return complete && files.length === 1 && files[0].endsWith(`/f${index % 300}`) ? [] : [index]
      })
      return (await Promise.all(calls)).flat()
    },
    wide,
    { under: limited('-n 96'), env: { GLOBGREP_THREADS: '8' } },
  )
  assert.deepEqual(wrong, [])
})

/** Repeats `search` in each cache mode while another process repeats `change`, until both have had many turns. */
async function whileChanging(root, change, search, roots = root) {
  const workspaces = ['off', 'stat', 'watch'].map((cache) => new Workspace(roots, { cache }))
  const loop = `const fs = require('node:fs')
    for (let turn = 0, end = Date.now() + 60_000; Date.now() < end; turn++) { ${change}; if (turn === 20) console.log() }`
  const writer = spawn(process.execPath, ['-e', loop], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] })
  try {
    await once(writer.stdout, 'readable')
    for (const end = Date.now() + 1000; Date.now() < end;) await Promise.all(workspaces.map(search))
    assert.equal(writer.exitCode, null, 'the writer died')
  } finally {
    if (writer.kill()) await once(writer, 'exit')
  }
}

async function assertSwapsLeadNowhere(swapped, roots) {
  await new Workspace(roots, { cache: 'watch' }).warm()
  symlink(`${swapped}/../out`)(`${swapped}/top.link`)
  symlink(`${swapped}/../out/canary`)(`${swapped}/top/file.link`)
  const swap = `for (const name of ['top', 'top/file']) for (const [from, to] of [['', '.old'], ['.link', ''], ['', '.link'], ['.old', '']]) {
    fs.renameSync(name + from, name + to) }`
  const seen = new Set()
  // One of several roots is denied while it is a link.
  const refusals = Array.isArray(roots) ? /^(NOT_FOUND|OUTSIDE_ROOT|DENIED)$/ : /^(NOT_FOUND|OUTSIDE_ROOT)$/
  const refused = ({ code }) => (assert.match(code, refusals), { text: code })
  const search = async (workspace) => {
    for (const options of [{}, { followSymlinks: true }, { path: 'top/d' }, { path: 'top/file' }]) {
      for (const call of [workspace.grep('', options), workspace.glob('**', options)].map((result) =>
        result.catch(refused),
      ))
        seen.add((await call).text)
    }
  }
  await whileChanging(swapped, swap, search, roots)
  assert.doesNotMatch([...seen].join(), /canary/)
  assert.ok(seen.has('OUTSIDE_ROOT') && seen.has('top/d/f:1:inside'), 'both states were met')
}

test('files and parent directories that are swapped for links never lead outside', posix, () =>
  assertSwapsLeadNowhere(oneRoot, oneRoot),
)

test('nor do they with several roots, of which one is swapped itself', posix, () =>
  assertSwapsLeadNowhere(twoRoots, [`${twoRoots}/top`, `${twoRoots}/beside`]),
)

test('files that shrink, vanish or turn into directories cost no other result', posix, async () => {
  const change = `fs.writeFileSync('big', 'some text\\n'.repeat(2e5)); fs.truncateSync('big', 7)
    fs.writeFileSync('gone', 'x'); fs.rmSync('gone'); fs.mkdirSync('gone/deep', { recursive: true }); fs.rmSync('gone', { recursive: true })`
  await whileChanging(tree(hits('a z')), change, async (workspace) => {
    for (const options of [{}, { multiline: true }, { sort: 'modified' }]) {
      const { files, complete } = await workspace.grepFiles('hit', options)
      assert.deepEqual([files.sort(), complete], [['a', 'z'], true])
    }
  })
})
