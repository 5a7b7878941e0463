import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { agentTools } from '../agent/index.js'
import { secretFiles, type WorkspaceOptions } from '../index.js'
import { parse, version } from './arguments.js'

/** The open standard input keeps the process alive after this returns. */
export function serve(args: string[]): number {
  const parsed = parse(args, { deny: { type: 'string', multiple: true }, cache: { type: 'string' } })
  if (!parsed) return 0
  const { deny = [], cache = 'watch' } = parsed.values
  const [root = '.', ...extra] = parsed.positionals
  if (extra.length > 0) throw new Error('mcp takes one ROOT at most')
  const tools = agentTools(root, { deny: [...secretFiles, ...deny], cache: cache as WorkspaceOptions['cache'] })

  serveStdio(() => {
    const server = new McpServer({ name: 'globgrep', version: version() })
    for (const { name, description, inputSchema, execute } of Object.values(tools)) {
      const annotations = { readOnlyHint: true, openWorldHint: false }
      server.registerTool(name, { description, inputSchema, annotations }, async (input, context) => {
        const { content, ...flags } = await execute(input, { abortSignal: context.mcpReq.signal })
        return { content: [{ type: 'text', text: content }], ...flags }
      })
    }
    return server
  })
  return 0
}
