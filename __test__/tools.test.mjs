import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { Tools } from 'globgrep'
import { stageGrep } from './support/stage.mjs'
import { assertFails, hits, pipe, posix, project, symlink, tree } from './support/trees.mjs'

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

test('the program reads a case file however it was saved', () => {
  const json = '\uFEFF{"files": {"a": "é"},\r\n"pattern": "é"}'
  const root = tree({ utf8: json, utf16: Buffer.from(json, 'utf16le') })
  for (const name of ['utf8', 'utf16'])
    assert.equal(program('grep', path.join(root, name)).stdout, '{"content":"a:1:é"}\n')
})

test('a malformed case gives one line and a failure', () => {
  const cases = {
    syntax: '{\n"files":\n',
    shape: '[]',
    escape: '{"files":{"../x":""},"pattern":""}',
    text: '{"files":{"a":1},"pattern":""}',
  }
  const root = tree(cases)
  for (const name of [...Object.keys(cases), 'missing']) {
    const { status, stdout, stderr } = program('grep', path.join(root, name))
    assert.deepEqual([status, stdout, stderr.trim().split('\n').length], [1, '', 1], name)
  }
})

test('files are read verbatim, in sorted order, with nothing left out', () => {
  const root = tree({
    ...hits('a/x.txt a-b.txt a.txt Z.txt .git/HEAD 😀.txt ～.txt'),
    '.gitignore': '*\n',
    crlf: '\uFEFFhit\r\nhit\r\n',
    empty: '',
    binary: `${'\0'.repeat(20)}hit`,
    utf16: Buffer.from('\uFEFFhit\n', 'utf16le'),
  })
  for (const pattern of ['hit', '^$', '^hit', 'hit$', 'hit\\r$', '', 'a\\nb']) {
    assert.deepEqual(new Tools(root).grep(pattern), stageGrep(root, pattern), pattern)
  }
})

test('lines that straddle the read buffer keep their text and numbers', () => {
  const line = (index) => `${'é'.repeat(index % 97)} ${index % 1000 === 0 ? 'hit'.repeat(index) : index}`
  const exact = 'x\n'.repeat(65_536)
  const root = tree({ big: Array.from({ length: 70_000 }, (_, index) => line(index)).join('\n'), exact })
  for (const pattern of ['hit', '7$', '^$', ' (\\d)\\1+$'])
    assert.ok(new Tools(root).grep(pattern).content === stageGrep(root, pattern).content, pattern)
})

test('a sandbox object decides about every path', () => {
  const root = tree(hits('open/a closed/b'))
  const resolve = (name) => {
    if (name === 'closed') throw new Error('not that one')
    return name === 'nothing' ? null : path.resolve(root, name)
  }
  const tools = new Tools({ resolve })
  assert.deepEqual(tools.grep('hit', 'open'), { content: 'open/a:1:hit' })
  assert.deepEqual(tools.grep('hit', 'closed'), {
    content: 'The sandbox refused the path "closed": not that one',
    isError: true,
  })
  assert.equal(tools.glob('*', 'nothing').isError, true)
})

test('the constructor throws unless the root is a directory', () => {
  const root = tree(hits('a'))
  assertFails(() => new Tools(`${root}/missing`), 'NOT_FOUND')
  for (const sandbox of [`${root}/a`, undefined, {}]) assertFails(() => new Tools(sandbox), 'INVALID_ARGUMENT')
  assertFails(() => new Tools(root, { cache: 'watch' }), 'INVALID_ARGUMENT')
})

test('each failure is a value that names its cause', posix, () => {
  const tools = new Tools(tree({ ...hits('a ../secret'), out: symlink('../secret'), loop: symlink('loop'), pipe }))
  const causes = [
    [['(a'], /position 0: this group is not closed/],
    [[Symbol('x')], /pattern must be a string/],
    [['a', null], /path must be a string/],
    [['a', '../secret'], /outside the root/],
    [['a', 'out'], /outside the root/],
    [['a', 'loop'], /loop/],
    [['a', 'pipe'], /not a regular file/],
    [['a', 'gone'], /does not exist/],
  ]
  for (const [args, cause] of causes) {
    const { content, isError } = tools.grep(...args)
    assert.match(isError && content, cause)
  }
  assert.deepEqual(tools.grep('hit'), { content: 'a:1:hit' })
  assert.deepEqual(tools.glob('**'), { content: 'a' })
})

test('an incomplete search gives its cause, then its matches', () => {
  const root = tree({ a: 'xx\n', b: `${'x'.repeat(60)}!\n`, c: 'xx\n' })
  assert.deepEqual(new Tools(root).grep('^(x+)+\\1$'), {
    content: '1 path could not be searched: "b" (too-complex).\na:1:xx\nc:1:xx',
    isError: true,
  })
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
