// The cache's manners, and the conditions that cost it speed.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Workspace } from 'globgrep'
import { inNewProcess, linux, posix, settle, tree, write } from '../support/trees.mjs'

const ownNamespace = ['unshare', '--user', '--map-root-user', '--mount']
const namespaces = { skip: spawnSync(ownNamespace[0], [...ownNamespace.slice(1), 'true']).status !== 0 }

const small = {
  'a/one': 'first text\n',
  'b/two': 'second text\n',
  'c/three': 'third text\n',
  '.env': 'needle secret\n',
}
const noise = (seed) =>
  Array.from({ length: 9000 }, (_, index) => (index * 2_654_435_761 + seed).toString(36)).join('\n')
const large = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`d${index % 7}/f${index}`, noise(index)]))
const roots = Object.fromEntries(
  'background deny overflow replaced mount watches'.split(' ').map((name) => [name, tree(small)]),
)
const emptied = tree({ ...small, 'a/empty/': '' })
const rechecked = tree({ ...small, 'a/build/out/file': '' })
fs.linkSync(`${rechecked}/b/two`, `${rechecked}/../twin`)
// Only Linux watches, and Windows could not remove the tree while this is open.
const unwatched = linux.skip ? undefined : fs.openSync(`${rechecked}/../twin`, 'a')
fs.unlinkSync(`${rechecked}/../twin`)
const [overBudget, older, newer] = [120, 30, 30].map((count) => tree(large(count)))
await settle()

async function until(condition) {
  for (let waited = 0; !(await condition()); waited += 10) {
    assert.ok(waited < 20_000, `${condition} never held`)
    await sleep(10)
  }
}

async function warmed(root, options) {
  const workspace = new Workspace(root, options)
  await workspace.warm()
  return workspace
}

test('the first search builds nothing, the second builds what it covered, and that work ends', linux, async () => {
  const search = () => new Workspace(roots.background).grep('text', { path: ['a', 'b'] })
  const info = () => new Workspace(roots.background).cacheInfo()
  await search()
  assert.deepEqual(info(), { mode: 'stat', files: 0, bytes: 0 })
  await search()
  await until(() => info().files > 1)
  const nameOf = (task) => fs.promises.readFile(`/proc/self/task/${task}/comm`, 'utf8').catch(() => '')
  await until(
    async () => !(await Promise.all(fs.readdirSync('/proc/self/task').map(nameOf))).includes('globgrep-cache\n'),
  )
  assert.equal(info().files, 2)
})

test('a shared cache shows no workspace what its deny hides', posix, async () => {
  const all = await warmed(roots.deny)
  const guarded = await warmed(roots.deny, { deny: ['.env', 'b/'] })
  const { files, filesSearched } = await guarded.grepFiles('needle|text')
  assert.deepEqual([files, filesSearched, guarded.cacheInfo().files], [['a/one', 'c/three'], 2, 2])
  assert.deepEqual([(await all.grepFiles('needle')).files, all.cacheInfo().files], [['.env'], 4])
})

test('an edit whose event is lost in an overflow is seen', linux, async () => {
  const workspace = await warmed(roots.overflow, { cache: 'watch' })
  await workspace.grep('needle')
  // The kernel merges equal events in a row, so two files take turns.
  const handles = ['a/one', 'a/other'].map((name) => fs.openSync(`${roots.overflow}/${name}`, 'a'))
  const capacity = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))
  for (let index = 0; index <= capacity; index++) fs.writeSync(handles[index % 2], '.')
  write(roots.overflow, { 'b/two': 'a needle\n' })
  assert.deepEqual((await workspace.grepFiles('needle')).files, ['.env', 'b/two'])
})

test('a directory that is removed while open, and made again, is searched as it now is', linux, async () => {
  const workspace = await warmed(emptied, { cache: 'watch' })
  const held = fs.openSync(`${emptied}/a/empty`, 'r')
  fs.rmdirSync(`${emptied}/a/empty`)
  write(emptied, { 'a/empty/new': 'a needle\n' })
  assert.deepEqual((await workspace.grepFiles('needle')).files, ['.env', 'a/empty/new'])
  fs.closeSync(held)
})

test('removing a directory does not check the whole tree again, though a chmod of one does', linux, async () => {
  const workspace = await warmed(rechecked, { cache: 'watch' })
  const isSeen = async () => (await workspace.grepFiles('needle')).files.includes('b/two')
  await isSeen()
  // No watch reports this write, so it is seen only when its file is checked.
  fs.writeSync(unwatched, 'needle\n')
  fs.rmSync(`${rechecked}/a/build`, { recursive: true })
  assert.deepEqual([await isSeen(), await isSeen()], [false, false])
  fs.chmodSync(`${rechecked}/c`, 0o775)
  assert.equal(await isSeen(), true)
})

test('a replaced root is searched as it now is', posix, async () => {
  const workspace = await warmed(roots.replaced, { cache: 'watch' })
  fs.renameSync(roots.replaced, `${roots.replaced}-old`)
  write(roots.replaced, { 'a/one': 'a needle\n' })
  for (const _ of [1, 2]) assert.deepEqual((await workspace.grepFiles('needle')).files, ['a/one'])
})

test('a new mount is seen, and ends the watching', namespaces, () => {
  const seen = inNewProcess(
    async ({ Workspace, require, input }) => {
      const workspace = new Workspace(input, { cache: 'watch' })
      await workspace.warm()
      const before = workspace.cacheInfo().mode
      require('node:child_process').execFileSync('mount', ['--bind', `${input}/.env`, `${input}/b/two`])
      return [before, (await workspace.grepFiles('needle')).files, workspace.cacheInfo().mode]
    },
    roots.mount,
    { under: ownNamespace },
  )
  assert.deepEqual(seen, ['watch', ['.env', 'b/two'], 'stat'])
})

test('with no watches left it falls back to "stat"', namespaces, () => {
  const seen = inNewProcess(
    async ({ Workspace, require, input }) => {
      const fs = require('node:fs')
      // This limit belongs to the test's own user namespace.
      fs.writeFileSync('/proc/sys/user/max_inotify_watches', '2')
      const workspace = new Workspace(input, { cache: 'watch' })
      await workspace.warm()
      for (const name of ['a/one', 'b/two', 'c/three']) fs.appendFileSync(`${input}/${name}`, 'needle\n')
      return [(await workspace.grepFiles('needle')).files, workspace.cacheInfo().mode]
    },
    roots.watches,
    { under: ownNamespace },
  )
  assert.deepEqual(seen, [['.env', 'a/one', 'b/two', 'c/three'], 'stat'])
})

test('a file system whose stamps prove nothing is not cached', linux, async () => {
  const workspace = await warmed('/proc/self/fdinfo', { cache: 'watch' })
  assert.deepEqual(workspace.cacheInfo(), { mode: 'off', files: 0, bytes: 0 })
})

test('a tree over the budget is partly cached, and the least recently used root makes room', posix, () => {
  const { partly, equal, evicted, kept } = inNewProcess(
    async ({ Workspace, input }) => {
      const [overBudget, older, newer] = input.map((root) => new Workspace(root))
      await overBudget.warm()
      const partly = overBudget.cacheInfo()
      const [cached, plain] = [overBudget, new Workspace(input[0], { cache: 'off' })].map(
        (workspace) => workspace.grepSync((5 * 2_654_435_761).toString(36).slice(0, -2)).text,
      )
      await older.warm()
      await newer.warm()
      return {
        partly,
        equal: cached === plain && plain !== '',
        evicted: overBudget.cacheInfo(),
        kept: newer.cacheInfo(),
      }
    },
    [overBudget, older, newer],
    { env: { GLOBGREP_CACHE_MB: '1' } },
  )
  assert.ok(partly.files > 0 && partly.files < 120 && partly.bytes <= 2 ** 20, JSON.stringify(partly))
  assert.deepEqual([equal, evicted.files, kept.files], [true, 0, 30])
})
