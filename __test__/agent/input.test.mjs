// What models send: each call is read as it was meant, or the answer names the cause and the remedy.

import assert from 'node:assert/strict'
import path from 'node:path'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { hits, inNewProcess, posix, tree } from '../support/trees.mjs'

giveAdviceTime()

const ask = async (root, tool, input) => (await agentTools(root)[tool].execute(input)).content

/** Each row is an input, the body of its answer, and what the notes say, if there are any. */
function answers(tool, entries, common, rows) {
  for (const [input, body, notes = /^$/] of rows) {
    test(`${tool} ${JSON.stringify(input)}`, async () => {
      const [actual, ...rest] = (await ask(tree(entries), tool, { ...common, ...input })).split('\n\n[')
      assert.equal(actual, body)
      assert.match(rest.join(''), notes)
    })
  }
}

const project = { ...hits('src/a.ts src/deep/b.ts lib/c.js'), 'My Docs/d.md': 'hit\n' }
const SOURCE = 'src/a.ts\nsrc/deep/b.ts'
// On Windows a backslash separates names, so there is nothing to repair.
const BACKSLASH_NOTE = process.platform === 'win32' ? /^$/ : /read as/

answers('grep', project, { pattern: 'hit' }, [
  [{ path: 'src', glob: 'src/**/*.ts' }, SOURCE, /from the root/],
  [{ path: 'src', glob: '!src/a.ts' }, 'src/deep/b.ts', /from the root/],
  [{ path: 'src', exclude: 'src/deep/**' }, 'src/a.ts', /from the root/],
  [{ path: ['lib', 'gone'] }, 'lib/c.js', /Not searched.*"gone"/],
  [{ path: 'lib, gone' }, 'lib/c.js', /Not searched.*"gone"/],
  [{ path: '["lib", "src/deep"]' }, 'lib/c.js\nsrc/deep/b.ts'],
  [{ path: 'My Docs|lib' }, 'My Docs/d.md\nlib/c.js', /read as/],
  [{ path: 'src/**/*.ts' }, SOURCE, /used as glob/],
  [{ path: 'src/**' }, SOURCE, /read as "src"/],
  [{ path: '*/deep' }, 'src/deep/b.ts', /read as "src\/deep\/"/],
  [{ path: '/lib' }, 'lib/c.js', /read as "lib"/],
  [{ path: 'root/lib' }, 'lib/c.js', /read as "lib"/],
  [{ path: 'lib/c.js:1' }, 'lib/c.js', /read as/],
  [{ path: 'src\\deep' }, 'src/deep/b.ts', BACKSLASH_NOTE],
  [{ file_path: 'lib/c.js' }, 'lib/c.js'],
  [{ glob: "['*.js', '*.md']" }, 'My Docs/d.md\nlib/c.js'],
  [{ glob: '*.js|*.md' }, 'My Docs/d.md\nlib/c.js'],
  [{ glob: 'src/**.ts' }, SOURCE, /read as "src\/\*\*\/\*\.ts"/],
  [{ glob: 'src\\**\\*.ts' }, SOURCE, BACKSLASH_NOTE],
  [{ glob: '.js' }, 'lib/c.js', /read as "\*\.js"/],
  [{ type: '*.js' }, 'lib/c.js'],
  [{ exclude: 'src,*.md' }, 'lib/c.js'],
])

answers('glob', project, {}, [
  [{ pattern: 'src/*.ts', path: 'src' }, 'src/a.ts', /from the root/],
  [{ pattern: '**.ts' }, SOURCE, /read as "\*\*\/\*\.ts"/],
  [{ pattern: ['**/*.js', '**/a.*'] }, 'lib/c.js\nsrc/a.ts'],
  [{ pattern: '["**/*.js"]' }, 'lib/c.js'],
  [{ pattern: 'lib/*.js, src/*.ts' }, 'lib/c.js\nsrc/a.ts', /read as/],
  [{ pattern: 'My Docs/*' }, 'My Docs/d.md'],
  [{ pattern: 'lib\\*.js' }, 'lib/c.js', BACKSLASH_NOTE],
  [{ pattern: '.*\\.js$' }, 'lib/c.js', /read as/],
  [{ pattern: '**', path: ['lib', 'gone'] }, 'lib/c.js', /"gone"/],
  [{ pattern: '**/*.TS', case_sensitive: false, exclude: 'deep' }, 'src/a.ts'],
  [{ pattern: 'src/**/b.ts', path: 'src/deep' }, 'No files found.', /Leaving out path finds: src\/deep\/b\.ts/],
])

const lines = { f: 'one\nhit hits\ntwo\nHIT\nhits\n' }

answers('grep', lines, { pattern: 'hit' }, [
  [{ '-B': 1, max_count: 1 }, 'f-1-one\nf:2:hit hits', /implies/],
  [{ only_matching: true, '-w': true }, 'f:2:hit', /implies/],
  [{ '-A': 0, only_matching: false }, 'f'],
  [{ '-A': 1, output_mode: 'files_with_matches' }, 'f', /applies only/],
  [{ pattern: 'two', context: 1, before_context: 0, after_context: 0 }, 'f-2-hit hits\nf:3:two\nf-4-HIT', /implies/],
  [{ pattern: 'two', context: 1, before_context: 0 }, 'f:3:two\nf-4-HIT', /implies/],
  [{ pattern: 'one', '-A': 3, head_limit: 3 }, 'f:1:one\nf-2-hit hits\nf-3-two', /cut to 2 lines to fit head_limit/],
  [{ output_mode: 'content', case_sensitive: false, '-x': true }, 'f:4:HIT'],
  [{ output_mode: 'content', pattern: ['one', 'two'] }, 'f:1:one\nf:3:two'],
  [{ output_mode: 'content', pattern: '["one", "two"]' }, 'f:1:one\nf:3:two', /is a list/],
  [{ '-v': true, '-c': true }, 'f:3', /Total/],
])

const code = { f: 'key = value\r\n\trun(a[0], b *T)\r\nrows []int C:\\hello\r\n' }

answers('grep', code, { output_mode: 'content', only_matching: true }, [
  [{ pattern: 'key = \\K\\w+' }, 'f:1:value', /dialect/],
  [{ pattern: 'absent|key\\h=\\h\\Kv' }, 'f:1:v', /dialect/],
  [{ pattern: '\\Qa[0]\\E,' }, 'f:2:a[0],', /dialect/],
  [{ pattern: '\\w+\\Z', max_count: 1 }, 'f:1:value', /dialect/],
  [{ pattern: '(?>ke)y++' }, 'f:1:key', /dialect/],
  [{ pattern: 'key.{,5}value' }, 'f:1:key = value', /\{0,5\}/],
  [{ pattern: '[[:<:]]a[[:>:]]' }, 'f:2:a', /dialect/],
  [{ pattern: 'y[:space:]=' }, 'f:1:y =', /dialect/],
  [{ pattern: 'run[^[]+' }, 'f:2:run(a', /dialect/],
  [{ pattern: '[]int|[]bool' }, 'f:3:[]int', /dialect/],
  [{ pattern: 'walk(|run(' }, 'f:2:run(', /unclosed group/],
  [{ pattern: 'run\\\\(' }, 'f:2:run(', /run as run\\\(/],
  [{ pattern: 'C:\\hello' }, 'f:3:C:\\hello', /literal text/],
  [{ pattern: '\\Gkey' }, 'No matches found.', /unrecognized escape/],
  [{ pattern: 'value\\r$' }, 'No matches found.', /CRLF[^]*value\$ finds: f/],
  [{ pattern: '/KEY/i' }, 'No matches found.', /finds: f/],
  [{ pattern: '"key"' }, 'No matches found.', /pattern key finds: f/],
  [{ pattern: 'run(a[0], b \\*T)' }, 'No matches found.', /finds: f/],
  [{ pattern: '^run' }, 'No matches found.', /finds: f/],
  [{ pattern: 'key  =' }, 'No matches found.', /finds: f/],
  [{ pattern: 'run(.*b *T)' }, 'No matches found.', /finds: f/],
  [{ pattern: 'T\\)\\b' }, 'No matches found.', /finds: f/],
  [{ pattern: 'run\\(', literal: true }, 'No matches found.', /literal=false finds: f/],
])

test('each probe gets its share of the near misses', async () => {
  const root = tree({ ...hits('dist/a b c d e f g h i j k l m'), '.gitignore': 'dist/\n' })
  assert.match(await ask(root, 'grep', { pattern: 'hit', glob: 'dist/**' }), /include_ignored=true finds: dist\/a/)
})

test('many matches in one line are counted and paged', async () => {
  const root = tree({ f: 'hit '.repeat(1000) })
  assert.match(await ask(root, 'grep', { pattern: 'hit', '-o': true }), /offset=250[^]*750 matches/)
})

test('a NUL never reaches the model', async () => {
  const root = tree({ f: 'hit\0\0x\n' })
  const input = { pattern: 'hit', output_mode: 'content', include_binary: true }
  assert.equal(await ask(root, 'grep', input), 'f:1:hit␀␀x')
})

test('binary files that hold the text are named, or else documents that may', async () => {
  const root = tree({ 'data.db': `${'\0'.repeat(99)}hit`, 'Spec.PDF': Buffer.alloc(99) })
  assert.match(await ask(root, 'grep', { pattern: 'hit' }), /include_binary=true finds: data\.db/)
  assert.match(await ask(root, 'grep', { pattern: 'other' }), /may hold the text: Spec\.PDF/)
})

test('"~" is the home directory', posix, () => {
  const root = tree(hits('src/a b'))
  const script = async ({ require, input }) =>
    require('globgrep/agent').agentTools(input).grep.execute({ pattern: 'hit', path: '~/root/src' })
  assert.match(inNewProcess(script, root, { env: { HOME: path.dirname(root) } }).content, /^src\/a\n\n/)
})

for (const name of ['grep', 'glob']) {
  test(`${name} says where the root is, and is not strict`, async () => {
    const root = tree()
    const tool = agentTools(root)[name]
    assert.ok(tool.description.includes(root))
    assert.ok((await tool.execute({ pattern: 'a', path: '..' })).content.includes(root))
    assert.equal(tool.strict, false)
  })
}

const answerOf = (files, input, options, tool = 'grep') => agentTools(tree(files), options)[tool].execute(input)
const bodyOf = async (...call) => (await answerOf(...call)).content.split('\n\n[')[0]

test('a valid regex past a limit is an error, and is not searched as text', async () => {
  const deep = (opener, depth) => `${opener.repeat(depth)}a${')'.repeat(depth)}`
  for (const pattern of ['[\\w+/]{50000,}', deep('(', 300), deep('(?=', 70), '\\pL'.repeat(20_000)]) {
    const { content, isError } = await answerOf(hits('a'), { pattern })
    assert.deepEqual([isError, content.startsWith('Invalid pattern')], [true, true], content)
  }
})

test('a glob with a leading slash stays at the top', async () => {
  const files = hits('a.tf tests/b.tf tests/c.md')
  assert.equal(await bodyOf(files, { pattern: 'hit', glob: '/*.tf' }), 'a.tf')
  assert.equal(await bodyOf(files, { pattern: 'hit', glob: '/*.md' }), 'No matches found.')
  assert.equal(await bodyOf(files, { pattern: 'hit', glob: '!/*.tf' }), 'tests/b.tf\ntests/c.md')
  assert.equal(await bodyOf(files, { pattern: '/*.tf' }, {}, 'glob'), 'a.tf')
})

test('a glob under a home directory outside the root is an error that quotes it', async () => {
  for (const [tool, input] of [
    ['grep', { pattern: 'hit', glob: '~/x/*.md' }],
    ['glob', { pattern: '~/x/*.md' }],
  ]) {
    const { content, isError } = await answerOf(hits('x/a.md'), input, {}, tool)
    assert.deepEqual([isError, content.includes('"~/x/*.md" is outside the root')], [true, true], content)
  }
})

test('a stray character in front of a path is dropped, unless it belongs there', async () => {
  const files = hits('src/a.ts @src/b.ts lib/c.ts')
  for (const given of ['@lib', ':lib/c.ts', '\u200Blib', '>./lib'])
    assert.equal(await bodyOf(files, { pattern: 'hit', path: given }), 'lib/c.ts')
  assert.equal(await bodyOf(files, { pattern: 'hit', glob: '@lib/*.ts' }), 'lib/c.ts')
  assert.equal(await bodyOf(files, { pattern: 'hit', path: '@src' }), '@src/b.ts')
})
