// Where the disk is not all that git has, and where a `.git` is not what it seems.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { git, repository } from '../support/git.mjs'
import { filesWithHit, hits, inNewProcess, posix, tree, write } from '../support/trees.mjs'

giveAdviceTime()

const ask = async (root, input, tool = 'grep', options = {}) =>
  (await agentTools(root, options)[tool].execute(input)).content
const asGit = (root) => filesWithHit(new Workspace(root, { git: true }))

for (const flag of ['--sparse-index', '--no-sparse-index']) {
  test(`a sparse checkout, with ${flag}`, posix, async () => {
    const root = repository({ 'web/a.ts': 'x\n', ...hits('billing/é/b.ts private/c.ts') })
    git(root, 'sparse-checkout', 'set', flag, 'web')
    const options = { deny: ['private'] }
    const note = /sparse checkout, so these are not on disk and were not searched: billing\.\]/
    assert.match(await ask(root, { pattern: 'hit' }, 'grep', options), note)
    assert.match(await ask(root, { pattern: '**/b.ts' }, 'glob', options), note)
    assert.match(await ask(root, { pattern: 'hit', path: 'billing/é/b.ts' }), note)
    for (const input of [{ pattern: 'x' }, { pattern: 'hit', path: 'web' }])
      assert.doesNotMatch(await ask(root, input), /sparse/)
  })
}

test('a file that git is only told not to look at is no sparse checkout', posix, async () => {
  const root = repository(hits('config/local.json a'))
  git(root, 'update-index', '--skip-worktree', 'config/local.json')
  assert.doesNotMatch(await ask(root, { pattern: 'absent' }), /sparse/)
})

test('a submodule that is not checked out', posix, async () => {
  const root = repository({ a: 'x\n' })
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', repository(hits('src/b.c')), 'libs/dep')
  assert.doesNotMatch(await ask(root, { pattern: 'absent' }), /submodule/)
  git(root, 'submodule', 'deinit', '--force', '--all')
  for (const path of ['.', 'libs/dep', 'libs/dep/src/b.c']) {
    assert.match(
      await ask(root, { pattern: 'hit', path }),
      /submodules are not checked out, and were not searched: libs\/dep\./,
    )
  }
})

test('an LFS pointer, and not a mention of one', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`
  const root = tree({ 'rates.csv': pointer, 'README.md': `Such as:\n${pointer}` })
  for (const path of ['.', 'rates.csv'])
    assert.match(await ask(root, { pattern: 'EUR', path }), /LFS pointers.*: rates\.csv\]/)
})

test('an entry that is only named .git stops no rule, as for git', posix, () => {
  const root = repository({ '.gitignore': '*.log\n', ...hits('dir/a file/a') })
  write(root, { 'dir/.git/': '', 'file/.git': 'nonsense', ...hits('dir/b.log file/b.log') })
  assert.equal(git(root, 'status', '--porcelain'), '')
  assert.deepEqual([asGit(root), asGit(`${root}/dir`)], ['dir/a file/a', 'a'])
})

test('a .git file that leads nowhere gives a note, and a complete search', async () => {
  const root = tree({ '.git': 'gitdir: /gone/.git/worktrees/a\n', '.gitignore': '*.log\n', ...hits('sub/a sub/b.log') })
  assert.equal(new Workspace(root, { git: true }).grepSync('hit').complete, true)
  assert.match(await ask(root, { pattern: 'hit' }), /^sub\/a\n\n\[\.git names a git repository that is not here[^\n]*$/)
  assert.equal(asGit(`${root}/sub`), 'a')
})

/** The files with a hit, for a user with this home directory. */
const atHome = (files, root, options) =>
  inNewProcess(
    async ({ Workspace: Class, input }) => new Class(input.root, input.options).grepFilesSync('hit').text,
    { root, options },
    { env: { HOME: tree(files), XDG_CONFIG_HOME: '', GIT_CONFIG_GLOBAL: '', SUDO_UID: '' } },
  )

test(
  "another user's repository above the root counts only if it is called safe",
  { skip: process.getuid?.() !== 0 },
  () => {
    const top = write(repository({ '.gitignore': '*.log\n' }), hits('sub/a.log'))
    fs.chownSync(`${top}/.git`, 65534, 65534)
    assert.throws(() => git(`${top}/sub`, 'status'), /dubious ownership/)
    assert.equal(atHome({}, `${top}/sub`, { git: true }), 'a.log')
    for (const safe of ['*', top])
      assert.equal(atHome({ '.gitconfig': `[safe]\ndirectory = ${safe}\n` }, `${top}/sub`, { git: true }), '')
  },
)

test("git's view includes the user's excludes, unless that is turned off", posix, () => {
  const [home, root] = [{ '.config/git/ignore': 'notes\n' }, write(repository(hits('a')), hits('notes'))]
  const all = [{ git: true }, { git: true, globalExcludes: false }, {}].map((options) => atHome(home, root, options))
  assert.deepEqual(all, ['a', 'a\nnotes', 'a\nnotes'])
})

test("the repository's configuration is followed though it is hidden", posix, async () => {
  const root = write(repository({ '.gitignore': 'build/\n', ...hits('a') }), hits('Build/b'))
  git(root, 'config', 'core.ignoreCase', 'true')
  assert.equal(await ask(root, { pattern: 'hit' }), 'a')
  assert.match(await ask(root, { pattern: 'core', path: '.git/config' }), /is denied/)
})

test(
  'with core.precomposeUnicode, decomposed names meet the composed index and rules',
  { skip: process.platform !== 'linux' },
  () => {
    const root = repository({ '.gitignore': '*.log\n/été/brouillé\n', ...hits('été/é.log') })
    fs.rmSync(`${root}/été`, { recursive: true })
    write(root, hits('été/é.log été/brouillé'.normalize('NFD')))
    assert.equal(asGit(root).normalize(), 'été/brouillé')
    git(root, 'config', 'core.precomposeUnicode', 'true')
    assert.equal(asGit(root).normalize(), 'été/é.log')
  },
)
