// Ranked search.

import assert from 'node:assert/strict'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { inNewProcess, open, settle, tree } from '../support/trees.mjs'

const refund = '// Gives the money back.\nfun refundOrder(größe: Int) {\n  ledger.undo(größe)\n}'
const files = {
  'src/till.kt': `fun open() {\n  drawer()\n}\n\n${refund}\n`,
  'src/cart.kt': 'fun addToOrder() {\n  items.add()\n}\n',
  'test/till_test.kt': 'fun checksRefunds() {\n  refundOrder(1)\n}\n',
  'docs/money.md': '# Money\n\n## Refunds\n\nAn order can be refunded for a week.\n',
  'src/steuer.py': '# 计算含税总价\ndef total():\n    return "Повторная отправка"\n',
}
const first = async (question, options) => (await open(files).search(question, options)).results[0]

test('a question gives the function with its comment, its lines and its text', async () => {
  const { results, text } = await open(files).search('Where are orders refunded?')
  const { score, ...passage } = results[0]
  assert.deepEqual(passage, { path: 'src/till.kt', line: 5, endLine: 8, name: 'refundOrder', text: refund })
  assert.ok(score > results[1].score)
  assert.match(text, /^src\/till\.kt:5-8 refundOrder\n/)
})

for (const [question, path] of [
  ['tests of refunds', 'test/till_test.kt'],
  ['docs on refunds', 'docs/money.md'],
  ['refundOrder', 'src/till.kt'],
  ['GRÖßE', 'src/till.kt'],
  ['哪里计算总价', 'src/steuer.py'],
  ['повторную отправку', 'src/steuer.py'],
  ['items.add( [ *? \\', 'src/cart.kt'],
]) {
  test(`${question} finds ${path}`, async () => assert.equal((await first(question)).path, path))
}

test('a question needs words, and has a limit', async () => {
  for (const question of ['', ' ?! ', 'a '.repeat(2 ** 19 + 1)])
    await assert.rejects(open(files).search(question), { code: 'INVALID_ARGUMENT', argument: 'question' })
})

test('no results are complete only if every file was searched', async () => {
  const [none, late] = [await open(files).search('zebra'), await open(files).search('refund', { timeoutMs: 0 })]
  assert.deepEqual([none.results, none.complete, late.complete, late.timedOut], [[], true, false, true])
})

test('globs keep their letter case, and a denied file changes no score', async () => {
  assert.equal(await first('refund', { include: '*.KT' }), undefined)
  const guarded = open({ ...files, 'refund.key': 'refund order\n' }, { deny: ['*.key'] })
  assert.deepEqual(await guarded.search('refund order'), await open(files).search('refund order'))
})

test('the way in which a file was saved changes no result', async () => {
  const saved = (change) => open({ ...files, 'src/till.kt': change(files['src/till.kt']) }).search('refund größe')
  for (const change of [
    (text) => text.replaceAll('\n', '\r\n'),
    (text) => `\uFEFF${text}`,
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    (text) => text.trimEnd(),
  ]) {
    assert.deepEqual(await saved(change), await saved((text) => text))
  }
})

test('a long definition gives the part that matches', async () => {
  const { results } = await open({ 'a.py': `def run():\n${'    step()\n'.repeat(300)}    refund()\n` }).search('refund')
  assert.deepEqual([results[0].name, results[0].endLine, results[0].line > 240], ['run', 302, true])
})

test('pages, cache modes and thread counts all give the same results', async () => {
  const sources = Array.from({ length: 80 }, (_, index) => [
    `d${index % 7}/f${index}.ts`,
    `function a() {\n${'  refund()\n'.repeat(index % 9)}}\nfunction b() {\n${'  orders(größe)\n'.repeat(index % 4)}}\n`,
  ])
  const [root, question] = [tree(Object.fromEntries(sources)), 'refund orders größe']
  await settle()
  const { results } = await new Workspace(root, { cache: 'off' }).search(question, { limit: Infinity })
  assert.ok(new Set(results.map(({ path }) => path)).size > 70)
  for (const cache of ['stat', 'watch']) {
    const [workspace, paged] = [new Workspace(root, { cache }), []]
    await workspace.warm()
    for (let offset = 0; offset !== undefined;) {
      const page = await workspace.search(question, { offset, limit: 17 })
      paged.push(...page.results)
      offset = page.nextOffset
    }
    assert.deepEqual(paged, results)
  }
  const alone = async (given) =>
    (await new given.Workspace(given.input[0]).search(given.input[1], { limit: Infinity })).results
  assert.deepEqual(inNewProcess(alone, [root, question], { env: { GLOBGREP_THREADS: '1' } }), results)
})
