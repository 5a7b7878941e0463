// Several roots: each is searched as it would be alone, and nothing between them can be seen.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import fs from 'node:fs'
import test from 'node:test'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { runs } from '../support/generate.mjs'
import { git, withGit } from '../support/git.mjs'
import { hits, posix, settle, tree } from '../support/trees.mjs'

giveAdviceTime()

const open = (home, names, options) =>
  new Workspace(
    names.map((name) => `${home}/${name}`),
    options,
  )
const found = (workspace, options) => workspace.grepFilesSync('hit', options).files
const projects = () => tree(hits('api/a api/private/b deep/wéb/c deep/d other/e top'))

test('each root gives what it would alone, whatever the rules in it and above it', withGit, () => {
  const directories = ['', 'a/', 'a/ü/', '.b/', '.b/c/', '.b/c/ü/']
  const files = Object.fromEntries(
    directories.flatMap((directory) => ['x', 'y', '.z'].map((name) => [directory + name, 'hit\n'])),
  )
  const rules = fc.array(fc.constantFrom('x', '/x', '/ü', 'ü/y', '!x', '.b', 'c/', '/a/y', '/.b/c/y'), { maxLength: 3 })
  const settings = fc.record({ deny: rules, ignoreRules: rules, git: fc.boolean() })
  const ignoreFiles = fc.dictionary(
    fc.constantFrom(...directories.map((it) => `${it}.gitignore`)),
    rules.map((all) => all.join('\n')),
  )
  const agrees = (ignored, repository, names, options, includeHidden) => {
    const home = tree({ ...files, ...ignored })
    if (repository !== undefined) git(`${home}/${repository}`, 'init')
    const alone = names.flatMap((name) =>
      found(open(home, [name], options), { includeHidden }).map((path) => `${name}/${path}`),
    )
    const workspace = open(home, names, options)
    assert.deepEqual([workspace.root, found(workspace, { includeHidden })], [fs.realpathSync.native(home), alone])
  }
  const roots = fc.tuple(fc.constantFrom('.b', '.b/c'), fc.constantFrom('a', 'a/ü'))
  fc.assert(
    fc.property(
      ignoreFiles,
      fc.option(fc.constantFrom(...directories), { nil: undefined }),
      roots,
      settings,
      fc.boolean(),
      agrees,
    ),
    runs(60),
  )
})

test('a root inside another, or given twice, counts once', () => {
  const home = projects()
  assert.deepEqual(found(open(home, ['api/private', 'api', 'api'])), ['a', 'private/b'])
  assert.throws(() => new Workspace([]), { code: 'INVALID_ARGUMENT' })
  assert.throws(() => open(home, ['api', 'missing']), { code: 'NOT_FOUND' })
})

test('no path, glob, suggestion or listing tells what lies between them', async () => {
  const workspace = open(projects(), ['api', 'deep/wéb'], { deny: ['/private'] })
  for (const path of ['top', 'tpo', 'other/e', 'deep/d', 'deep/missing', 'api/../other', '..']) {
    assert.throws(() => found(workspace, { path }), { code: 'OUTSIDE_ROOT', message: /^(?!.*Did you mean)/ })
    await assert.rejects(workspace.outline(path), { code: 'OUTSIDE_ROOT' })
  }
  assert.throws(() => found(workspace, { path: 'api/private' }), { code: 'DENIED' })
  assert.throws(() => workspace.globSync('other/*'), { code: 'OUTSIDE_ROOT' })
  assert.deepEqual(found(workspace, { path: 'deep' }), ['deep/wéb/c'])
  assert.deepEqual(found(workspace, { only: ['top', 'api/a'] }), ['api/a'])
  assert.deepEqual(workspace.globSync('**', { entries: 'all' }).paths, [
    'api/',
    'api/a',
    'deep/',
    'deep/wéb/',
    'deep/wéb/c',
  ])
  assert.deepEqual((await workspace.find('')).paths, ['api/a', 'deep/wéb/c'])
})

test('a link may lead into another root, but not between them or to what is denied', posix, () => {
  const home = projects()
  const links = { across: '../deep/wéb/c', between: '../top', up: '..', on: '../deep', secret: `${home}/api/private/b` }
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${home}/api/${name}`)
  const { files, skipped } = open(home, ['api', 'deep/wéb'], { deny: ['/private'] }).grepFilesSync('hit', {
    followSymlinks: true,
  })
  assert.deepEqual(files, ['api/a', 'api/across', 'deep/wéb/c'])
  assert.deepEqual(
    skipped.map(({ path, reason }) => `${path} ${reason}`),
    ['api/between', 'api/on', 'api/up'].map((path) => `${path} outside-root`),
  )
})

test('an absolute path may spell a root as it was given', posix, () => {
  const [home, elsewhere] = [projects(), tree()]
  fs.symlinkSync(`${home}/api`, `${elsewhere}/link`)
  assert.deepEqual(found(new Workspace([`${elsewhere}/link`, `${home}/other`]), { path: `${elsewhere}/link/a` }), [
    'api/a',
  ])
})

test('a root that is gone is reported, and costs the others nothing', () => {
  const home = projects()
  const workspace = open(home, ['api', 'other'])
  fs.rmSync(`${home}/api`, { recursive: true })
  const { files, skipped } = workspace.grepFilesSync('hit')
  assert.deepEqual([files, skipped], [['other/e'], [{ path: 'api', reason: 'unreadable' }]])
  assert.equal(workspace.grepFilesSync('hit', { path: 'other' }).complete, true)
})

test('a path through a root that has been replaced gets an error that says how', posix, () => {
  const home = projects()
  const workspace = open(home, ['api', 'deep/wéb', 'other'])
  for (const name of ['api', 'deep']) fs.renameSync(`${home}/${name}`, `${home}/old-${name}`)
  fs.symlinkSync('old-deep', `${home}/deep`)
  fs.writeFileSync(`${home}/api`, 'hit\n')
  for (const path of ['deep', 'deep/wéb', 'deep/wéb/c', 'deep/wéb/missing'])
    assert.throws(() => found(workspace, { path }), { code: 'OUTSIDE_ROOT', message: /through a link/ })
  for (const path of ['api', 'api/a']) assert.throws(() => found(workspace, { path }), { code: 'NOT_FOUND' })
  assert.deepEqual(found(workspace), ['other/e'])
})

test('a root or a directory that is swapped for a link during a search leads nowhere', posix, (t) => {
  const home = tree({
    'a/d/f': 'inside\n',
    'a/private/f': 'secret\n',
    'b/f': 'inside\n',
    'other/f': 'secret\n',
    'other/d/f': 'secret\n',
  })
  const workspace = open(home, ['a', 'b'], { deny: ['private'] })
  const swap = `const fs = require('fs')
    for (;;) for (const [path, target] of [['a', 'other'], ['a/d', '../other'], ['a/d', 'private']]) {
      fs.renameSync(path, 'away'), fs.symlinkSync(target, path), fs.unlinkSync(path), fs.renameSync('away', path)
    }`
  const child = spawn(process.execPath, ['-e', swap], { cwd: home })
  t.after(() => child.kill())
  const texts = new Set()
  for (const end = Date.now() + 1500; Date.now() < end || texts.size < 2;) {
    texts.add(workspace.grepSync('inside|secret', { followSymlinks: Date.now() % 2 === 0 }).text)
  }
  assert.doesNotMatch([...texts].join(), /secret/)
})

test('the cache gives the same, and saves no name from between them', posix, async () => {
  const [home, persist] = [tree(hits('api/a web/b between-them/c')), tree()]
  await settle()
  await new Workspace(home).warm()
  for (const cache of ['stat', 'watch']) {
    const workspace = open(home, ['api', 'web'], { cache, persist })
    await workspace.warm()
    assert.deepEqual(found(workspace), ['api/a', 'web/b'])
  }
  const saved = fs.readdirSync(persist, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  for (const { parentPath, name } of saved)
    assert.ok(!fs.readFileSync(`${parentPath}/${name}`).includes('between-them'))
})

test('the agent tools say which directories they search, and no near miss names another', async () => {
  const home = projects()
  const { glob, grep } = agentTools([`${home}/api`, `${home}/other`])
  assert.match(grep.description, /searched: api\/, other\//)
  for (const pattern of ['**/top', 'dep/*', '*'])
    assert.doesNotMatch((await glob.execute({ pattern })).content, /deep|: top/)
})
