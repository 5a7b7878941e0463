// `Workspace.outline`.

import assert from 'node:assert/strict'
import test from 'node:test'
import { open } from '../support/trees.mjs'

const source = 'class Größe {\n  fun total() {\n  }\n}\n'
const expected = {
  definitions: [
    { name: 'Größe', kind: 'type', line: 1, endLine: 4, depth: 0 },
    { name: 'total', kind: 'function', line: 2, endLine: 3, depth: 1 },
  ],
  complete: true,
}

for (const [way, contents] of Object.entries({
  clean: source,
  'with CRLF': source.replaceAll('\n', '\r\n'),
  'with a byte order mark': `\uFEFF${source}`,
  'as UTF-16': Buffer.from(`\uFEFF${source}`, 'utf16le'),
  'without a final newline': source.trimEnd(),
})) {
  test(`a file saved ${way}`, async () => assert.deepEqual(await open({ 'a.kt': contents }).outline('a.kt'), expected))
}

test('a path is checked as in a search, and must be a file', async () => {
  const workspace = open({ 'd/a.kt': source, 'key.kt': source }, { deny: ['key.kt'] })
  const codes = {
    'key.kt': 'DENIED',
    '../a.kt': 'OUTSIDE_ROOT',
    'b.kt': 'NOT_FOUND',
    d: 'INVALID_ARGUMENT',
    '.': 'INVALID_ARGUMENT',
  }
  for (const [path, code] of Object.entries(codes)) await assert.rejects(workspace.outline(path), { code }, path)
  await assert.rejects(workspace.outline('d/a.kt', { limit: 1 }), { code: 'INVALID_ARGUMENT' })
})

test('an empty or binary file has no definitions', async () => {
  const workspace = open({ 'a.kt': '', 'b.kt': Buffer.concat([Buffer.from(source), Buffer.alloc(99)]) })
  for (const path of ['a.kt', 'b.kt'])
    assert.deepEqual(await workspace.outline(path), { definitions: [], complete: true })
})

test('a file that is too large, or a call out of time, is not complete', async () => {
  const workspace = open({ 'a.kt': source + `// ${'é'.repeat(500)}\n`.repeat(10_000), 'b.kt': source })
  assert.deepEqual(await workspace.outline('a.kt'), { ...expected, complete: false })
  assert.deepEqual(await workspace.outline('b.kt', { timeoutMs: 0 }), { definitions: [], complete: false })
})
