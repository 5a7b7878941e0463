import assert from 'node:assert/strict'
import test from 'node:test'
import fc from 'fast-check'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { joined, oneOf, runs, trees } from '../support/generate.mjs'
import { assertFails, hits, open, posix, tree } from '../support/trees.mjs'

let clock = giveAdviceTime()

const DENIED = '[Secret and denied files are never searched.]'
const call = (name) => async (entries, input, options) =>
  (await agentTools(tree(entries), options)[name].execute(input)).content
const [grep, glob] = ['grep', 'glob'].map(call)
const bodyOf = (content) => content.split('\n\n[')[0]

for (const tool of ['grep', 'glob']) {
  test(`the schema of ${tool} is flat`, () => {
    const { inputSchema } = agentTools(tree())[tool]
    assert.deepEqual(Object.keys(inputSchema), ['type', 'properties', 'required'])
    for (const [name, { type }] of Object.entries(inputSchema.properties))
      assert.match(`${name} ${type}`, /^[a-z_]+ (string|integer|boolean)$/)
  })

  test(`frameworks get copies of the schema of ${tool}`, () => {
    const { inputSchema } = agentTools(tree())[tool]
    inputSchema['~standard'].jsonSchema.input({}).properties.pattern.type = 'changed'
    assert.equal(inputSchema['~standard'].jsonSchema.input({}).properties.pattern.type, 'string')
  })
}

test('maxOutputChars under 1000 is refused', () => {
  assertFails(() => agentTools(tree(), { maxOutputChars: 999 }), 'INVALID_ARGUMENT')
})

test('a workspace keeps its own options, so deny beside it is refused', () => {
  assertFails(() => agentTools(open({}), { deny: [] }), 'INVALID_ARGUMENT')
})

test('a given workspace gets no default deny', async () => {
  assert.deepEqual(await agentTools(open(hits('.env'))).grep.execute({ pattern: 'hit' }), { content: '.env' })
})

const code = { 'a.ts': 'one\nid(1) id(22)\ntwo\n', 'My Docs/b.md': 'id(3)\n', 'lib/c.js': 'ID(4)\n' }

for (const [input, expected] of [
  [{ pattern: 'id', outputMode: 'content', '-C': '1', '-A': 0, n: 'False', type: 'ts' }, 'a.ts-one\na.ts:id(1) id(22)'],
  [{ pattern: '\\d+', output_mode: 'content', '-o': true, path: ['a.ts'] }, 'a.ts:2:1\na.ts:2:22'],
  [
    { pattern: 'one.*two', output_mode: 'content', multiline: true, head_limit: 0 },
    'a.ts:1:one\na.ts:2:id(1) id(22)\na.ts:3:two',
  ],
  [{ pattern: 'id(', literal: true, i: true, include: '*.{js,md}, *.py' }, 'My Docs/b.md\nlib/c.js'],
  [{ pattern: 'id', glob: 'My Docs/*.md' }, 'My Docs/b.md'],
  [{ pattern: 'id', path: 'My Docs' }, 'My Docs/b.md'],
  [{ pattern: 'id', path: 'a.ts lib' }, 'a.ts\n\n[path does not exist as written, so it was read as ["a.ts","lib"].]'],
  [{ pattern: 'one', colour: 1 }, 'a.ts\n\n[Ignored unknown parameter "colour".]'],
  [
    { pattern: '\\d', output_mode: 'count', offset: 1, limit: 1 },
    'a.ts:1\n\n[Total: 3 matches in 3 files.]\n[Showing files 2-2. For more, repeat the call with offset=2.]',
  ],
  [
    { pattern: 'id(3\\|two' },
    "My Docs/b.md\na.ts\n\n[The pattern is not a valid regex, so it was read in grep's basic syntax, with \\| as alternation.]",
  ],
  [
    { pattern: 'id', offset: 2 },
    'offset=2 is past the end: the result has 2 matches in 2 files. Use a smaller offset.',
  ],
  [{ pattern: 'absent' }, `No matches found.\n\n[Searched 3 files.]\n${DENIED}`],
  [{ pattern: 'id(3)' }, `No matches found.\n\n[Searched 3 files.]\n${DENIED}\n[literal=true finds: My Docs/b.md]`],
  [
    { pattern: 'two', type: 'py' },
    `No matches found.\n\n[The type filter selected no files.]\n${DENIED}\n[Leaving out type finds: a.ts]`,
  ],
]) {
  test(`grep ${JSON.stringify(input)}`, async () => assert.equal(await grep(code, input), expected))
}

for (const [input, expected] of [
  [
    { pattern: '**', head_limit: 1, offset: 1 },
    'a.ts\n\n[Showing files 2-2. For more, repeat the call with offset=2.]',
  ],
  [{ pattern: '*.*s' }, 'a.ts\n\n[Only one level was listed. The pattern **/*.*s also finds: lib/c.js]'],
  [
    { pattern: '*' },
    'a.ts\n\n[Only one level was listed. The pattern **/* also finds: My Docs/b.md, lib/c.js]\n[Directories here: My Docs/, lib/]',
  ],
  [{ pattern: 'lib' }, `No files found.\n\n${DENIED}\n[These are directories; add /** to list their files: lib/]`],
  [{ pattern: 'lbi/*.js' }, `No files found.\n\n${DENIED}\n[The pattern lib/*.js finds: lib/c.js]`],
  [{ pattern: 'B.md' }, `No files found.\n\n${DENIED}\n[At another depth and in another letter case: My Docs/b.md]`],
  [{ pattern: '**', offset: 7 }, 'offset=7 is past the end: the result has 3 files. Use a smaller offset.'],
]) {
  test(`glob ${JSON.stringify(input)}`, async () => assert.equal(await glob(code, input), expected))
}

for (const [name, value] of Object.entries({
  pattern: ' ',
  path: 'gone',
  glob: '{a',
  type: '*',
  output_mode: 'all',
  literal: 'maybe',
  context: 1.5,
  offset: {},
})) {
  test(`a senseless ${name} is an error that names it`, async () => {
    const { grep: tool } = agentTools(tree(code))
    const output = await tool.execute({ pattern: 'id', [name]: value })
    assert.match(output.content, new RegExp(`^${name}\\b`))
    assert.equal(tool.toModelOutput({ output }).type, 'error-text')
  })
}

test('without assistance, an invalid pattern is an error', async () => {
  assert.match(await grep(code, { pattern: 'id(' }, { assist: false }), /^Invalid pattern/)
})

test('a grep that times out never reads as an empty answer', async () => {
  assert.match(await grep(code, { pattern: 'id' }, { timeoutMs: 0 }), /^The search is incomplete[^]*timed out/)
})

test('a glob that times out never reads as an empty answer', async () => {
  assert.match(await glob(code, { pattern: '*' }, { timeoutMs: 0 }), /^The search is incomplete/)
})

test('a skip never reads as an empty answer', async () => {
  const content = await grep({ binary: Buffer.alloc(99) }, { pattern: 'id', path: 'binary' })
  assert.match(content, /^The search is incomplete[^]*"binary" \(binary\)/)
})

test('assistance stops at its time limit, and says so', async (t) => {
  clock.mock.restore()
  t.after(() => (clock = giveAdviceTime()))
  const slow = { 'out/slow': `${'x'.repeat(15)}!y\n`.repeat(100_000), '.gitignore': 'out' }
  assert.match(
    await grep(slow, { pattern: '^(x+)+\\1y' }),
    /^No matches found[^]*Stopped looking for near misses after 500 ms/,
  )
  const { content } = await agentTools(tree(slow), { timeoutMs: 300 }).grep.execute({ pattern: '^(x+)+\\1y' })
  assert.match(content, /Stopped looking for near misses at the time limit/)
})

for (const [tool, input] of [
  ['grep', { pattern: 'token' }],
  ['grep', { pattern: 'TOKEN', glob: '*.ts' }],
  ['grep', { pattern: 'x', path: '.evn' }],
  ['glob', { pattern: '*.pem' }],
  ['glob', { pattern: '.ENV' }],
  ['glob', { pattern: 'opz/*' }],
]) {
  test(`a denied file is in no answer, note or suggestion for ${tool} ${JSON.stringify(input)}`, async () => {
    const files = { '.env': 'TOKEN\n', 'ops/site.pem': 'TOKEN\n', 'ops/a': 'x\n' }
    assert.doesNotMatch(await call(tool)(files, input), /\.env|site/)
  })
}

test('an entry that is too large loses its context, then is clipped around its match', async () => {
  const wide = `${'x'.repeat(499)}\n`
  const content = await grep(
    { f: `${wide.repeat(3)}${'y'.repeat(900)}hit\n${wide}` },
    { pattern: 'hit', output_mode: 'content', context: 3 },
    { maxOutputChars: 1000 },
  )
  assert.match(content, /^f:4:…y+hit\n\n\[This entry was too large/)
})

test('a file name cannot forge a note', posix, async () => {
  assert.equal(await grep({ 'a\n\n[offset=9]': 'hit' }, { pattern: 'hit' }), 'a\\n\\n[offset=9]')
})

test('execute rejects only when aborted', async () => {
  await assert.rejects(
    agentTools(tree()).glob.execute({ pattern: '*' }, { abortSignal: AbortSignal.abort('stop') }),
    (reason) => reason === 'stop',
  )
})

test('any JSON input resolves within the cap', async () => {
  const names = Array.from({ length: 30 }, (_, index) => [
    `${'long😀'.repeat(25)}/${'name'.repeat(50)}${index}`,
    `${'hit 😀'.repeat(200)}\n`.repeat(4),
  ])
  const tools = agentTools(tree(Object.fromEntries(names)), { maxOutputChars: 1000 })
  const keys = oneOf([...Object.keys(tools.grep.inputSchema.properties), 'sort', '-A', '__proto__', 'x'.repeat(3000)])
  const values = fc.oneof(
    fc.jsonValue(),
    fc.nat(5),
    fc.boolean(),
    oneOf(['content', 'count', '*', '(', '\uD83D', 'y'.repeat(3000)]),
  )
  const plausible = fc.tuple(
    oneOf('hit HIT ** name* [ \\n .'),
    oneOf('content count files_with_matches'),
    fc.dictionary(keys, values, { maxKeys: 2 }),
  )
  const inputs = fc.oneof(fc.jsonValue(), {
    weight: 4,
    arbitrary: plausible.map(([pattern, mode, rest]) => ({ pattern, output_mode: mode, ...rest })),
  })
  const property = fc.asyncProperty(oneOf('grep glob'), inputs, async (name, input) => {
    const { content } = await tools[name].execute(input)
    assert.ok(content.length > 0 && content.length <= 1000 && content.isWellFormed(), content)
    assert.doesNotMatch(content, /Internal error|Cannot read|is not a function/)
  })
  await fc.assert(property, runs(600))
})

test("following the notes' offsets yields every match once", async () => {
  const contents = joined(oneOf(['hit', 'other', 'other', `${'x'.repeat(300)}hit`]), 25, '\n')
  const input = fc.record({
    output_mode: oneOf('content count files_with_matches'),
    context: fc.nat(3),
    head_limit: fc.nat(9),
    limit: fc.nat(5),
  })
  const property = fc.asyncProperty(trees('a b', 'x y z', contents), input, async (files, given) => {
    const workspace = open(files)
    const { grep: tool } = agentTools(workspace, { maxOutputChars: 1200 })
    const entry = { content: /^[a-z/]+:\d+(?=:)/gm, count: /^[a-z/]+:\d+$/gm, files_with_matches: /^[a-z/]+$/gm }[
      given.output_mode
    ]
    const seen = []
    for (let offset = '0'; offset;) {
      const { content } = await tool.execute({ pattern: 'hit', ...given, offset })
      assert.ok(content.length <= 1200 && bodyOf(content).split('\n').length <= (given.head_limit || Infinity))
      seen.push(...(bodyOf(content).match(entry) ?? []))
      offset = /offset=(\d+)/.exec(content)?.[1]
    }
    const method = { content: 'grepSync', count: 'grepCountsSync', files_with_matches: 'grepFilesSync' }[
      given.output_mode
    ]
    assert.deepEqual(seen, workspace[method]('hit').text.match(entry) ?? [])
  })
  await fc.assert(property, runs(60))
})
