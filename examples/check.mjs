// Runs each example on its real framework. `npm test` type-checks them first, which shows that none needs a cast.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import test from 'node:test'

const expected = {
  'ai-sdk.ts': 'ai-sdk.ts\n',
  'openai-agents.ts': 'openai-agents.ts\n',
  'tool-loop.ts': 'tool-loop.ts:1\n\n[Total: 1 match in 1 file.]\n',
}

for (const [example, output] of Object.entries(expected)) {
  test(example, () =>
    assert.equal(execFileSync(process.execPath, ['--import', 'tsx', example], { encoding: 'utf8' }), output),
  )
}
