// A filter never rules out a file that matches.

import assert from 'node:assert/strict'
import test from 'node:test'
import fc from 'fast-check'
import { Tools, Workspace } from 'globgrep'
import { joined, oneOf, runs, scaled } from '../support/generate.mjs'
import { posix, settle, tree } from '../support/trees.mjs'

const pieces = [
  'task',
  'TASK',
  'taſ\u212A',
  'Straße',
  'STRAẞE',
  'σίγμας',
  'ΣΊΓΜΑΣ',
  'café',
  'PM_RES',
  ' of ',
  '😀x',
  '\uFFFD',
  '\uFEFF',
  '\r',
  '\n',
  '\n',
]
const savings = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => `\uFEFF${text}`,
  (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  (text) => Buffer.from(text, 'utf16le'),
  (text) => Buffer.from(text, 'latin1'),
  (text) => `${'\0'.repeat(9)}${text}`,
]
const texts = fc.sample(joined(oneOf(pieces), 12, '', 4), { ...runs(1), numRuns: 120 })
const root = tree(Object.fromEntries(texts.map((text, index) => [`f${index}`, savings[index % savings.length](text)])))

const disguises = [
  (c) => c,
  (c) => c,
  (c) => c,
  (c) => c,
  (c) => `[${c}q]`,
  (c) => `(?:${c}|zz)`,
  (c) => `${c}+`,
  (c) => `q?${c}`,
  (c) => `(?=${c}).`,
  () => '.',
]

/** A stretch of some file's text, so that most queries match something. */
const query = fc
  .record({
    text: oneOf(texts),
    start: fc.nat(20),
    disguised: fc.array(oneOf(disguises), { minLength: 4, maxLength: 12 }),
    options: fc.record({
      syntax: oneOf('regex javascript literal'),
      ignoreCase: fc.boolean(),
      includeBinary: oneOf([false, false, true]),
      encoding: oneOf('utf-8 utf-8 utf-8 utf-8 latin1 utf-16le'),
    }),
  })
  .map(({ text, start, disguised, options }) => {
    const chars = Array.from(text)
      .slice(start % (text.length - 3))
      .slice(0, disguised.length)
    const pattern = chars.map((c, index) => (options.syntax === 'literal' ? c : disguised[index](c))).join('')
    return { pattern, options: { ...options, multiline: pattern.includes('\n') } }
  })

test('warm searches equal uncached ones in every syntax, case, encoding and reading', posix, async () => {
  const [off, warm] = ['off', 'stat'].map((cache) => ({
    workspace: new Workspace(root, { cache }),
    tools: new Tools(root, { cache }),
  }))
  await settle()
  await warm.workspace.warm()
  // UTF-16 without a byte order mark often ends in a NUL, which passes for padding and gets no filter.
  assert.ok(warm.workspace.cacheInfo().files >= (texts.length * (savings.length - 1)) / savings.length)
  let matched = 0
  const property = fc.property(query, ({ pattern, options }) => {
    const expected = off.workspace.grepFilesSync(pattern, options)
    assert.deepEqual(warm.workspace.grepFilesSync(pattern, options), expected)
    assert.deepEqual(warm.tools.grep(pattern), off.tools.grep(pattern))
    matched += Number(expected.files.length > 0)
  })
  fc.assert(property, runs(1200))
  assert.ok(matched > scaled(600), `only ${matched} queries matched`)
})
