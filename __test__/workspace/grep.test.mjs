import assert from 'node:assert/strict'
import test from 'node:test'
import { assertFails, open } from '../support/trees.mjs'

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

const clean = 'first é\n\nmiddle\nlast hit\n'
const crlf = clean.replaceAll('\n', '\r\n')

for (const [how, content] of [
  ['with CRLF', crlf],
  ['with a byte order mark', `\uFEFF${clean}`],
  ['without a final newline', clean.slice(0, -1)],
  ['as UTF-16LE', Buffer.from(`\uFEFF${crlf}`, 'utf16le')],
  ['as UTF-16BE', Buffer.from(`\uFEFF${crlf}`, 'utf16le').swap16()],
]) {
  for (const [pattern, options] of [
    ['^first é$'],
    ['^$'],
    ['hit$', { context: 2 }],
    ['\\r'],
    ['e\\nl', { multiline: true }],
    ['e', { invert: true }],
  ]) {
    test(`a file saved ${how} gives the same result for ${pattern}`, () =>
      assert.deepEqual(grep(content, pattern, options), grep(clean, pattern, options)))
  }
}

test('a carriage return that ends no line is text', () => {
  for (const pattern of ['\\r$', 'hit\\r'])
    assert.deepEqual(lines('hit\r\r\nhit\r\nhit\r', pattern), ['hit\r', 'hit\r'])
})

test('an encoding is chosen by its label', () => {
  assert.deepEqual(lines(Buffer.from([0x93, 0xfa, 0x0a]), '日', { encoding: 'shift_jis' }), ['日'])
})

test('UTF-16 without a byte order mark is read when named', () => {
  assert.deepEqual(lines(Buffer.from('a long line\n', 'utf16le'), 'long', { encoding: 'utf-16le' }), ['a long line'])
})

test('a byte order mark wins over the named encoding', () => {
  assert.deepEqual(lines('\uFEFFé', 'é', { encoding: 'latin1' }), ['é'])
})

test('a byte that is not UTF-8 reads as U+FFFD', () => {
  assert.deepEqual(lines(Buffer.from('café x', 'latin1'), 'caf. x'), ['caf\uFFFD x'])
})

test('an unknown encoding is named in the error', () => {
  assertFails(() => grep('', 'a', { encoding: 'klingon' }), { code: 'INVALID_ARGUMENT', message: /klingon/ })
})

for (const [rule, content, binary] of [
  ['8 NUL bytes are text', '\0'.repeat(8), false],
  ['9 NUL bytes are binary', '\0'.repeat(9), true],
  ['invalid UTF-8 without a NUL is text', Buffer.from([0xff]), false],
  ['invalid UTF-8 with a NUL is binary', Buffer.from([0, 0xff]), true],
  ['a character that straddles the first 8 KiB is not invalid', `\0${'x'.repeat(8190)}é`, false],
  ['NUL bytes after the first 8 KiB are text', `${'x'.repeat(8192)}${'\0'.repeat(99)}`, false],
  ['NUL bytes after a byte order mark are text', `\uFEFF${'\0'.repeat(99)}`, false],
]) {
  test(rule, () => assert.equal(grep(content, 'a').binaryFiles === 1, binary))
}

test('includeBinary searches a binary file', () => {
  assert.equal(grep(`${'\0'.repeat(9)}a`, 'a', { includeBinary: true }).matches.length, 1)
})

test('clipping keeps the match and splits no character', () => {
  const line = `${'😀'.repeat(20)}hit${'é😀'.repeat(20)}hit`
  for (let maxLineLength = 3; maxLineLength < line.length; maxLineLength++) {
    const [{ text, clipped, ranges, column }] = grep(line, 'hit', { maxLineLength }).matches
    assert.ok(text.length <= maxLineLength && text.length >= maxLineLength - 1 && text.isWellFormed())
    assert.deepEqual([text.slice(...ranges[0]), column, clipped.lineLength], ['hit', 41, line.length])
    assert.equal(line.slice(clipped.start, clipped.start + text.length), text)
  }
})

test('clipping marks its cuts, in context too', () => {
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

test('a match outside the page is marked as context', () => {
  assert.equal(grep('hit\nhit\nhit\n', 'hit', { context: 1, offset: 1, limit: 1 }).text, 'f-1-hit\nf:2:hit\nf-3-hit')
})

test('a match past maxPerFile is marked as context', () => {
  const { text, complete } = grep('hit\nhit\n', 'hit', { after: 1, maxPerFile: 1 })
  assert.deepEqual([text, complete], ['f:1:hit\nf-2-hit', true])
})

test('a limited search stops at the first entry past its page', () => {
  const { truncated, nextOffset, filesSearched } = open({ a: 'hit', b: 'x', c: 'hit', d: 'hit' }).grepSync('hit', {
    limit: 1,
  })
  assert.deepEqual([truncated, nextOffset, filesSearched], [true, 1, 3])
})

test('a match in a very long line has its column', () => {
  const filler = 'lorem é ipsum '.repeat(100_000)
  assert.equal(grep(`${filler}x1 ${filler}`, '\\b\\w\\d\\b').matches[0].column, filler.length + 1)
})

test('a very long line without a match gives none', () => {
  const filler = 'lorem é ipsum '.repeat(100_000)
  assert.equal(grep(filler, '\\d').matches.length, 0)
})

test('a multiline match is found between very long lines', () => {
  const filler = 'lorem é ipsum '.repeat(100_000)
  assert.equal(grep(`${filler}\n1\n2\n${filler}`, '\\d\\n\\d', { multiline: true }).text, 'f:2:1\nf:3:2')
})
