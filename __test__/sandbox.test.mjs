import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { secretFiles, Workspace } from 'globgrep'
import { assertFails, filesWithHit, globbed, hits, open, pipe, posix, symlink, tree, write } from './support/trees.mjs'

test('no path leads outside, whether or not its target exists', posix, () => {
  const workspace = open({
    ...hits('d/a ../root2/a'),
    out: symlink('../root2'),
    gone: symlink('/no/such'),
    'd/far': symlink('../../root2/a'),
  })
  for (const outside of ['..', 'd/../../root2', `${workspace.root}2`, 'out', 'out/missing', 'gone', 'd/far']) {
    assertFails(() => workspace.grepSync('hit', { path: outside }), { code: 'OUTSIDE_ROOT', path: outside })
  }
  assertFails(() => workspace.globSync('out/*'), 'OUTSIDE_ROOT')
  assert.equal(globbed(workspace, '*/*'), 'd/a')
})

test('links that stay inside work when named, under either spelling of the root', posix, () => {
  const root = tree({
    ...hits('real/a'),
    '../alias': symlink('root'),
    round: symlink('../root/real'),
    file: symlink('real/a'),
  })
  const alias = path.join(root, '../alias')
  write(root, { absolute: symlink(`${alias}/real`) })
  const workspace = new Workspace(alias)
  assert.equal(workspace.root, root)
  assert.equal(
    filesWithHit(workspace, { path: [`${alias}/round`, `${root}/absolute/a`, 'file'] }),
    'absolute/a file round/a',
  )
  assert.equal(filesWithHit(workspace), 'real/a')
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

test('deny holds for any case, link or spelling, and tells nothing', posix, () => {
  const entries = {
    ...hits('.ENV .env.sample ops/ID_RSA private/x ok'),
    door: symlink('private'),
    view: symlink('ops'),
    'a.pem': symlink('ok'),
  }
  const workspace = open(entries, { deny: [...secretFiles, '/Private/'] })
  const result = workspace.grepFilesSync('hit', { followSymlinks: true, includeIgnored: true })
  assert.deepEqual([result.files, result.filesSearched, result.complete], [['.env.sample', 'ok'], 2, true])
  assert.equal(globbed(workspace, '{private,door,view}/*'), '')
  for (const denied of ['.ENV', '.env.absent', 'private', 'private/absent', 'door/x', 'view/ID_RSA', 'a.pem']) {
    assertFails(() => workspace.grepSync('hit', { path: denied }), 'DENIED')
  }
  assertFails(() => workspace.grepSync('hit', { path: 'privat' }), { code: 'NOT_FOUND', message: /does not exist$/ })
})

test('a missing path is corrected where a name is close', () => {
  const workspace = open(hits('source/core/main.ts'))
  for (const typo of ['sourc/croe/main.ts', 'source/core/main.tsx', 'source/care/mian.ts']) {
    assertFails(() => workspace.grepSync('a', { path: typo }), {
      code: 'NOT_FOUND',
      message: /Did you mean "source\/core\/main\.ts"/,
    })
  }
  assertFails(() => workspace.grepSync('a', { path: '~/x' }), { code: 'NOT_FOUND', message: /not expanded/ })
})

test('a root that is made again is searched as it now is, unless it became a link', posix, () => {
  const workspace = open(hits('old ../other/a'))
  fs.rmSync(workspace.root, { recursive: true })
  assertFails(() => filesWithHit(workspace), 'NOT_FOUND')
  write(workspace.root, hits('new'))
  assert.equal(filesWithHit(workspace), 'new')
  fs.rmSync(workspace.root, { recursive: true })
  fs.symlinkSync('other', workspace.root)
  assertFails(() => filesWithHit(workspace), 'OUTSIDE_ROOT')
})
