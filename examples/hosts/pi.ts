// A pi extension that replaces `grep` and `find`. Try it with `pi -e ./pi.ts`.
// It registers whole tools, because pi spawns ripgrep whatever `GrepOperations` it is given.

import type { AgentToolResult, ExtensionAPI } from '@earendil-works/pi-coding-agent'
import { type AgentTool, type AgentTools, agentTools } from 'globgrep/agent'

type Input = Record<string, unknown>

const PATHS = 'Paths are relative to the working directory.'

export default function globgrep(pi: ExtensionAPI): void {
  // The directory of a resumed session may not be that of the process.
  const opened = new Map<string, AgentTools>()
  function toolsIn(cwd: string): AgentTools {
    const tools = opened.get(cwd) ?? agentTools(cwd, { answers: 'rich' })
    opened.set(cwd, tools)
    return tools
  }
  const { grep, glob } = toolsIn(process.cwd())

  // Our grep takes either spelling. pi's other names are the same as ours.
  const { ignore_case: ignoreCase, ...others } = grep.inputSchema.properties
  pi.registerTool({
    name: 'grep',
    label: 'grep',
    description: grep.description.replace(/Paths are relative to the root.*/s, PATHS),
    promptSnippet: 'Search file contents for patterns (respects .gitignore)',
    parameters: { type: 'object', properties: { ...others, ignoreCase }, required: ['pattern'] },
    execute: (_id, input: Input, signal, _onUpdate, { cwd }) => call(toolsIn(cwd).grep, input, signal),
  })

  const pattern = {
    type: 'string',
    description: 'Glob relative to path, such as "src/**/*.ts". Without "/" it matches names at any depth.',
  }
  pi.registerTool({
    name: 'find',
    label: 'find',
    description:
      'Find files and directories by glob. A pattern in lower case matches any case. Ignored and denied files are ' +
      `left out. "**/*" shows a whole project, as a map with a count for each directory if it is large. ${PATHS}`,
    promptSnippet: 'Find files by glob pattern (respects .gitignore)',
    parameters: { type: 'object', properties: { ...glob.inputSchema.properties, pattern }, required: ['pattern'] },
    execute: (_id, input: Input, signal, _onUpdate, { cwd }) => call(toolsIn(cwd).glob, asFind(input), signal),
  })
}

/** pi's `find` matches a bare name at any depth, lists directories too, and has smart case. */
function asFind(input: Input): Input {
  const written = String(input.pattern).replace(/^(\.\/)+/, '')
  const glob = written.includes('/') ? written : `**/${written || '*'}`
  // A final "/" selects directories. A request for everything leaves them out, and so can get the map.
  const pattern = /(\*\*|\*\*\/\*|\/)$/.test(glob) ? glob : [glob, `${glob}/`]
  return { ignoreCase: written === written.toLowerCase(), ...input, pattern }
}

async function call(tool: AgentTool, input: Input, abortSignal?: AbortSignal): Promise<AgentToolResult<undefined>> {
  // A mention in pi's editor is "@src/a.ts", and models copy it.
  const path = typeof input.path === 'string' ? input.path.replace(/^@/, '') : input.path
  const { content, isError } = await tool.execute({ ...input, path }, { abortSignal })
  if (isError) throw new Error(content)
  return { content: [{ type: 'text', text: content }], details: undefined }
}
