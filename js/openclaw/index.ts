// The OpenClaw plugin. `openclaw.plugin.json` is its manifest.

import { SearchError, type WorkspaceOptions } from '../index.js'
import { checkOptions, count, workspaceRules } from '../core/options.js'
import { type PluginApi, toolError } from './host.js'
import { globParameters, readArguments, schemaOf, searchParameters } from './parameters.js'
import { placeOf } from './policy.js'
import { filesGlob, filesSearch } from './tools.js'

const defaults = {
  timeoutMs: 20_000,
  maxSearchResults: 2000,
  maxGlobResults: 5000,
  maxOutputChars: 16_000,
  deny: [] as string[],
  persist: undefined as WorkspaceOptions['persist'],
}
const configRules = {
  timeoutMs: count(1),
  maxSearchResults: count(1),
  maxGlobResults: count(1),
  maxOutputChars: count(1000),
  deny: workspaceRules.deny!,
  persist: workspaceRules.persist!,
}

const tools = [
  {
    name: 'files_search',
    label: 'Search Files',
    description:
      'Search the contents of the files under a directory. Ignored, hidden and binary files are not searched.',
    parameters: searchParameters,
    run: filesSearch,
  },
  {
    name: 'files_glob',
    label: 'Find Files',
    description: 'List the files under a directory whose paths match globs. Ignored and hidden files are not listed.',
    parameters: globParameters,
    run: filesGlob,
  },
]

function register(api: PluginApi): void {
  const { timeoutMs, deny, persist, ...limits } = {
    ...defaults,
    ...checkOptions<Partial<typeof defaults>>(api.pluginConfig ?? {}, configRules),
  }
  for (const { parameters, run, ...tool } of tools) {
    api.registerTool(
      (context) => ({
        ...tool,
        parameters: schemaOf(parameters),
        // Otherwise the model has to go through `tool_call`, and gets the result twice.
        catalogMode: 'direct-only',
        async execute(_id, given, signal) {
          try {
            const args = readArguments(parameters, given)
            const details = await run({
              ...(await placeOf(args.root, context ?? {}, { timeoutMs, deny, persist, git: true })),
              ...limits,
              args,
              signal,
            })
            return { content: [{ type: 'text', text: JSON.stringify(details) }], details }
          } catch (error) {
            throw forHost(error)
          }
        },
      }),
      { name: tool.name },
    )
  }
}

function forHost(error: unknown): unknown {
  if (!(error instanceof SearchError) || error.code === 'INTERNAL') return error
  return toolError(
    error.code === 'OUTSIDE_ROOT' || error.code === 'DENIED' ? 'ToolAuthorizationError' : 'ToolInputError',
    error.message,
  )
}

export default {
  id: 'search-files-tools',
  name: 'globgrep',
  description: 'Searches file contents and names in process.',
  register,
}
