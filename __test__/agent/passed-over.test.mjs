// An answer has the file, or names the link or the worktree that hides it.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { withGit } from '../support/git.mjs'
import { hits, posix, symlink, tree } from '../support/trees.mjs'

giveAdviceTime()

const ask = async (root, tool, input) => (await agentTools(root)[tool].execute(input)).content
const named = (link) => `[Links not followed: ${link}. Set follow_links=true to search them.]`
const linked = {
  ...hits('store/p/i.js app/a.js AGENTS.md'),
  'app/p': symlink('../store/p'),
  'CLAUDE.md': symlink('AGENTS.md'),
}

for (const [tool, input, expected] of [
  ['grep', { pattern: 'hit', path: 'app' }, `app/a.js\n\n${named('app/p')}`],
  ['grep', { pattern: 'hit', path: 'app', follow_links: true }, 'app/a.js\napp/p/i.js'],
  ['grep', { pattern: 'hit', glob: 'app/**' }, `app/a.js\n\n${named('app/p')}`],
  ['grep', { pattern: 'hit' }, 'AGENTS.md\napp/a.js\nstore/p/i.js'],
  ['glob', { pattern: '**/*.md' }, `AGENTS.md\n\n${named('CLAUDE.md')}`],
  ['glob', { pattern: '**/*.md', follow_links: true }, 'AGENTS.md\nCLAUDE.md'],
  ['glob', { pattern: '**/*.js' }, 'app/a.js\nstore/p/i.js'],
]) {
  test(`${tool} ${JSON.stringify(input)}`, posix, async () =>
    assert.equal(await ask(tree(linked), tool, input), expected),
  )
}

test('a link into an ignored directory is named', posix, async () => {
  const root = tree({ ...hits('node_modules/p/i.js'), p: symlink('node_modules/p') })
  assert.ok((await ask(root, 'grep', { pattern: 'hit' })).includes(named('p')))
})

test('of several links to directories, only one whose files are all ignored is named', posix, async () => {
  const links = { a: symlink('own'), b: symlink('deep'), c: symlink('built') }
  const root = tree({ ...hits('own/f deep/er/f built/f'), '.gitignore': 'built/*', ...links })
  assert.equal(await ask(root, 'grep', { pattern: 'hit' }), `deep/er/f\nown/f\n\n${named('c')}`)
})

test('follow_links is not offered for a link that it could not follow', posix, async () => {
  const links = { out: symlink('../other'), broken: symlink('gone'), secret: symlink('.env') }
  const content = await ask(tree({ ...hits('a .env ../other/b'), ...links }), 'grep', { pattern: 'hit' })
  assert.match(content, /^a\b/)
  assert.doesNotMatch(content, /follow_links|other|secret|broken/)
})

test('a link that leads outside is named as such, and one to the root or to itself is not named', posix, async () => {
  const links = { out: symlink('../other'), 'd/up': symlink('..'), loop: symlink('loop') }
  const content = await ask(tree({ ...hits('a ../other/b'), ...links }), 'grep', { pattern: 'hit' })
  assert.equal(content, 'a\n\n[Links that lead outside the root cannot be searched: out.]')
})

test('tracked files are searched, and another worktree is named', withGit, async () => {
  const root = tree({ ...hits('dist/a'), '.gitignore': 'dist/\n' })
  const git = (line) => execFileSync('git', line.split(' '), { cwd: root, stdio: 'ignore' })
  git('init')
  git('add --force dist/a')
  git('-c user.name=test -c user.email=test@example.com commit -m first')
  git('worktree add trees/fix')
  const note = '[Other git worktrees were left out: trees/fix. To search one, give it as path.]'
  assert.equal(await ask(root, 'grep', { pattern: 'hit' }), `dist/a\n\n${note}`)
})

test('many links to what was searched need no note, and do not hide one that does', posix, async () => {
  const links = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`link${index}`, symlink('a')]))
  assert.equal(await ask(tree({ ...hits('a'), ...links }), 'grep', { pattern: 'hit' }), 'a')
  const root = tree({ ...hits('a node_modules/b'), ...links, z: symlink('node_modules/b') })
  assert.equal(await ask(root, 'grep', { pattern: 'hit' }), `a\n\n${named('z')}`)
})
