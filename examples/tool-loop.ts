// The tools with no framework. Swap `model` for a call to your provider.

import { agentTools } from 'globgrep/agent'

type Turn = { tool: string; input: unknown } | { answer: string }

const tools = Object.values(agentTools(import.meta.dirname, { answers: 'rich' }))
const definitions = tools.map(({ name, description, inputSchema }) => ({
  name,
  description,
  input_schema: inputSchema,
}))

function model(_tools: typeof definitions, results: string[]): Turn {
  return results[0] ? { answer: results[0] } : { tool: 'grep', input: { pattern: '^type Turn', output_mode: 'count' } }
}

const results: string[] = []
for (;;) {
  const turn = model(definitions, results)
  if ('answer' in turn) {
    console.log(turn.answer)
    break
  }
  const output = await tools.find(({ name }) => name === turn.tool)?.execute(turn.input)
  results.push(output?.content ?? `There is no tool "${turn.tool}".`)
}
