// Whatever happens to a tree, every cache mode answers as "off" does.

import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { apply, edits, unlock } from '../support/edits.mjs'
import { joined, oneOf, runs, scaled } from '../support/generate.mjs'
import { folderOf } from '../support/saved.mjs'
import { answers, words } from '../support/searcher.mjs'
import { linux, posix, scratch, settle, tree } from '../support/trees.mjs'
import { dropPrivileges, unprivileged } from '../support/user.mjs'

const directories = ['a', 'b', 'a/c', 'a/c/d', 'b/c']
const files = ['', ...directories].flatMap((directory) => ['x.ts', 'y.md'].map((name) => path.join(directory, name)))

const step = fc.record({
  // One edit undoes every kind of lock, so it comes more often.
  kind: oneOf([...Object.keys(edits), 'unlock', 'unlock']),
  places: fc.record({
    file: oneOf(files),
    otherFile: oneOf(files),
    directory: oneOf(directories),
    otherDirectory: oneOf(directories),
  }),
  text: joined(oneOf(words), 2, '\n', 1),
  rule: joined(oneOf('*.md x.ts c/ !x.ts !*.md /y.md b'), 2, '\n'),
  byOtherProcess: fc.boolean(),
  duringBuild: fc.boolean(),
  // The modes share a cache, so one that asks first can repair it for the other.
  modes: oneOf([['stat'], ['watch'], ['watch', 'stat'], ['stat', 'watch']]),
})

function plant() {
  const root = tree({
    ...Object.fromEntries(files.map((file) => [file, 'plain filler text\n'])),
    // Long enough that an edit can land while its filter is being made.
    'a/x.ts': 'plain filler text\n'.repeat(20_000),
    'a/.gitignore': '*.md\n',
    '../.git/info/exclude': '',
    '../spare/x.ts': 'needle_one\n',
    '../twin': 'plain filler text\n',
    'b/linked': (file) => fs.linkSync(path.join(file, '../../../twin'), file),
  })
  return Object.fromEntries(['off', 'stat', 'watch'].map((cache) => [cache, new Workspace(root, { cache })]))
}

const located = (root, { places, ...edit }) => ({
  ...edit,
  root,
  outside: path.dirname(root),
  ...Object.fromEntries(Object.entries(places).map(([key, name]) => [key, path.join(root, name)])),
})

const unreadablePaths = (results) =>
  results
    .flatMap(({ value }) => value?.skipped ?? [])
    .filter(({ reason }) => reason === 'unreadable')
    .map((skip) => skip.path)

/** A new process that searches `roots` with their saved caches. `results` stays pending if it is killed. */
function searcher(context, request) {
  const child = fork(new URL('../support/searcher.mjs', import.meta.url), ['search'])
  context.after(() => child.kill())
  child.send(request)
  const exit = once(child, 'exit')
  return { child, exit, results: once(child, 'message').then(([results]) => (child.kill(), results)) }
}

// This comes first, because the next test gives up the privileges that starting a process may need.
test('after restarts, kills and two processes at once, a saved cache equals "off"', posix, async (context) => {
  const rounds = fc.array(fc.array(step, { minLength: 3, maxLength: 3 }), { minLength: 3, maxLength: 3 })
  const stories = fc.sample(rounds, runs(40)).map((story) => ({ story, off: plant().off }))
  const roots = stories.map(({ off }) => off.root)
  const met = { kills: 0, restored: 0 }
  // The next test runs as another user, who could not remove these.
  context.after(() => {
    unlock(scratch)
    for (const root of roots) fs.rmSync(path.dirname(root), { recursive: true, maxRetries: 5 })
  })

  const compare = async (cache, saves, count = 1) => {
    const all = await Promise.all(
      Array.from({ length: count }, () => searcher(context, { roots, cache, saves }).results),
    )
    for (const [index, { story, off }] of stories.entries()) {
      const expected = JSON.parse(JSON.stringify(await answers(off)))
      for (const results of all)
        assert.deepEqual(results[index].answers, expected, `${cache}, ${JSON.stringify(story)}`)
    }
    return all[0]
  }
  /** The kill comes when a file appears in the root's folder, so in the middle of a write or just after it. */
  const killWhileSaving = async (root) => {
    fs.mkdirSync(folderOf(root), { recursive: true, mode: 0o700 })
    const { child, exit } = searcher(context, { roots: [root], saves: true })
    const watcher = fs.watch(folderOf(root), (event) => event === 'rename' && child.kill('SIGKILL'))
    if ((await exit)[1] === 'SIGKILL') met.kills++
    watcher.close()
  }

  for (const round of [0, 1, 2]) {
    await settle()
    for (const root of roots.slice(4 * round, 4 * round + 4)) await killWhileSaving(root)
    await compare('stat', true, 2)
    for (const { story, off } of stories) for (const edit of story[round]) apply(located(off.root, edit))
    met.restored += (await compare('stat', false)).filter(({ filters }) => filters > 0).length
    await compare('watch', false)
  }
  // Edits that have settled can be told only by their stamps.
  await settle()
  for (const cache of ['watch', 'stat']) await compare(cache, false)
  context.diagnostic(JSON.stringify(met))
  assert.ok(met.kills >= scaled(3) && met.restored > stories.length, JSON.stringify(met))
})

test('after any edit, every mode equals "off", field for field', unprivileged, async (context) => {
  const other = fork(new URL('../support/edits.mjs', import.meta.url), ['serve'])
  context.after(() => other.kill())
  // After the fork, because an unprivileged user may be unable to read this checkout.
  dropPrivileges(scratch)
  context.after(() => unlock(scratch))
  const rounds = fc.array(fc.array(step, { minLength: 6, maxLength: 6 }), { minLength: 2, maxLength: 2 })
  const stories = fc.sample(rounds, runs(110)).map((story) => ({ story, workspaces: plant(), unreadable: [] }))
  const met = { unreadableFile: 0, unreadableDirectory: 0, readableAgain: 0 }

  // The second round starts with what the first has changed in the cache too.
  for (const round of [0, 1]) {
    await settle()
    for (const state of stories) {
      const { story, workspaces } = state
      const { root } = workspaces.off
      for (const [index, { modes, ...planned }] of story[round].entries()) {
        const edit = located(root, planned)
        const build = workspaces[modes[0]].warm()
        if (!edit.duringBuild) await build
        if (edit.byOtherProcess) await (other.send(edit), once(other, 'message'))
        else apply(edit)
        const expected = await answers(workspaces.off)
        for (const mode of modes)
          assert.deepEqual(
            await answers(workspaces[mode]),
            expected,
            `${mode}, step ${index} of ${JSON.stringify(story[round])}`,
          )
        await build

        const unreadable = unreadablePaths(expected)
        if (unreadable.some((name) => files.includes(name))) met.unreadableFile++
        if (unreadable.some((name) => directories.includes(name))) met.unreadableDirectory++
        if (edit.kind === 'unlock' && state.unreadable.length > 0 && unreadable.length === 0) met.readableAgain++
        state.unreadable = unreadable
      }
    }
  }
  assert.ok(
    stories.filter(({ workspaces }) => workspaces.stat.cacheInfo().files > 0).length > stories.length / 2,
    'the cache was in use',
  )
  if (!linux.skip)
    assert.ok(
      stories.some(({ workspaces }) => workspaces.watch.cacheInfo().mode === 'watch'),
      'trees were watched',
    )
  context.diagnostic(`steps: ${JSON.stringify(met)}`)
  for (const [name, steps] of Object.entries(met)) assert.ok(steps >= scaled(10), `only ${steps} steps met ${name}`)
})
