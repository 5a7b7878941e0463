import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { secretFiles, Workspace } from 'globgrep'
import { assertFails, filesWithHit, globbed, hits, open, pipe, posix, symlink, tree, write } from '../support/trees.mjs'

describe('with links that lead outside', posix, () => {
  const workspace = open({
    ...hits('d/a ../root2/a'),
    out: symlink('../root2'),
    gone: symlink('/no/such'),
    'd/far': symlink('../../root2/a'),
  })

  for (const [what, outside] of [
    ["the root's parent", '..'],
    ['a path that climbs out', 'd/../../root2'],
    ["a sibling whose name starts with the root's", `${workspace.root}2`],
    ['a link to a directory', 'out'],
    ['a missing path behind a link', 'out/missing'],
    ['a dangling link', 'gone'],
    ['a link to a file', 'd/far'],
  ]) {
    test(`grep refuses ${what}`, () => {
      assertFails(() => workspace.grepSync('hit', { path: outside }), { code: 'OUTSIDE_ROOT', path: outside })
    })
  }

  test('a glob that names a link is refused', () => assertFails(() => workspace.globSync('out/*'), 'OUTSIDE_ROOT'))

  test('a wildcard passes over the links', () => assert.equal(globbed(workspace, '*/*'), 'd/a'))
})

describe('with links that stay inside, and a root opened through a link', posix, () => {
  const root = tree({
    ...hits('real/a'),
    '../alias': symlink('root'),
    round: symlink('../root/real'),
    file: symlink('real/a'),
  })
  const alias = path.join(root, '../alias')
  write(root, { absolute: symlink(`${alias}/real`) })
  const workspace = new Workspace(alias)

  test('the root is its real path', () => {
    assert.equal(workspace.root, root)
  })

  test('named links work under either spelling of the root', () => {
    assert.equal(
      filesWithHit(workspace, { path: [`${alias}/round`, `${root}/absolute/a`, 'file'] }),
      'absolute/a file round/a',
    )
  })

  test('links that are not named are passed over', () => {
    assert.equal(filesWithHit(workspace), 'real/a')
  })
})

test('followed links report loops and exits, and pass over the rest', posix, () => {
  const links = {
    'a/b': symlink('../b'),
    'b/a': symlink('../a'),
    self: symlink('self'),
    out: symlink('..'),
    dangling: symlink('x'),
    special: symlink('pipe'),
  }
  const workspace = open({ ...hits('a/f'), ...links, pipe, ignored: symlink('/'), '.gitignore': 'ignored\n' })
  const { files, skipped, complete } = workspace.grepFilesSync('hit', { followSymlinks: true })
  assert.deepEqual([files, complete], [['a/f', 'b/a/f'], false])
  assert.deepEqual(
    skipped.map((entry) => `${entry.path} ${entry.reason}`),
    ['a/b/a symlink-loop', 'b/a/b symlink-loop', 'out outside-root', 'self symlink-loop'],
  )
})

describe('deny', posix, () => {
  const entries = {
    ...hits('.ENV .env.sample ops/ID_RSA private/x ok'),
    door: symlink('private'),
    view: symlink('ops'),
    'a.pem': symlink('ok'),
  }
  const workspace = open(entries, { deny: [...secretFiles, '/Private/'] })

  test('a search passes over denied files in any case and through any link, and tells nothing', () => {
    const result = workspace.grepFilesSync('hit', { followSymlinks: true, includeIgnored: true })
    assert.deepEqual([result.files, result.filesSearched, result.complete], [['.env.sample', 'ok'], 2, true])
  })

  test('a glob that names a denied directory or a link to one lists nothing', () => {
    assert.equal(globbed(workspace, '{private,door,view}/*'), '')
  })

  for (const denied of ['.ENV', '.env.absent', 'private', 'private/absent', 'door/x', 'view/ID_RSA', 'a.pem']) {
    test(`the path ${denied} is denied`, () => assertFails(() => workspace.grepSync('hit', { path: denied }), 'DENIED'))
  }

  test('a denied name is never suggested', () => {
    assertFails(() => workspace.grepSync('hit', { path: 'privat' }), { code: 'NOT_FOUND', message: /does not exist$/ })
  })
})

for (const typo of ['sourc/croe/main.ts', 'source/core/main.tsx', 'source/care/mian.ts']) {
  test(`the missing path ${typo} is corrected`, () => {
    assertFails(() => open(hits('source/core/main.ts')).grepSync('a', { path: typo }), {
      code: 'NOT_FOUND',
      message: /Did you mean "source\/core\/main\.ts"/,
    })
  })
}

test('a missing path under "~" says that it is not expanded', () => {
  assertFails(() => open(hits('source/core/main.ts')).grepSync('a', { path: '~/x' }), {
    code: 'NOT_FOUND',
    message: /not expanded/,
  })
})

test('a root that is made again is searched as it now is', posix, () => {
  const workspace = open(hits('old ../other/a'))
  fs.rmSync(workspace.root, { recursive: true })
  assertFails(() => filesWithHit(workspace), 'NOT_FOUND')
  write(workspace.root, hits('new'))
  assert.equal(filesWithHit(workspace), 'new')
})

test('a root that became a link is refused', posix, () => {
  const workspace = open(hits('old ../other/a'))
  assert.equal(filesWithHit(workspace), 'old')
  fs.rmSync(workspace.root, { recursive: true })
  fs.symlinkSync('other', workspace.root)
  assertFails(() => filesWithHit(workspace), 'OUTSIDE_ROOT')
})

test('a root whose parent became a link is refused', posix, () => {
  const above = tree(hits('parent/root/old other/root/a'))
  const workspace = new Workspace(`${above}/parent/root`)
  assert.equal(filesWithHit(workspace), 'old')
  fs.rmSync(`${above}/parent`, { recursive: true })
  fs.symlinkSync('other', `${above}/parent`)
  assertFails(() => filesWithHit(workspace), 'OUTSIDE_ROOT')
})
