// A deny rule hides what it names, however it is spelt.

import assert from 'node:assert/strict'
import path from 'node:path'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { assertFails, filesWithHit, hits, open, posix, symlink, tree } from '../support/trees.mjs'

for (const [rule, hidden, visible = 'ok'] of [
  ['./secrets', 'secrets/a', 'x/secrets/a'],
  ['a/./b', 'a/b'],
  ['a//b', 'a/b'],
  ['a/../b', 'b', 'a/b'],
  ['a/.', 'a/b'],
  ['../root/a', 'a'],
  ['{secrets,private}/', 'x/secrets/a', 'private'],
  ['{./a,b/{c,d}}', 'b/d', 'x/a'],
  ['{a, b}', 'b'],
  ['{a,b}', '{a,b}'],
  ['./{{name}}/{a,b}', '{{name}}/b'],
  ['{a,b}/{c', 'b/{c'],
  ['app/[id]/', 'app/[id]/a', 'app/id/a'],
  ['app/[id]/', 'app/i/a'],
  ['./app/[[...slug]]/{a,b}.[ch]', 'app/[[...slug]]/b.h'],
  ['[a', '[a'],
  ['[a/b]', '[a/b]'],
  [' \tsecrets/\t ', 'secrets/a'],
  ['a ', 'a '],
  ['#a#', 'x/#a#'],
  ['a\nb', 'a\nb'],
  ['./a\r\n./b', 'b'],
  ['a\\b', 'a\\b'],
  ['{!a,b}', '!a'],
]) {
  test(`${JSON.stringify(rule)} hides ${JSON.stringify(hidden)}`, posix, () => {
    assert.equal(filesWithHit(open({ [hidden]: 'hit', [visible]: 'hit' }, { deny: [rule] })), visible)
  })
}

for (const name of ['plain', 'A[b]*', '{a,b}', '{a', 'a\\b', 'a\nb', '{a,b}'.repeat(20)]) {
  test(`an absolute rule holds in both spellings of the root ${JSON.stringify(name)}`, posix, () => {
    const top = tree({ ...hits(`${name}/secrets/a ${name}/ok`), link: symlink(name) })
    for (const rule of [`${top}/${name}/secrets`, `${top}/link/secrets`, `${top}//${name}/./{secrets,b}/`])
      assert.equal(filesWithHit(new Workspace(`${top}/link`, { deny: [rule] })), 'ok', rule)
  })
}

test('a rule that names the root hides everything', posix, () => {
  const root = tree(hits('a b/c'))
  for (const rule of ['.', './', '/', 'b/..', '..', root, `${root}/`])
    assert.equal(filesWithHit(new Workspace(root, { deny: [rule] })), '', rule)
})

test('a blank rule, or one that names something outside the root, hides nothing', posix, () => {
  const root = tree(hits('a'))
  for (const rule of ['', ' ', '../a', `${root}x/a`, path.join(root, '../a')])
    assert.equal(filesWithHit(new Workspace(root, { deny: [rule] })), 'a', rule)
})

test('an exception has no reading but that of git', posix, () => {
  const root = tree(hits('a.pem [b].pem c.pem'))
  const deny = ['./*.pem', '!{a,x}.pem', '!./a.pem', `!${root}/a.pem`, ' !a.pem', '![b].pem', '!c.pem']
  assert.equal(filesWithHit(new Workspace(root, { deny })), 'c.pem')
})

test('braces that expand too far are an error', () => {
  for (const deny of [['{a,b}'.repeat(14)], Array(20).fill('{a,b}'.repeat(13))])
    assertFails(() => open({}, { deny }), { code: 'INVALID_ARGUMENT', argument: 'deny', message: /expand too far/ })
})
