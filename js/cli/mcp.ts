import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import { PassThrough, type Readable } from 'node:stream'
import { parseArgs } from 'node:util'
import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { agentTools, type AgentToolsOptions } from '../agent/index.js'
import { secretFiles, type WorkspaceOptions } from '../index.js'
import { parse, version } from './arguments.js'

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
  const [named, ...extra] = parsed.positionals
  const root = named ?? '.'
  if (extra.length > 0) throw new Error('mcp takes one ROOT at most')
  const tools = agentTools(root, {
    deny: [...secretFiles, ...deny],
    cache: cache as WorkspaceOptions['cache'],
    answers: answers as AgentToolsOptions['answers'],
    search,
    persist,
  })
  const real = realpathSync.native(resolve(root))
  const refusal =
    named === undefined && holdsHome(real)
      ? `globgrep was started in ${JSON.stringify(real)} with no ROOT, and searches so wide a directory only if it is named. ` +
        `Add the project's directory to the server's arguments in the client's configuration: globgrep mcp /path/to/project`
      : undefined
  const instructions =
    refusal ??
    `These tools search the directory ${JSON.stringify(real)}, which is their root. ` +
      'Paths are relative to it, and nothing outside it can be searched.'

  const makeServer = (): McpServer => {
    const server = new McpServer({ name: 'globgrep', version: version() }, { instructions })
    for (const { name, description, inputSchema, execute } of Object.values(tools)) {
      const annotations = { readOnlyHint: true, openWorldHint: false }
      server.registerTool(name, { description, inputSchema, annotations }, async (input, context) => {
        if (refusal) return { content: [{ type: 'text', text: refusal }], isError: true }
        const { content, ...flags } = await execute(input, { abortSignal: context.mcpReq.signal })
        return { content: [{ type: 'text', text: content }], ...flags }
      })
    }
    return server
  }
  serveStdio(makeServer, { transport: new StdioServerTransport(endlessInput()) })
  return 0
}

/** Clients start servers at home or at the top of a drive, whatever project is open. */
function holdsHome(directory: string): boolean {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir()
  const way = relative(directory, home)
  return dirname(directory) === directory || !(way.split(sep)[0] === '..' || isAbsolute(way))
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
