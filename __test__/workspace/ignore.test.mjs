import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import test from 'node:test'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { joined, oneOf, runs, trees } from '../support/generate.mjs'
import { filesWithHit, globbed, hits, inNewProcess, open, posix, symlink, tree, write } from '../support/trees.mjs'

const env = {
  ...process.env,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  XDG_CONFIG_HOME: '/nonexistent',
}
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'core.ignoreCase=false', ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' })

test('ignore rules select the files that git does', posix, () => {
  const segment = oneOf([
    ...String.raw`a b sub x.c y.h * * ** *.c x.* ?.h [ab] [!a] [a-c]* [[:alpha:]].c {a,b} ? ?? é \#n \!m [x *b *.[ch] s*b`.split(
      ' ',
    ),
    'sp\\ ',
    'x.c ',
  ])
  const rule = fc
    .tuple(oneOf(['', '', '', '!', '!', '/', '!/', '#']), joined(segment, 3, '/', 1), oneOf(['', '', '/']))
    .map((parts) => parts.join(''))
  const shortRule = fc.tuple(oneOf(['', '', '!']), segment).map((parts) => parts.join(''))
  const file = fc
    .tuple(oneOf(['', '\uFEFF']), fc.array(fc.oneof(rule, shortRule), { maxLength: 4 }), oneOf(['\n', '\r\n']))
    .map(([mark, rules, end]) => mark + rules.join(end))
  const names = ['x.c', 'y.h', 'c', 'é', '#n', '!m', '{a,b}', '[x', 'sp ']
  const template = tree()
  git(template, 'init', '--template=')
  const property = fc.property(
    trees('a b sub', names, fc.constant(''), 25),
    file,
    file,
    file,
    (files, top, nested, exclude) => {
      const root = tree({ ...files, '.gitignore': top, 'a/.gitignore': nested, '.git/info/exclude': exclude })
      fs.cpSync(`${template}/.git`, `${root}/.git`, { recursive: true })
      const expected = git(root, 'ls-files', '-z', '--others', '--exclude-standard').split('\0').filter(Boolean).sort()
      assert.deepEqual(new Workspace(root).globSync('**').paths.sort(), expected)
      const below = expected.filter((path) => path.startsWith('a/')).map((path) => path.slice(2))
      if (below.length > 0) assert.deepEqual(new Workspace(`${root}/a`).globSync('**').paths.sort(), below)
    },
  )
  fc.assert(property, runs(200))
})

test('the kind of ignore file outranks its depth, and only git reads braces literally', () => {
  const entries = {
    ...hits('d/a d/b d/c d/e'),
    'd/.gitignore': 'a\n!b\n',
    '.ignore': '!a\n{b,c}\n',
    '.rgignore': '!c\n',
    '.myignore': 'a\n',
  }
  assert.equal(filesWithHit(open(entries)), 'd/a d/c d/e')
})

test('ignoreFiles outrank the usual ignore files, which outrank ignoreRules', () => {
  const entries = {
    ...hits('d/a d/b d/c d/e'),
    'd/.gitignore': 'a\n!b\n',
    '.ignore': '!a\n{b,c}\n',
    '.rgignore': '!c\n',
    '.myignore': 'a\n',
  }
  assert.equal(filesWithHit(open(entries, { ignoreFiles: ['.myignore'], ignoreRules: ['c', 'e'] })), 'd/c')
})

test('an ignore file that is a link is not read', posix, () => {
  assert.equal(filesWithHit(open({ ...hits('a'), rules: 'a\n', '.gitignore': symlink('rules') })), 'a')
})

test('rules above the root do not count outside a repository', () => {
  assert.equal(filesWithHit(open({ ...hits('a b'), '../.gitignore': 'a\n' })), 'a b')
})

test('rules above the root count inside a repository', () => {
  assert.equal(filesWithHit(open({ ...hits('a b'), '../.git/': '', '../.gitignore': '/root/a\n' })), 'b')
})

test('rules above the root do not count if they ignore the root', () => {
  assert.equal(filesWithHit(open({ ...hits('a b'), '../.git/': '', '../.gitignore': 'a\nroot/\n' })), 'a b')
})

test('a linked worktree uses the exclude file of its repository', posix, () => {
  const main = tree()
  git(main, 'init')
  git(main, '-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '--allow-empty', '-m', 'start')
  git(main, 'worktree', 'add', '../linked')
  write(main, { '.git/info/exclude': '*.log\n', ...hits('../linked/d/a.log ../linked/d/b') })
  assert.equal(filesWithHit(new Workspace(`${main}/../linked`)), 'd/b')
  assert.equal(filesWithHit(new Workspace(`${main}/../linked/d`)), 'b')
})

const hiding = open({
  ...hits('a.ts .git/HEAD .github/ci.yml .github/.x dep/p/dist/i.js dep/p/i.ts dep/p/own.tmp dep/q/j.ts b.log'),
  '.gitignore': 'dep/\ndist/\n*.log\n',
  'dep/p/.gitignore': '*.tmp\n',
})

for (const [rule, options, expected] of [
  [
    'a named ignored path is searched, under its own rules only',
    { path: ['dep/p', 'b.log', '.git'] },
    '.git/HEAD b.log dep/p/dist/i.js dep/p/i.ts',
  ],
  ['naming one ignored directory reveals no other', { path: ['.', 'dep/q'], includeHidden: false }, 'a.ts dep/q/j.ts'],
  [
    'naming a hidden directory reveals no hidden file in it',
    { path: '.github', includeHidden: false },
    '.github/ci.yml',
  ],
  ['include reveals nothing that is ignored', { include: ['dep/**', 'b.log'] }, ''],
]) {
  test(rule, () => assert.equal(filesWithHit(hiding, options), expected))
}

test('a glob that names an ignored directory reveals it to that glob alone', () => {
  assert.equal(globbed(hiding, ['**/*.ts', 'dep/p/**/*.js']), 'a.ts dep/p/dist/i.js')
})

test('each alternative in braces names its directory', () => {
  assert.equal(globbed(hiding, '{dep/q,.git}/*'), '.git/HEAD dep/q/j.ts')
})

const digits = '{0,1,2,3,4,5,6,7,8,9}'
const nested = (text) =>
  Object.fromEntries(Array.from({ length: 200 }, (_, depth) => [`${'d/'.repeat(depth)}.ignore`, text]))

for (const [name, files] of [
  ['braces that multiply', () => ({ '.ignore': `${digits.repeat(4)}${'?'.repeat(200)}\n`.repeat(9) })],
  ['200 nested files of braces', () => nested(`${digits.repeat(2)}${'?'.repeat(20)}\n`.repeat(9))],
  ['a 16 MiB line', () => ({ '.ignore': '?'.repeat(2 ** 24) })],
  ['16 MiB of classes', () => ({ '.gitignore': `${'[b]'.repeat(21)}\n`.repeat(2 ** 18) })],
  ['16 MiB of short rules', () => ({ '.ignore': 'b\n'.repeat(2 ** 23) })],
  ['16 MiB of braces', () => ({ '.ignore': `${digits.repeat(3)}\n`.repeat(2 ** 18) })],
]) {
  test(`ignore rules take bounded memory: ${name}`, posix, () => {
    const [found, kilobytes] = inNewProcess(
      async (given) => {
        const before = given.peakMemory()
        return [new given.Workspace(given.input).grepFilesSync('hit').files, (given.peakMemory() - before) / 1024]
      },
      tree({ ...hits('a'), ...files() }),
    )
    assert.deepEqual(found, ['a'])
    assert.ok(kilobytes < 150_000, `${kilobytes} kB`)
  })
}

test('ordinary braces are honoured, even after a rule that expands too far', () => {
  const rules = [digits.repeat(5), '{src,lib,test}/{a,b,c}/*.{js,jsx,ts,tsx}', `log${digits}${digits}`]
  assert.equal(filesWithHit(open({ ...hits('12345 lib/c/x.tsx log42'), '.ignore': rules.join('\n') })), '12345')
})

test('an exception that expands too far still brings its files back', () => {
  const workspace = open({ ...hits('1234.log a.tmp'), '.ignore': `*.log\n!${digits.repeat(4)}.log\n*.tmp` })
  assert.equal(filesWithHit(workspace), '1234.log')
})
