// Links are never passed over in silence.

import assert from 'node:assert/strict'
import test from 'node:test'
import { hits, open, posix, symlink } from '../support/trees.mjs'

const linked = () => ({ ...hits('real/a.js .env ../outside'), dir: symlink('real'), 'file.md': symlink('real/a.js') })
const passedOver = (entries, options, settings) =>
  open(entries, settings)
    .grepSync('hit', options)
    .passedOver?.map(({ path }) => path)
    .join(' ')

for (const [rule, more, options, expected] of [
  ['links to files and directories are listed', {}, {}, 'dir file.md'],
  ['a link that the filters leave out is not', {}, { include: '*.js' }, 'dir'],
  ['nor is an ignored one', { '.gitignore': 'dir/' }, {}, 'file.md'],
  ['nor one that leads nowhere', { gone: symlink('nothing') }, {}, 'dir file.md'],
  ['nor one that leads to a denied file', { alias: symlink('.env') }, {}, 'dir file.md'],
  ['one that leaves the root is', { out: symlink('../outside') }, {}, 'dir file.md out'],
  ['none is when links are followed', {}, { followSymlinks: true }, undefined],
]) {
  test(rule, posix, () => assert.equal(passedOver({ ...linked(), ...more }, options, { deny: ['.env'] }), expected))
}

test('the first twenty are listed, and the answer is still complete', posix, () => {
  const names = Array.from({ length: 60 }, (_, index) => `d${index + 10}/link`)
  const result = open({ a: '', ...Object.fromEntries(names.map((name) => [name, symlink('../a')])) }).globSync('**')
  assert.deepEqual(
    [result.passedOver, result.complete],
    [names.slice(0, 20).map((path) => ({ path, reason: 'link' })), true],
  )
})
