// Deadlines in each matching engine. The clock only tells a bounded call from one that takes many seconds.

import assert from 'node:assert/strict'
import test from 'node:test'
import fc from 'fast-check'
import { open } from '../support/trees.mjs'

const prose = 'é lorem ipsum dolor sit amet '
/** Never repeats itself, so that a DFA keeps meeting new states. */
const noise = fc
  .sample(fc.noBias(fc.integer()), { seed: 11, numRuns: 30_000 })
  .map((number) => (number >>> 0).toString(2))
  .join('')

const slowSearches = [
  ['a word boundary in text that is not ASCII', `${prose.repeat(32_000)}7`, String.raw`\b\w+\b.{0,500}\d`],
  ['a file in multiline mode', `${prose}\n`.repeat(32_000) + 7, String.raw`(?s)\b\w+\b.{0,900}\d`, { multiline: true }],
  ['a DFA that outgrows its cache', noise, '1[01]{3000}[a-z]'],
  ['a large pattern on short lines', noise.replace(/.{200}/g, '$&\n'), '(?:[01]?){9000}1[01]{30}[a-z]'],
  ['the search for the end of a match', noise, '[01]*1[01]{3000}'],
  ['the search for the start of a match', `${noise}x`, '[01]{3000}1[01]*x'],
  ['matches that each read the rest of the line', 'A'.repeat(3_000_000), '.*[^A-Z]|[A-Z]'],
]

for (const [name, f, pattern, options] of slowSearches) {
  test(`a deadline holds on ${name}`, () => {
    const [workspace, start] = [open({ f }), performance.now()]
    assert.equal(workspace.grepSync(pattern, { timeoutMs: 100, ...options }).timedOut, true)
    assert.ok(performance.now() - start < 2000)
  })
}

test('a long line has the matches that RegExp finds', () => {
  const line = `${'function a(b){return b.length};var x="—";'.repeat(8000)}fetch(7)`
  const workspace = open({ f: `short\n${line}\n` })
  for (const pattern of [/\breturn\b/g, /\w+\(\d\)/g, /x=.{0,300}?fetch/g, /(?<=var )\w+/g]) {
    const expected = [...line.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length])
    assert.deepEqual(workspace.grepSync(pattern.source, { maxLineLength: Infinity }).matches[0].ranges, expected)
  }
})
