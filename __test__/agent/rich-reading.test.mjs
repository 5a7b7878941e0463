// What a rich answer spends its room on, and what it must not let a reader believe.

import assert from 'node:assert/strict'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { tree } from '../support/trees.mjs'

giveAdviceTime()

const ask = async (files, pattern, input) =>
  (await agentTools(tree(files), { answers: 'rich' }).grep.execute({ pattern, ...input })).content
const first = async (files, pattern) => (await ask(files, pattern)).split('\n')[0]
const lines = (...all) => `${all.flat(2).join('\n')}\n`
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const steps = (count) => times(count, (index) => `  schritt${index}(größe, gewicht, höhe)`)
const fn = (name, ...body) => [`function ${name}() {`, ...body.flat(), '}']

test('a match below a function that has ended can be told from one inside it', async () => {
  const content = await ask({ 'a.ts': lines(fn('outer', steps(300), '  save()'), 'save()') }, 'save')
  assert.match(content, /^1=function outer\(\) \{ \[to 303\]$[^]*^302: [^]*^304:save/m)
})

test('code thins out as matches grow, with no cliff', async () => {
  const withCode = async (count) => {
    const source = lines(times(count, (index) => fn(`f${index}`, steps(3), '  save()')))
    return (await ask({ 'a.ts': source }, 'save')).match(/schritt0/g).length
  }
  assert.deepEqual([await withCode(4), await withCode(5), await withCode(8)], [4, 5, 8])
  assert.ok((await withCode(40)) >= 8)
})

test('matches in tests and prose cost the source nothing', async () => {
  const files = {
    'z.ts': lines(fn('stop', steps(40), '  return bail')),
    'CHANGELOG.md': 'bail\n'.repeat(9),
    'a.test.ts': 'run(bail)\n'.repeat(9),
  }
  assert.match(await ask(files, 'bail'), /^z\.ts\n1=function stop.*\n2- {2}schritt0/)
})

test('a definition below many of its uses is still shown whole', async () => {
  const source = lines(
    times(30, (index) => fn(`f${index}`, '  save()')),
    fn('save', steps(80)),
  )
  assert.match(await ask({ 'a.ts': source }, 'save'), /schritt79/)
})

test('a test or a heading comes first only if the pattern names it', async () => {
  const files = {
    'a_test.go': lines('package a', 'func TestRetry(t *testing.T) {', '}'),
    'a.md': lines('# Retry', '', '## Retry policy', 'text'),
    'doc/tool.1': 'Retry\n',
    'completions/tool.zsh': 'Retry\n',
    'z.go': lines('package a', '// See TestRetry, and # Retry policy.'),
  }
  const patterns = ['Retry', 'TestRetry', 'Retry policy', '# Retry']
  assert.deepEqual(await Promise.all(patterns.map((pattern) => first(files, pattern))), [
    'z.go',
    'a_test.go',
    'a.md',
    'a.md',
  ])
})

test('among source, a file comes first by its name, and then by how dense its matches are', async () => {
  const files = { 'a.ts': lines('use(cart)', steps(900)), 'b.ts': 'use(cart)\n'.repeat(3), 'cart.ts': 'use(cart)\n' }
  assert.deepEqual((await ask(files, '\\bcart\\b')).match(/^\w+\.ts$/gm), ['cart.ts', 'b.ts', 'a.ts'])
})

test('every short call is shown to its end, however many there are', async () => {
  const caller = (index) => [
    `${index}.ts`,
    lines(fn('f', steps(40), '  shape({', `    code: ${index},`, '  })', steps(40))),
  ]
  const content = await ask(Object.fromEntries(times(40, caller)), 'shape')
  assert.equal(content.match(/: {2}shape\(\{\n\d+- {4}code: \d+,\n\d+- {2}\}\)/g).length, 40)
})

for (const [name, text] of Object.entries({
  'a.ts': "import {\n  shape as förm,\n} from './b'\n",
  'a.cjs': "const { shape: förm } = require('./b')\n",
  'a.py': 'def f():\n    from b import shape as förm\n',
  'a.rs': 'pub use b::{other, shape as förm};\n',
})) {
  test(`a note gives the other name of an import in ${name}`, async () => {
    assert.match(await ask({ [name]: text }, 'shape'), /^\[Uses under another name.*shape is förm in a\./m)
  })
}

test('a cast is no other name, nor is a name that the pattern finds', async () => {
  const source = lines(
    "import { shape as myshape } from './b'",
    fn('f', '  use(', '    shape as Form,', '  )'),
    'imports.push(shape as Form)',
  )
  assert.doesNotMatch(await ask({ 'a.ts': source }, 'shape'), /another name/)
})

test("a qualified name finds its own definition, and not another class's", async () => {
  const files = {
    'a.py': lines(
      'class Server:',
      '    def send(self):',
      '        pass',
      'class Client:',
      '    def send(self):',
      '        pass',
    ),
    'b.go': lines('package b', 'func (p *Pool) Grow() {', '}'),
    'c.py': '# See Client.send.\n',
  }
  assert.match(await ask(files, 'Client.send'), /^c\.py[^]*\[Client\.send is defined at: a\.py:5-6\]$/)
  assert.match(await ask(files, 'Pool::Grow'), /^No matches found[^]*defined at: b\.go:2-3\]/)
})

test('overloads count as one', async () => {
  const stubs = times(9, (index) => `function settle(x: Type${index}): void`)
  const python = times(9, (index) => ['@overload', `def settle(x: Type${index}): ...`])
  assert.match(await ask({ 'a.ts': lines(stubs, fn('settle', steps(120))) }, 'settle'), /schritt119/)
  assert.match(await ask({ 'a.py': lines(python, 'def settle(x):', steps(120)) }, 'settle'), /schritt119/)
})

test('a block that files share comes once, and each keeps its matching line', async () => {
  const copies = (count) =>
    Object.fromEntries(times(count, (index) => [`${index}.ts`, lines(fn('f', steps(9), `  save(${index})`))]))
  for (const [count, input] of [
    [3, {}],
    [10, { context: 9 }],
  ]) {
    const content = await ask(copies(count), 'save', input)
    assert.deepEqual([content.match(/schritt0/g).length, content.match(/^11: {2}save/gm).length], [1, count])
    assert.match(content, /^\[The other lines of \d+-12 are as in 0\.ts:\d+-12\]$/m)
  }
})

test('a hit in a test or in prose does not hide a near miss in the source', async () => {
  const files = { 'src/a.py': 'MAX_GRÖSSE = 1\n', 'README.md': 'Set max_grösse.\n', 'tests/b.py': 'MAX_GRÖSSE\n' }
  assert.match(await ask(files, 'max_grösse'), /\[No source matches as written\. ignore_case=true finds: src\/a\.py\]$/)
})

test('readable matches come first within a file', async () => {
  const image = `"${'QUJD'.repeat(200)}plot${'QUJD'.repeat(200)}",`
  const content = await ask(
    {
      'a.ipynb': lines(
        '"plot(a)",',
        times(60, () => image),
        '"plot(b)",',
      ),
    },
    'plot',
  )
  assert.match(content, /^1:"plot\(a\)"[^]*^62:"plot\(b\)"[^]*Showing 3 of 62/m)
})

test('a constant leaves the room to its uses', async () => {
  const source = lines('const LIMIT = 3', fn('run', steps(25), '  return LIMIT'))
  assert.match(await ask({ 'a.ts': source }, 'LIMIT'), /schritt0/)
})
