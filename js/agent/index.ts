import { cut } from '../core/budget.js'
import { messageOf, visible } from '../core/format.js'
import { searcherOf } from '../core/internal.js'
import { type OneOrMany, SearchError, secretFiles, Workspace, type WorkspaceOptions } from '../index.js'
import { checkOptions, count, flag, oneOf, workspaceRules } from '../core/options.js'
import { type ToolCall, hasCode } from './call.js'
import * as glob from './glob.js'
import * as grep from './grep.js'
import { type Parameter, schemaOf } from './parameters.js'
import * as search from './search.js'
import type { AgentTool, AgentTools, AgentToolsOptions } from './types.js'

export type { AgentTool, AgentTools, AgentToolsOptions, InputSchema } from './types.js'

const ownRules = { maxOutputChars: count(1000), assist: flag, search: flag, answers: oneOf('plain', 'rich') }
const DEPENDENCIES = ['node_modules/', '.venv/', '__pycache__/']

/**
 * `grep` and `glob` as tools for a model, and `search` if it is asked for.
 * `deny` defaults to `secretFiles`, `ignoreRules` to `node_modules/`, `.venv/` and `__pycache__/`, and `git` to true.
 */
export function agentTools(root: OneOrMany, options?: AgentToolsOptions & WorkspaceOptions): AgentTools
/** The same tools over your own workspace, with its options and no defaults of theirs. */
export function agentTools(workspace: Workspace, options?: AgentToolsOptions): AgentTools
export function agentTools(root: OneOrMany | Workspace, options?: AgentToolsOptions & WorkspaceOptions): AgentTools {
  const rules = root instanceof Workspace ? ownRules : { ...ownRules, ...workspaceRules }
  const { maxOutputChars = 16_000, assist = true, answers, search: hasSearch, ...others } = checkOptions(options, rules)
  const defaults = { deny: secretFiles, ignoreRules: DEPENDENCIES, git: true }
  const workspace = root instanceof Workspace ? root : new Workspace(root, { ...defaults, ...others })
  const settings = {
    searcher: searcherOf(workspace),
    assist,
    rich: answers === 'rich',
    maxChars: Math.min(maxOutputChars, 2 ** 28),
  }
  const rich = {
    grep: { ...grep, description: grep.richDescription, parameters: grep.richParameters },
    glob: { ...glob, description: glob.richDescription },
  }
  const parts = settings.rich ? rich : { grep, glob }
  return {
    grep: tool('grep', parts.grep, settings),
    glob: tool('glob', parts.glob, settings),
    ...(hasSearch && { search: tool('search', search, settings) }),
  }
}

function tool(
  name: string,
  {
    description,
    parameters,
    run,
  }: { description: string; parameters: Record<string, Parameter>; run: typeof grep.run },
  settings: Omit<ToolCall, 'signal' | 'deadline' | 'notes'>,
): AgentTool {
  const { root, roots } = settings.searcher
  const within = roots.length > 0 ? `Only these directories can be searched: ${roots.join(', ')}. ` : ''
  const whereRootIs = visible(`${within}Paths are relative to the root, ${root}`)
  return {
    name,
    description: `${description} ${whereRootIs}`,
    inputSchema: schemaOf(parameters),
    strict: false,
    async execute(input, options) {
      const signal = options?.abortSignal ?? undefined
      try {
        const [searcher, deadline] = [settings.searcher.asOfNow(), performance.now() + settings.searcher.timeoutMs]
        return { content: await run({ ...settings, searcher, signal, deadline, notes: [] }, input) }
      } catch (error) {
        if (signal?.aborted) throw signal.reason
        const isAboutPlace = hasCode(error, 'OUTSIDE_ROOT') || hasCode(error, 'NOT_FOUND')
        const message = `${parameterAtFault(name, error)}${messageOf(error)}${isAboutPlace ? `\n${whereRootIs}` : ''}`
        return { content: cut(message, settings.maxChars).toWellFormed(), isError: true }
      }
    },
    toModelOutput: ({ output }) => ({ type: output.isError ? 'error-text' : 'text', value: output.content }),
  }
}

/** The workspace's messages name the value; the model needs the parameter. */
function parameterAtFault(toolName: string, error: unknown): string {
  if (!(error instanceof SearchError)) return ''
  if (error.argument === 'include') return 'glob: '
  if (error.argument === 'exclude') return 'exclude: '
  if (error.argument === 'pattern' && toolName === 'glob') return 'pattern: '
  if (error.argument === 'question') return 'query: '
  return error.argument === 'path' ? 'path: ' : ''
}
