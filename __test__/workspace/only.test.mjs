// `only` keeps a search to a list of files.

import assert from 'node:assert/strict'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { hits, tree } from '../support/trees.mjs'

const root = tree({
  ...hits('a.ts app/[id].ts app/i.ts app/größe.md out/built.ts .hidden .env'),
  '.gitignore': 'out\n',
  'image.png': Buffer.alloc(99),
})
const workspace = new Workspace(root, { deny: ['.env'] })
const found = (only, options) => workspace.grepFilesSync('hit', { only, ...options }).files

test('names are no globs, and come in path order, once each', () => {
  assert.deepEqual(found(['app/[id].ts', `${root}/a.ts`, './a.ts', 'app/*']), ['a.ts', 'app/[id].ts'])
})

test('what is missing, denied, outside, binary or a directory is passed over', () => {
  const { files, complete } = workspace.grepFilesSync('hit', {
    only: ['gone', '.env', '../x', 'image.png', 'app', '', 'a\0', 'a.ts'],
  })
  assert.deepEqual([files, complete], [['a.ts'], true])
})

test('an empty list selects nothing, and a string is an error', () => {
  assert.deepEqual([found([]), workspace.globSync('**', { only: [], entries: 'all' }).paths], [[], []])
  assert.throws(() => found('a.ts'), { code: 'INVALID_ARGUMENT', argument: 'only' })
})

test('a file that is named counts even if it is ignored or hidden', () => {
  assert.deepEqual(found(['out/built.ts', '.hidden'], { includeHidden: false }), ['.hidden', 'out/built.ts'])
})

test('paths, globs and filters narrow it further, in every kind of call', async () => {
  const only = ['a.ts', 'app/i.ts', 'app/größe.md']
  assert.deepEqual(found(only, { path: 'app', type: 'md' }), ['app/größe.md'])
  assert.deepEqual(found(only, { include: 'app/*.ts' }), ['app/i.ts'])
  assert.deepEqual(workspace.globSync('app/*.ts', { only }).paths, ['app/i.ts'])
  assert.deepEqual((await workspace.find('app/', { only })).paths, ['app/größe.md', 'app/i.ts'])
  assert.deepEqual((await workspace.search('hit', { only })).results.map(({ path }) => path).sort(), only.toSorted())
})
