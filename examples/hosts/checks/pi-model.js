// A pi extension with a scripted model, which makes the calls in $CALLS and then stops.

import { createAssistantMessageEventStream, fauxAssistantMessage, fauxToolCall } from '@earendil-works/pi-ai'

export default function scripted(pi) {
  const calls = JSON.parse(process.env.CALLS).map(([name, input], id) => fauxToolCall(name, input, { id: `${id}` }))
  const replies = [fauxAssistantMessage(calls, { stopReason: 'toolUse' }), fauxAssistantMessage('Done.')]
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
  pi.registerProvider('scripted', {
    api: 'scripted',
    baseUrl: 'unused',
    apiKey: 'unused',
    models: [{ id: 'model', name: 'Model', reasoning: false, input: ['text'], cost, contextWindow: 1e7, maxTokens: 1 }],
    streamSimple() {
      const stream = createAssistantMessageEventStream()
      const message = replies.shift()
      stream.push({ type: 'done', reason: message.stopReason, message })
      return stream
    },
  })
}
