// The MCP server: the agent tools over standard input and output.

import { PassThrough, type Readable } from 'node:stream'
import { parseArgs } from 'node:util'
import { type McpRequestContext, McpServer } from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import type { AgentTools, AgentToolsOptions } from '../agent/index.js'
import { secretFiles, type WorkspaceOptions } from '../index.js'
import { parse, version } from './arguments.js'
import { type Served, servedAt, servedForClient, servedHere, type ToolOptions, withHome } from './mcp-roots.js'

const ROOTS_TIMEOUT_MS = 5000

const ownFlags = {
  deny: { type: 'string', multiple: true },
  cache: { type: 'string' },
  answers: { type: 'string' },
  search: { type: 'boolean' },
} as const

/** The open standard input keeps the process alive after this returns. */
export function serve(args: string[]): number {
  const { persist, others } = takePersist(args)
  const parsed = parse(others, ownFlags)
  if (!parsed) return 0
  const { deny = [], cache, answers, search } = parsed.values
  const options = {
    deny: [...secretFiles, ...deny],
    cache: cache as WorkspaceOptions['cache'],
    answers: answers as AgentToolsOptions['answers'],
    search,
    persist: typeof persist === 'string' ? withHome(persist) : persist,
  }
  const named = parsed.positionals.map(withHome)
  const initial = named.length > 0 ? servedAt(named, options) : servedHere(options)
  const makeServer = ({ era }: McpRequestContext): McpServer =>
    // Roots are deprecated in the modern protocol, where a server cannot ask for them between calls.
    serverOf(initial, named.length === 0 && era === 'legacy' ? options : undefined)
  serveStdio(makeServer, { transport: new StdioServerTransport(endlessInput()) })
  return 0
}

/** With `options`, it takes the client's roots in place of `initial`, if there are any. */
function serverOf(initial: Served, options: ToolOptions | undefined): McpServer {
  const instructions = `${options ? "These tools search the client's roots, if it has any. Otherwise: " : ''}${initial.instructions}`
  const server = new McpServer({ name: 'globgrep', version: version() }, { instructions })
  let current = Promise.resolve(initial)

  const registered = Object.values(initial.tools).map(({ name, description, inputSchema }) => {
    const annotations = { readOnlyHint: true, openWorldHint: false }
    const tool = server.registerTool(name, { description, inputSchema, annotations }, async (input, context) => {
      const { tools, refusal } = await current
      if (refusal) return { content: [{ type: 'text', text: refusal }], isError: true }
      const { content, ...flags } = await tools[name as keyof AgentTools]!.execute(input, {
        abortSignal: context.mcpReq.signal,
      })
      return { content: [{ type: 'text', text: content }], ...flags }
    })
    return { name: name as keyof AgentTools, tool }
  })

  /** The descriptions say where the root is. */
  const describe = ({ tools }: Served): void => {
    for (const { name, tool } of registered) {
      if (tool.description !== tools[name]!.description) tool.update({ description: tools[name]!.description })
    }
  }
  const followRoots = (): void => {
    if (!options || !server.server.getClientCapabilities()?.roots) return
    const listed = server.server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })
    // A client that cannot list its roots counts as one without any.
    const next = listed.then(
      ({ roots }) => servedForClient(roots, initial, options),
      () => initial,
    )
    current = next
    void next.then((served) => current === next && describe(served))
  }
  server.server.oninitialized = followRoots
  server.server.setNotificationHandler('notifications/roots/list_changed', followRoots)
  return server
}

/** `--persist` may stand alone, so the word after it is its directory only if another word is there to be ROOT. */
function takePersist(args: string[]): { persist: WorkspaceOptions['persist']; others: string[] } {
  const { tokens } = parseArgs({ args, options: ownFlags, strict: false, tokens: true })
  const words = tokens.filter((token) => token.kind === 'positional')
  const taken = new Set<number>()
  let persist: WorkspaceOptions['persist']
  for (const token of tokens) {
    if (token.kind !== 'option' || token.name !== 'persist') continue
    const mayTakeWord = token.value === undefined && words.length > 1
    const word = mayTakeWord ? words.find(({ index }) => index === token.index + 1) : undefined
    persist = token.value ?? word?.value ?? true
    taken.add(token.index).add((word ?? token).index)
  }
  return { persist, others: args.filter((_, index) => !taken.has(index)) }
}

/**
 * The SDK drops the requests in flight when its input ends, so it gets one that never does. Once standard input has
 * closed, only those requests keep the process alive.
 */
function endlessInput(): Readable {
  const input = new PassThrough()
  process.stdin.pipe(input, { end: false })
  // The last request may lack its newline.
  process.stdin.on('end', () => input.write('\n'))
  process.stdin.on('error', (error) => input.destroy(error))
  // The SDK pauses its input when it gives up on the connection.
  input.on('pause', () => process.stdin.destroy())
  return input
}
