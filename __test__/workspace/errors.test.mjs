// What a SearchError tells a program, so that none has to read its message.

import assert from 'node:assert/strict'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { assertFails, hits, open } from '../support/trees.mjs'

const workspace = open(hits('lib/core/a.ts'))

for (const [argument, call] of [
  ['pattern', () => workspace.grepSync('(')],
  ['pattern', () => workspace.grepSync(/a/u)],
  ['pattern', () => workspace.globSync('../*')],
  ['path', () => workspace.grepSync('a', { path: '..' })],
  ['include', () => workspace.grepSync('a', { include: '!{a' })],
  ['exclude', () => workspace.grepSync('a', { exclude: '{a' })],
  ['exclude', () => workspace.grepSync('a', { include: '*', exclude: 'a'.repeat(2 ** 20) })],
  ['type', () => workspace.grepSync('a', { type: 'a/b' })],
  ['encoding', () => workspace.grepSync('a', { encoding: 'klingon' })],
  ['limit', () => workspace.grepSync('a', { limit: -1 })],
  ['colour', () => workspace.grepSync('a', { colour: true })],
  ['root', () => new Workspace(`${workspace.root}/gone`)],
]) {
  test(`${argument} is at fault in ${call}`, () => assertFails(call, { argument }))
}

test('a mistyped path has a suggestion', () => {
  assertFails(() => workspace.grepSync('a', { path: 'lib/croe' }), { code: 'NOT_FOUND', suggestion: 'lib/core' })
})

test('a path that is like no other has none', () => {
  assert.throws(
    () => workspace.grepSync('a', { path: 'nothing' }),
    (error) => !('suggestion' in error),
  )
})
