import assert from 'node:assert/strict'
import test from 'node:test'
import { assertFails, open } from './support/trees.mjs'

const grep = (content, pattern, options) => open({ f: content }).grepSync(pattern, options)
const lines = (...args) => grep(...args).matches.map(({ text }) => text)

test('a result is plain data with exactly the documented fields', async () => {
  const result = await open({ f: 'a\n😀 hit hit\n', g: Buffer.alloc(20) }).grep('hit', { before: 1 })
  assert.deepEqual(structuredClone(result), {
    text: 'f-1-a\nf:2:😀 hit hit',
    matches: [
      {
        path: 'f',
        line: 2,
        column: 4,
        text: '😀 hit hit',
        ranges: [
          [3, 6],
          [7, 10],
        ],
        before: [{ line: 1, text: 'a' }],
        after: [],
      },
    ],
    complete: true,
    truncated: false,
    timedOut: false,
    skipped: [],
    skippedCount: 0,
    filesSearched: 1,
    binaryFiles: 1,
  })
})

for (const [pattern, text, expected, options] of [
  ['(?i)get(?!all)', 'getAll\nGETONE', ['GETONE']],
  ['(?i)(\\w)\\1', 'aA\nab\néÉ', ['aA', 'éÉ']],
  ['(?<q>["\'])x\\k<q>', '"x"\n"x\'', ['"x"']],
  ['(?=a)(a)(?<!b)(b)\\2\\1', 'abba\nabab', ['abba']],
  ['^(?=.*foo)(?=.*bar)', 'bar foo\nfoo', ['bar foo']],
  ['interface{}|{ a|b{,', 'interface{}\n{ a\nb{,\nb', ['interface{}', '{ a', 'b{,']],
  ['^[\\w-.]+$|^[+-\\d]$', 'a-b.c\n,\n+', ['a-b.c', '+']],
  ['\\Aa\\z', 'b\na\nc', ['a']],
  ['a(\\n|$)', 'a\nab', ['a']],
  ['(?-u:\\xC3)', 'é\ne', ['é']],
  ['', 'a\n\nb\n', ['a', '', 'b']],
  [['(a)\\1', '(b)\\1'], 'aa\nab\nbb', ['aa', 'bb']],
  ['A.', 'a.\nab', ['a.'], { syntax: 'literal', ignoreCase: true }],
  ['(\\w)\\1', 'aa\nbaa\naa b', ['aa', 'aa b'], { whole: 'word' }],
  ['b\\nc', 'a\nb\nc\nd', ['a', 'd'], { multiline: true, invert: true }],
  ['(?<=a\\n)b', 'a\nb\nc\nb', ['b'], { multiline: true }],
  ['^', 'a\n', ['a'], { multiline: true }],
]) {
  test(`pattern ${pattern} ${JSON.stringify(options) ?? ''}`, () =>
    assert.deepEqual(lines(text, pattern, options), expected))
}

for (const [pattern, position] of [
  ['😀(a', 2],
  ['(?=a){}[z-a]', 8],
  ['(a)\\2', 3],
  ['(a)[\\1]', 4],
  ['ab\\ncd', 2],
  ['x|a\\nb', 3],
  ['a(?=\\n)', 4],
]) {
  test(`the fault in ${pattern} is located`, () =>
    assertFails(() => grep('', pattern), { code: 'INVALID_PATTERN', position }))
}

test('a file gives the same result however it was saved', () => {
  const clean = 'first é\n\nmiddle\nlast hit\n'
  const crlf = clean.replaceAll('\n', '\r\n')
  const utf16 = Buffer.from(`\uFEFF${crlf}`, 'utf16le')
  const saved = [crlf, `\uFEFF${clean}`, clean.slice(0, -1), utf16, Buffer.from(utf16).swap16()]
  for (const [pattern, options] of [
    ['^first é$'],
    ['^$'],
    ['hit$', { context: 2 }],
    ['\\r'],
    ['e\\nl', { multiline: true }],
    ['e', { invert: true }],
  ]) {
    for (const content of saved)
      assert.deepEqual(grep(content, pattern, options), grep(clean, pattern, options), pattern)
  }
})

test('a carriage return that ends no line is text', () => {
  for (const pattern of ['\\r$', 'hit\\r'])
    assert.deepEqual(lines('hit\r\r\nhit\r\nhit\r', pattern), ['hit\r', 'hit\r'])
})

test('encodings are chosen by label, and a byte order mark wins', () => {
  assert.deepEqual(lines(Buffer.from([0x93, 0xfa, 0x0a]), '日', { encoding: 'shift_jis' }), ['日'])
  assert.deepEqual(lines(Buffer.from('a long line\n', 'utf16le'), 'long', { encoding: 'utf-16le' }), ['a long line'])
  assert.deepEqual(lines('\uFEFFé', 'é', { encoding: 'latin1' }), ['é'])
  assert.deepEqual(lines(Buffer.from('café x', 'latin1'), 'caf. x'), ['caf\uFFFD x'])
  assertFails(() => grep('', 'a', { encoding: 'klingon' }), { code: 'INVALID_ARGUMENT', message: /klingon/ })
})

test('what counts as binary', () => {
  const isBinary = (...parts) => grep(Buffer.concat(parts.map((part) => Buffer.from(part))), 'a').binaryFiles === 1
  assert.deepEqual([isBinary('\0'.repeat(8)), isBinary('\0'.repeat(9))], [false, true])
  assert.deepEqual([isBinary([0xff]), isBinary([0, 0xff])], [false, true])
  assert.equal(isBinary('\0', 'x'.repeat(8190), 'é'), false)
  assert.equal(isBinary('x'.repeat(8192), '\0'.repeat(99)), false)
  assert.equal(isBinary('\uFEFF', '\0'.repeat(99)), false)
  assert.equal(grep(`${'\0'.repeat(9)}a`, 'a', { includeBinary: true }).matches.length, 1)
})

test('clipping keeps the match, marks the cuts and splits no character', () => {
  const line = `${'😀'.repeat(20)}hit${'é😀'.repeat(20)}hit`
  for (let maxLineLength = 3; maxLineLength < line.length; maxLineLength++) {
    const [{ text, clipped, ranges, column }] = grep(line, 'hit', { maxLineLength }).matches
    assert.ok(text.length <= maxLineLength && text.length >= maxLineLength - 1 && text.isWellFormed())
    assert.deepEqual([text.slice(...ranges[0]), column, clipped.lineLength], ['hit', 41, line.length])
    assert.equal(line.slice(clipped.start, clipped.start + text.length), text)
  }
  assert.equal(
    grep('0123456789\naaaahitbbbb\n', 'hit', { maxLineLength: 5, before: 1 }).text,
    'f-1-01234…\nf:2:…ahitb…',
  )
})

test('multiline matches that share a line are one entry', () => {
  const { matches } = grep('a\nb a\nb\nc\na\nb\n', 'a\\nb\\n?', { multiline: true })
  assert.deepEqual(matches, [
    {
      path: 'f',
      line: 1,
      endLine: 3,
      column: 1,
      text: 'a\nb a\nb',
      ranges: [
        [0, 3],
        [4, 7],
      ],
    },
    { path: 'f', line: 5, endLine: 6, column: 1, text: 'a\nb', ranges: [[0, 3]] },
  ])
})

test('a match past the page or past maxPerFile is marked as context', () => {
  assert.equal(grep('hit\nhit\nhit\n', 'hit', { context: 1, offset: 1, limit: 1 }).text, 'f-1-hit\nf:2:hit\nf-3-hit')
  const { text, complete } = grep('hit\nhit\n', 'hit', { after: 1, maxPerFile: 1 })
  assert.deepEqual([text, complete], ['f:1:hit\nf-2-hit', true])
})

test('a limited search stops at the first entry past its page', () => {
  const { truncated, nextOffset, filesSearched } = open({ a: 'hit', b: 'x', c: 'hit', d: 'hit' }).grepSync('hit', {
    limit: 1,
  })
  assert.deepEqual([truncated, nextOffset, filesSearched], [true, 1, 3])
})

test('long text gives the same matches as short text', () => {
  const filler = 'lorem é ipsum '.repeat(100_000)
  assert.equal(grep(`${filler}x1 ${filler}`, '\\b\\w\\d\\b').matches[0].column, filler.length + 1)
  assert.equal(grep(filler, '\\d').matches.length, 0)
  assert.equal(grep(`${filler}\n1\n2\n${filler}`, '\\d\\n\\d', { multiline: true }).text, 'f:2:1\nf:3:2')
})
