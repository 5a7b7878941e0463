// An empty answer says what a small change to the call would find.

import assert from 'node:assert/strict'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { hits, tree } from '../support/trees.mjs'

giveAdviceTime()

/** Without the note on denied files, which every empty answer has. */
const ask = async (files, tool, input) =>
  (await agentTools(tree(files))[tool].execute(input)).content.replace(/\n\[Secret and denied .*/, '').trimEnd()
const many = (count, text) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`lib/${index}`, text]))
const split = { f: 'raise Error("The store is unavailable because no "\n  "secret key was set")' }

for (const [files, input, ...notes] of [
  [{ f: 'reserveTokens = 1' }, { pattern: 'reserve_tokens' }, 'Spelled "reserveTokens": f:1'],
  [{ f: 'reserve-tokens(1)' }, { pattern: 'reserveTokens(', literal: true }, 'Spelled "reserve-tokens(": f:1'],
  [{ f: 'SAMESITE' }, { pattern: '\\bSAME_SITE\\b' }, 'Spelled "SAMESITE": f:1'],
  [{ f: 'SAMESITE_NONE' }, { pattern: 'sameSiteNone' }, 'Spelled "SAMESITE_NONE": f:1'],
  [{ 'a.doc': 'text', logo: Buffer.alloc(99) }, { pattern: 'absent' }],
  [{ f: 'SAME_SITE' }, { pattern: 'samesite' }, 'Spelled "SAME_SITE": f:1'],
  [
    split,
    { pattern: 'The store is unavailable because no secret key was set' },
    'Only a part occurs, "The store is unavailable because no": f:1',
  ],
  [
    { f: '`Cannot open ${name} for writing here`' },
    { pattern: 'Cannot open a\\.txt for writing here' },
    'Only a part occurs, "for writing here": f:1',
  ],
  [
    { ...many(400, 'failed to allocate'), z: 'failed to allocate a ring %d' },
    { pattern: 'failed to allocate a ring 7' },
    'Only a part occurs, "failed to allocate a ring": z:1',
  ],
  [{ f: 'it is a' }, { pattern: 'it is a message from elsewhere' }],
  [{ f: 'open(\n  flags)' }, { pattern: 'open.*flags' }, 'On different lines, multiline=true finds: f'],
  [{ f: `open${'\n'.repeat(50)}flags` }, { pattern: 'open.*flags' }, 'On different lines, multiline=true finds: f'],
  [
    { f: 'cafe\u0301' },
    { pattern: 'caf\u00e9' },
    'The text has decomposed characters. The pattern cafe\\x{301} finds: f',
  ],
  [{ f: 'caf\u00e9' }, { pattern: 'cafe\u0301' }, 'The text has composed characters. The pattern caf\\x{e9} finds: f'],
  [
    { f: '\ud55c' },
    { pattern: '\u1112\u1161\u11ab' },
    'The text has composed characters. The pattern \\x{d55c} finds: f',
  ],
  [
    { 'a/x.go': '', 'b/a.go': 'Save()', 'b/z.go': '\nfunc Save() {' },
    { pattern: 'Save', path: 'a' },
    'Save is defined at: b/z.go:2',
  ],
  [
    { 'a/x.c': '', 'b.h': 'int save(void);', 'b.c': 'int save(void)\n{' },
    { pattern: 'save\\(', path: 'a' },
    'save is defined at: b.c:1',
  ],
  [{ f: 'func (s *Store) Save() {' }, { pattern: 'func Save' }, 'Save is defined at: f:1'],
  [{ 'a/x': '', 'b/y': 'some text' }, { pattern: 'some text', path: 'a' }, 'Outside path: b/y'],
  [
    { x: '', ...many(9, 'json.Parse') },
    { pattern: 'json\\.', path: 'x' },
  ],
  [
    { 'out/f': 'HIT', '.gitignore': 'out' },
    { pattern: 'hit' },
    'include_ignored=true with ignore_case=true finds: out/f',
  ],
  [{ f: 'NotEmpty' }, { pattern: '(assert|require)\\.(Equal|NotEmpty|Len)' }],
  [
    { '.env': 'reserveTokens', 'a/x': '' },
    { pattern: 'reserveTokens', path: 'a' },
  ],
]) {
  test(`grep ${JSON.stringify(input)}`, async () => {
    const [body, , , ...others] = (await ask(files, 'grep', input)).split('\n')
    assert.deepEqual([body, ...others], ['No matches found.', ...notes.map((note) => `[${note}]`)])
  })
}

const project = hits('src/session-manager.ts src/io/stream/JsonReader.java a/index.ts b/index.ts ci/build.yml')

for (const pattern of [
  '**/*SessionManager*',
  '**/session_manager.ts',
  '**/sesion-manager.ts',
  'lib/session-manager.{js,jsx}',
]) {
  test(`glob ${pattern}`, async () =>
    assert.equal(await ask(project, 'glob', { pattern }), 'No files found.\n\n[Similar names: src/session-manager.ts]'))
}

test('a glob with only an ending gets related endings, and no similar names', async () => {
  assert.match(await ask(project, 'glob', { pattern: '**/*.yaml' }), /another ending: ci\/build\.yml/)
  assert.equal(await ask(project, 'glob', { pattern: '**/*.json' }), 'No files found.')
})

for (const [path, expected] of [
  ['stream/JsonReader.java:12', /^src\/io\/stream\/JsonReader\.java\n\n\[path does not exist as written/],
  ['index.ts', /^path: [^]*Paths that end so: a\/index\.ts, b\/index\.ts/],
  ['lib/SessionManager.js', /^path: [^]*Similar names: src\/session-manager\.ts/],
]) {
  test(`the path ${path}`, async () => assert.match(await ask(project, 'grep', { pattern: 'hit', path }), expected))
}
