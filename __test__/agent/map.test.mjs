// With rich answers, a glob that does not fit gives a map.

import assert from 'node:assert/strict'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { tree } from '../support/trees.mjs'

giveAdviceTime()

const many = (count, name) => Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), '']))
const glob = async (root, input, options) =>
  (await agentTools(root, { answers: 'rich', ...options }).glob.execute({ pattern: '**/*', ...input })).content
const project = {
  ...many(300, (index) => `a/${index}.ts`),
  ...many(137, (index) => `z/main/java/${index}.java`),
  'a/b/one.ts': '',
  'docs/x.md': '',
  'docs/y.md': '',
  'README.md': '',
}

test('a map has the shallow files, a count for each directory, and the total', async () => {
  const [body, notes] = (await glob(tree(project))).split('\n\n')
  assert.deepEqual(body.split('\n'), [
    'README.md',
    'a/ (301 files)',
    'a/b/one.ts',
    'docs/ (2 files)',
    'docs/x.md',
    'docs/y.md',
    'z/main/java/ (137 files)',
  ])
  assert.match(notes, /^\[A map of 441 files.*limit=250/)
})

test('a list that fits, a slice, an order and a plain answer stay lists', async () => {
  const root = tree(project)
  assert.equal(await glob(root, { pattern: '**/*.md' }), 'README.md\ndocs/x.md\ndocs/y.md')
  for (const input of [{ offset: 1 }, { limit: 250 }, { sort: 'modified' }]) {
    assert.match(await glob(root, input), /\[Showing files/)
  }
  assert.match(await glob(root, {}, { answers: 'plain' }), /\[Showing files/)
})

test('a wide tree keeps within the budgets, and says what is left out', async () => {
  const root = tree({ ...many(300, (index) => `file${index}`), ...many(600, (index) => `d${index >> 1}/${index}`) })
  for (const maxOutputChars of [1000, 16_000]) {
    const content = await glob(root, {}, { maxOutputChars })
    const lines = content.split('\n\n')[0].split('\n')
    const shown = (start) => lines.filter((line) => line.startsWith(start)).length
    assert.ok(content.length <= maxOutputChars && lines.length <= 250 && shown('file') > 0 && shown('d') > 0)
    assert.match(content, new RegExp(`${300 - shown('file')} files and ${300 - shown('d')} directories.*list.\\]$`))
  }
})

test('source is opened before tests', async () => {
  const files = {
    ...many(400, (index) => `tests/${index >> 2}/prüfe${index}.py`),
    ...many(60, (index) => `core/${index}.py`),
    ...many(150, (index) => `lib/${index >> 1}/${index}.py`),
  }
  const content = await glob(tree(files))
  assert.match(content, /^core\/59\.py$/m)
  assert.deepEqual(content.match(/^tests.*/gm), ['tests/ (400 files)'])
})
