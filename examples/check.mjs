// Runs each example on its real framework. `npm test` type-checks them first, which shows that none needs a cast.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import test from 'node:test'
import { tsImport } from 'tsx/esm/api'

const expected = {
  // A rich answer: the path once, and the whole definition.
  'ai-sdk.ts': /^ai-sdk\.ts\n(.*\n)*\d+:const usage = \{\n\d+- +inputTokens.*\n\d+- +outputTokens.*\n\d+-\}\n/,
  'openai-agents.ts': /^openai-agents\.ts\n$/,
  'tool-loop.ts': /^tool-loop\.ts:1\n\n\[Total: 1 match in 1 file\.\]\n$/,
}

for (const [example, output] of Object.entries(expected)) {
  test(example, () =>
    assert.match(execFileSync(process.execPath, ['--import', 'tsx', example], { encoding: 'utf8' }), output),
  )
}

// A provider's strict mode would make the model fill in every optional parameter.
test('the AI SDK does not send the schemas as strict', async (t) => {
  t.mock.method(console, 'log', () => {})
  const { model } = await tsImport('./ai-sdk.ts', import.meta.url)
  const sent = model.doGenerateCalls[0].tools.map(({ name, strict, inputSchema }) => [
    name,
    strict,
    inputSchema.required,
  ])
  assert.deepEqual(sent, [
    ['grep', false, ['pattern']],
    ['glob', false, ['pattern']],
  ])
})
