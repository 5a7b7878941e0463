// The JavaScript dialect against `RegExp` itself.

import assert from 'node:assert/strict'
import test from 'node:test'
import fc from 'fast-check'
import { Tools, Workspace } from 'globgrep'
import { joined, oneOf, regexes, runs } from '../support/generate.mjs'
import { stageGrep } from '../support/stage.mjs'
import { tree } from '../support/trees.mjs'

const pieces = [...'aaabbbcAB01 _-.{}[]\\kéÉſK\u212A\u2028\uFEFF\u00A0\r\t\x01\b', 'abc', 'ab', 'c1']
const lines = fc.sample(joined(oneOf(pieces), 7), { seed: 7, numRuns: 250 })
const root = tree({ f: lines.join('\n'), g: 'aab\n', h: '' })
const tools = new Tools(root)

const wellFormed = regexes(
  String.raw`a a b b c abc A é K . \w \W \d \s \S [ab] [^a] [a-c0] [\w-.] [^\W] [^] [] \1 \2 \k<n> \r \x61 { \- \0`,
  '( ( (?: (?= (?! (?<= (?<! (?<n>',
  String.raw`^ $ \b \B`,
)
const soup = joined(
  oneOf(String.raw`a b c k A é 0 1 8 _ , - ^ $ . * + ? | ( ) ) [ [^ ] ] { } {1} {2,1} {1, \ \c \b \B \d \W \s \1 \2 \8 \01 \141
    \400 \x \x4 \u \u0061 \u{61} \k \k< \k<n> \p{L} (? (?: (?= (?! (?<= (?<! (?< (?<n> (?<\u006e> (?<é> > \n \t`),
  7,
)

function compile(source, flags) {
  try {
    return new RegExp(source, flags)
  } catch {
    return undefined
  }
}

// From Node 23 on, `RegExp` accepts one name in two alternatives. The contract is Node 20's.
const hasOneName = (source) => source.split(/\(\?<[^=!]/).length <= 2 || !compile('(?<a>)|(?<a>)')

for (const [name, patterns] of Object.entries({ 'well-formed patterns': wellFormed, 'any run of tokens': soup })) {
  test(`Tools.grep equals the plain stage on ${name}`, () => {
    const property = fc.property(patterns.filter(hasOneName), (source) => {
      const output = tools.grep(source)
      if (compile(source)) assert.deepEqual(output, stageGrep(root, source))
      else assert.match(output.isError && output.content, /^Invalid pattern/)
    })
    fc.assert(property, runs(2000))
  })
}

test('a RegExp with the i flag selects the same lines', () => {
  const plain = lines.map((line) => line.replace(/[\r\uFEFF]/g, ''))
  const workspace = new Workspace(tree({ f: `${plain.join('\n')}\n` }))
  const property = fc.property(
    wellFormed.filter((source) => hasOneName(source) && compile(source)),
    (source) => {
      const regex = new RegExp(source, 'i')
      assert.deepEqual(
        workspace.grepSync(regex).matches.map(({ text }) => text),
        plain.filter((line) => regex.test(line)),
      )
    },
  )
  fc.assert(property, runs(700))
})

for (const source of [
  '😀',
  '\\uD83D\\uDE00',
  '[😀x]',
  '[\\uD800-\\uDBFF][\\uDC00-\\uDFFF]',
  '[\\u0080-\\uFFFF]',
  '\uD83D',
  '[^\\x00-\\x7F]',
]) {
  test(`a character outside the BMP is found by ${JSON.stringify(source)}`, () => {
    const emoji = tree({ f: 'a😀b\nab\n𝒳' })
    assert.deepEqual(new Tools(emoji).grep(source), stageGrep(emoji, source))
  })
}

test('a character outside the BMP counts as one', () => {
  assert.deepEqual(new Tools(tree({ f: 'a😀b\nab\n𝒳' })).grep('^a.b$'), { content: 'f:1:a😀b' })
})

for (const [where, source] of [
  ['in a lookbehind', '(?<=\\1(ab))$'],
  ['after a loop', '^(?:(a)|b)+\\1$'],
  ['after an atomic lookahead', '^(?=(a*?b|a*?a))\\1$'],
  ['in its own group', '^(a\\1)+b'],
  ['after a greedy lookbehind', '(?<=(a+))b\\1'],
]) {
  test(`a backreference keeps its meaning ${where}`, () => {
    const text = tree({ f: 'abab\naab\nabb\nba\naaba\n' })
    assert.deepEqual(new Tools(text).grep(source), stageGrep(text, source))
  })
}

test('bytes that are not UTF-8 read as Node reads them', () => {
  const bytes = fc.uint8Array({ maxLength: 12 }).map((all) => Buffer.concat([Buffer.from('hit'), all]))
  const files = tree(Object.fromEntries(fc.sample(bytes, { seed: 3, numRuns: 200 }).entries()))
  for (const source of ['hit', 'hit\\uFFFD', '\\uFFFD$', '^'])
    assert.deepEqual(new Tools(files).grep(source), stageGrep(files, source))
})
