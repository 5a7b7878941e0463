// The `git` and `globalExcludes` options.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { git, repository, withGit } from '../support/git.mjs'
import {
  filesWithHit,
  globbed,
  hits,
  inNewProcess,
  pipe,
  posix,
  settle,
  symlink,
  tree,
  write,
} from '../support/trees.mjs'

const seen = (root, options, settings) => filesWithHit(new Workspace(root, { git: true, ...settings }), options)
const forced = () =>
  repository({ ...hits('a dist/deep/kept'), '.gitignore': 'dist/\n' }, hits('dist/built dist/deep/built'))

test('a tracked file is searched, and nothing else in its ignored directory', withGit, () => {
  assert.equal(seen(forced()), 'a dist/deep/kept')
})

test('without the option it is not', withGit, () => {
  assert.equal(seen(forced(), {}, { git: false }), 'a')
})

test('naming that directory searches all of it', withGit, () => {
  assert.equal(seen(forced(), { path: 'dist' }), 'dist/built dist/deep/built dist/deep/kept')
})

test('a root below the top of the repository uses its index', withGit, () => {
  const root = repository({ ...hits('src/a.log'), '.gitignore': '*.log' }, hits('src/b.log'))
  assert.equal(seen(`${root}/src`), 'a.log')
})

test('.ignore and ignoreRules hide tracked files too', withGit, () => {
  const root = repository({ ...hits('a.log b.log c.log'), '.gitignore': '*.log', '.ignore': 'a.log' })
  assert.equal(seen(root, {}, { ignoreRules: ['b.log'] }), 'c.log')
})

test('a submodule in an ignored directory is searched by its own rules', withGit, () => {
  const root = tree({ '.gitignore': 'vendor/' })
  fs.cpSync(repository({ ...hits('a'), '.gitignore': 'b' }, hits('b c')), `${root}/vendor/lib`, { recursive: true })
  for (const args of [['init'], ['add', '--force', 'vendor/lib']]) git(root, ...args)
  assert.equal(seen(root), 'vendor/lib/a vendor/lib/c')
})

test("other systems' histories are left out", () => {
  assert.equal(seen(tree(hits('a .hg/b .svn/c .jj/d'))), 'a')
})

for (const options of [{}, { includeIgnored: true }, { path: '.worktrees' }]) {
  test(`another worktree is passed over, with ${JSON.stringify(options)}`, withGit, () => {
    const root = repository(hits('.worktrees/a'))
    git(root, 'worktree', 'add', '.worktrees/fix')
    const { files, passedOver, complete } = new Workspace(root, { git: true }).grepFilesSync('hit', options)
    assert.deepEqual(
      [files, passedOver, complete],
      [['.worktrees/a'], [{ path: '.worktrees/fix', reason: 'worktree' }], true],
    )
  })
}

test('naming a worktree searches it', withGit, () => {
  const root = repository(hits('a'))
  git(root, 'worktree', 'add', 'fix')
  assert.equal(globbed(new Workspace(root, { git: true }), 'fix/*'), 'fix/a')
})

test('the worktrees beside a bare repository are searched', withGit, () => {
  const root = tree({ '.git': 'gitdir: ./.bare', '.ignore': '.bare' })
  git(root, 'clone', '--bare', repository(hits('a')), '.bare')
  git(root, 'worktree', 'add', 'fix')
  assert.equal(seen(root), 'fix/a')
})

test('core.ignoreCase applies to the rules and to the index', withGit, () => {
  const root = repository({ ...hits('Kept.LOG'), '.gitignore': '*.log' }, hits('other.Log'))
  git(root, 'config', 'core.ignoreCase', 'true')
  fs.renameSync(`${root}/Kept.LOG`, `${root}/KEPT.log`)
  assert.equal(seen(root), 'KEPT.log')
})

test('an info/exclude that is a link is read', posix, () => {
  const root = repository({}, { ...hits('a b'), '../rules': 'b' })
  fs.rmSync(`${root}/.git/info/exclude`, { force: true })
  assert.equal(seen(write(root, { '.git/info/exclude': symlink('../../../rules') })), 'a')
})

for (const [label, home] of [
  ['the default file', { '.config/git/ignore': 'b' }],
  ['a configured file', { '.gitconfig': '[core]\nexcludesFile = ~/rules', rules: 'b' }],
]) {
  test(`global excludes in ${label} are read with git, or on request`, withGit, () => {
    const search = async ({ Workspace: Class, input }) =>
      [{ git: true, globalExcludes: false }, { git: true }, { globalExcludes: true }].map(
        (options) => new Class(input, options).grepFilesSync('hit').text,
      )
    const env = { HOME: tree(home), XDG_CONFIG_HOME: '', GIT_CONFIG_GLOBAL: '' }
    assert.deepEqual(inNewProcess(search, repository({}, hits('a b')), { env }), ['a\nb', 'a', 'a'])
  })
}

for (const [label, path, damage, options] of [
  ['cut short', '.git/index', (file) => fs.truncateSync(file, 70)],
  ['empty', '.git/index', (file) => fs.truncateSync(file)],
  ['a pipe', '.git/index', (file) => (fs.rmSync(file), pipe(file)), posix],
  ['not parsable', '.git/config', (file) => fs.writeFileSync(file, '[core\nsecret')],
]) {
  test(`a ${path} that is ${label} is reported, and costs no other result`, options ?? withGit, () => {
    const root = repository(hits('a'))
    damage(`${root}/${path}`)
    const { files, skipped } = new Workspace(root, { git: true }).grepFilesSync('hit')
    assert.deepEqual([files, skipped], [['a'], [{ path, reason: 'unreadable' }]])
  })
}

test('an index with a tree nested a million deep is read', withGit, () => {
  const root = forced()
  const [index, nested] = [fs.readFileSync(`${root}/.git/index`), Buffer.from('d\0-1 1\n'.repeat(1e6))]
  const header = Buffer.from('TREE....')
  header.writeUInt32BE(nested.length, 4)
  fs.writeFileSync(`${root}/.git/index`, Buffer.concat([index.subarray(0, -20), header, nested, index.subarray(-20)]))
  assert.equal(seen(root), 'a dist/deep/kept')
})

test('no single damaged byte of an index costs an ordinary file', withGit, () => {
  const root = forced()
  const index = fs.readFileSync(`${root}/.git/index`)
  for (let at = 0; at < index.length; at++) {
    fs.writeFileSync(`${root}/.git/index`, index.with(at, 0xff))
    assert.match(seen(root, {}, { cache: 'off' }), /^a\b/)
  }
})

test('a warm cache sees each change to the index and the configuration', withGit, async () => {
  const root = repository({ ...hits('a.log'), '.gitignore': '*.log' }, hits('b.log c.LOG'))
  await settle()
  const workspaces = ['stat', 'watch'].map((cache) => new Workspace(root, { git: true, cache }))
  for (const [command, expected] of [
    ['status', 'a.log c.LOG'],
    ['add --force b.log', 'a.log b.log c.LOG'],
    ['rm --cached a.log', 'b.log c.LOG'],
    ['config core.ignoreCase true', 'b.log'],
  ]) {
    await workspaces[1].warm()
    git(root, ...command.split(' '))
    assert.deepEqual(
      workspaces.map((workspace) => filesWithHit(workspace)),
      [expected, expected],
    )
  }
})
