// The tools in OpenAI Agents. Swap the scripted model for a real one.

import { Agent, Runner, tool } from '@openai/agents-core'
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents-core/testing'
import { agentTools } from 'globgrep/agent'

const tools = Object.values(agentTools(import.meta.dirname, { answers: 'rich' })).map(
  ({ name, description, inputSchema, execute }) =>
    tool({
      name,
      description,
      parameters: inputSchema,
      execute: async (input, _context, details) => (await execute(input, { abortSignal: details?.signal })).content,
    }),
)

// In strict mode a model sends null for what it leaves out.
const model = new ScriptedModel([
  [functionCall('glob', { pattern: '**/openai-*.ts', path: null, limit: null }, { callId: '1' })],
  [assistantMessage('Found it.')],
])

const agent = new Agent({ name: 'Searcher', model, tools })
const result = await new Runner({ tracingDisabled: true }).run(agent, 'Where is this example?')
for (const item of result.newItems) if (item.type === 'tool_call_output_item') console.log(item.output)
