// The search tool, and what grep gains from it.

import assert from 'node:assert/strict'
import test from 'node:test'
import { agentTools } from 'globgrep/agent'
import { giveAdviceTime } from '../support/clock.mjs'
import { tree } from '../support/trees.mjs'

giveAdviceTime()

const files = {
  'till.ts': '// Gives the Größe back.\nfunction refundOrder() {\n  undo()\n}\n',
  ...Object.fromEntries([...'abcd'].map((name) => [`${name}.ts`, `function ${name}() {\n  order()\n}\n`])),
}
const ask = async (input, options) => agentTools(tree(files), { search: true, ...options }).search.execute(input)

test('the tool is there only if it is asked for, and needs a query', async () => {
  assert.deepEqual(Object.keys(agentTools(tree(files))), ['grep', 'glob'])
  assert.deepEqual(agentTools(tree(files), { search: true }).search.inputSchema.required, ['query'])
  assert.deepEqual(await ask({ query: '?' }), { content: 'query: The question has no words', isError: true })
})

test('the first passages have their code, and the rest their first lines', async () => {
  const blocks = (await ask({ query: 'refunding an order', limit: 4 })).content.split('\n\n')
  assert.equal(blocks[0], 'till.ts\n1-// Gives the Größe back.\n2-function refundOrder() {\n3-  undo()\n4-}')
  assert.deepEqual(blocks.slice(3), [
    'c.ts\n1=function c() { [to 3]',
    '[For weaker matches, repeat the call with offset=4.]',
  ])
})

test('a poor match is said to be one, with the words that occur nowhere', async () => {
  assert.match(
    (await ask({ query: 'zebra quokka order' })).content,
    /\[These are weak matches.*\n\[In no file: zebra, quokka\]$/,
  )
  assert.match((await ask({ query: 'zebra' })).content, /^No file has any of these words/)
})

test('words that grep finds nowhere in a row name the best passage', async () => {
  const { content } = await agentTools(tree(files)).grep.execute({ pattern: 'undo refunds' })
  assert.match(content, /^No matches found[^]*best passages with them: till\.ts:1 \(refundOrder\)\]$/)
})
