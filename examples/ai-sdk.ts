// The tools in the AI SDK. Swap the mock for your provider's model.

import { generateText, stepCountIs } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { agentTools } from 'globgrep/agent'

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
}

// The mock calls grep, and then repeats what the tool told it.
export const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const [reply] = prompt.flatMap((message) => (message.role === 'tool' ? message.content : []))
    const input = JSON.stringify({ pattern: '^const usage' })
    return {
      content: [
        reply?.type === 'tool-result' && reply.output.type === 'text'
          ? { type: 'text', text: reply.output.value }
          : { type: 'tool-call', toolCallId: '1', toolName: 'grep', input },
      ],
      finishReason: { unified: reply ? 'stop' : 'tool-calls', raw: undefined },
      usage,
      warnings: [],
    }
  },
})

const { text } = await generateText({
  model,
  tools: agentTools(import.meta.dirname, { answers: 'rich' }),
  stopWhen: stepCountIs(2),
  prompt: 'What usage does the mock report?',
})
console.log(text)
