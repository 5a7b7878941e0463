import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { before, describe, test } from 'node:test'
import { Tools } from 'globgrep'
import { stageGrep } from '../support/stage.mjs'
import { assertFails, hits, pipe, posix, project, symlink, tree } from '../support/trees.mjs'

function program(...args) {
  const temporary = tree()
  const options = { cwd: project, encoding: 'utf8', env: { ...process.env, TMPDIR: temporary, TSX_DISABLE_CACHE: '1' } }
  const result = spawnSync(process.execPath, ['--import', 'tsx', 'program.ts', ...args], options)
  assert.deepEqual(
    fs.readdirSync(temporary).filter((name) => !name.startsWith('tsx')),
    [],
    'the sandbox is removed',
  )
  return result
}

for (const [command, prefix] of [
  ['grep', ''],
  ['glob', 'glob-'],
]) {
  test(`the program prints the expected line for the ${command} fixture`, () => {
    const expected = JSON.parse(fs.readFileSync(`${project}/fixtures/${prefix}expected.json`, 'utf8'))
    assert.equal(program(command, `fixtures/${prefix}case.json`).stdout, `${JSON.stringify(expected)}\n`)
  })
}

for (const encoding of ['utf8', 'utf16le']) {
  test(`the program reads a case file saved as ${encoding}, with a byte order mark and CRLF`, () => {
    const root = tree({ case: Buffer.from('\uFEFF{"files": {"a": "é"},\r\n"pattern": "é"}', encoding) })
    assert.equal(program('grep', path.join(root, 'case')).stdout, '{"content":"a:1:é"}\n')
  })
}

for (const [fault, entries] of [
  ['is not JSON', { case: '{\n"files":\n' }],
  ['is not an object', { case: '[]' }],
  ['names a file outside the sandbox', { case: '{"files":{"../x":""},"pattern":""}' }],
  ['gives a number for a text', { case: '{"files":{"a":1},"pattern":""}' }],
  ['is missing', {}],
]) {
  test(`a case file that ${fault} gives one line and a failure`, () => {
    const { status, stdout, stderr } = program('grep', path.join(tree(entries), 'case'))
    assert.deepEqual([status, stdout, stderr.trim().split('\n').length], [1, '', 1])
  })
}

for (const pattern of ['hit', '^$', '^hit', 'hit$', 'hit\\r$', '', 'a\\nb']) {
  test(`/${pattern}/ reads files verbatim, in sorted order, with nothing left out`, () => {
    const root = tree({
      ...hits('a/x.txt a-b.txt a.txt Z.txt .git/HEAD 😀.txt ～.txt'),
      '.gitignore': '*\n',
      crlf: '\uFEFFhit\r\nhit\r\n',
      empty: '',
      binary: `${'\0'.repeat(20)}hit`,
      utf16: Buffer.from('\uFEFFhit\n', 'utf16le'),
    })
    assert.deepEqual(new Tools(root).grep(pattern), stageGrep(root, pattern))
  })
}

test('lines that straddle the read buffer keep their text and numbers', () => {
  const line = (index) => `${'é'.repeat(index % 97)} ${index % 1000 === 0 ? 'hit'.repeat(index) : index}`
  const exact = 'x\n'.repeat(65_536)
  const root = tree({ big: Array.from({ length: 70_000 }, (_, index) => line(index)).join('\n'), exact })
  for (const pattern of ['hit', '7$', '^$', ' (\\d)\\1+$'])
    assert.ok(new Tools(root).grep(pattern).content === stageGrep(root, pattern).content, pattern)
})

describe('a sandbox object', () => {
  const root = tree(hits('open/a closed/b'))
  const resolve = (name) => {
    if (name === 'closed') throw new Error('not that one')
    return name === 'nothing' ? null : path.resolve(root, name)
  }
  const tools = new Tools({ resolve })

  test('can allow a path', () => {
    assert.deepEqual(tools.grep('hit', 'open'), { content: 'open/a:1:hit' })
  })

  test('can refuse a path by throwing', () => {
    assert.deepEqual(tools.grep('hit', 'closed'), {
      content: 'The sandbox refused the path "closed": not that one',
      isError: true,
    })
  })

  test('can refuse a path by returning null', () => {
    assert.equal(tools.glob('*', 'nothing').isError, true)
  })
})

test('the constructor refuses a missing root', () => assertFails(() => new Tools(`${tree()}/missing`), 'NOT_FOUND'))

for (const [what, sandbox, options] of [
  ['a root that is a file', `${tree(hits('a'))}/a`],
  ['no sandbox', undefined],
  ['a sandbox without resolve', {}],
  ['the "watch" mode', tree(), { cache: 'watch' }],
]) {
  test(`the constructor refuses ${what}`, () => assertFails(() => new Tools(sandbox, options), 'INVALID_ARGUMENT'))
}

describe('a failure is a value that names its cause', posix, () => {
  let tools
  before(() => {
    tools = new Tools(tree({ ...hits('a ../secret'), out: symlink('../secret'), loop: symlink('loop'), pipe }))
  })

  for (const [fault, args, cause] of [
    ['an invalid pattern', ['(a'], /position 0: this group is not closed/],
    ['a pattern that is no string', [Symbol('x')], /pattern must be a string/],
    ['a path that is no string', ['a', null], /path must be a string/],
    ['a path outside', ['a', '../secret'], /outside the root/],
    ['a link that leads outside', ['a', 'out'], /outside the root/],
    ['a link to itself', ['a', 'loop'], /loop/],
    ['a pipe', ['a', 'pipe'], /not a regular file/],
    ['a missing path', ['a', 'gone'], /does not exist/],
  ]) {
    test(fault, () => {
      const { content, isError } = tools.grep(...args)
      assert.match(isError && content, cause)
    })
  }

  test('a search of the whole tree passes over the links and the pipe', () => {
    assert.deepEqual(tools.grep('hit'), { content: 'a:1:hit' })
    assert.deepEqual(tools.glob('**'), { content: 'a' })
  })
})

test('an incomplete search gives its cause, then its matches', () => {
  const root = tree({ a: 'xx\n', b: `${'x'.repeat(60)}!\n`, c: 'xx\n' })
  assert.deepEqual(new Tools(root).grep('^(x+)+\\1$'), {
    content: '1 path could not be searched: "b" (too-complex).\na:1:xx\nc:1:xx',
    isError: true,
  })
})

test('a time-out is an error', () => {
  const root = tree({ a: 'xx\n', b: `${'x'.repeat(60)}!\n`, c: 'xx\n' })
  assert.deepEqual(new Tools(root, { timeoutMs: 0 }).grep('x'), {
    content: 'The search timed out before it finished.',
    isError: true,
  })
})

test('skipIgnored and deny narrow what Tools sees', () => {
  const root = tree({ ...hits('a .git/b out/c key.pem'), '.gitignore': 'out\n', binary: `${'\0'.repeat(20)}hit` })
  const tools = new Tools(root, { skipIgnored: true, deny: ['*.pem'] })
  assert.deepEqual(tools.grep('hit'), { content: 'a:1:hit' })
  assert.deepEqual(tools.glob('**'), { content: '.gitignore\na\nbinary' })
})
