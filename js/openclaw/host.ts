// The parts of OpenClaw's plugin interface that the plugin uses. Nothing is imported from OpenClaw.

export interface AgentConfig {
  tools?: { fs?: { workspaceOnly?: boolean } }
  workspace?: string
  sandbox?: { mode?: 'off' | 'non-main' | 'all'; workspaceAccess?: 'none' | 'ro' | 'rw'; workspaceRoot?: string }
}

export interface HostConfig {
  tools?: AgentConfig['tools']
  session?: { mainKey?: string; scope?: string }
  agents?: { defaults?: AgentConfig; entries?: Record<string, AgentConfig>; list?: (AgentConfig & { id?: string })[] }
}

export interface ToolContext {
  fsPolicy?: { workspaceOnly?: boolean; root?: string; readOnlyRoots?: readonly string[] }
  sandboxed?: boolean
  workspaceDir?: string
  agentId?: string
  sessionKey?: string
  getRuntimeConfig?(): HostConfig | undefined
  runtimeConfig?: HostConfig
  config?: HostConfig
}

export interface Tool {
  name: string
  label: string
  description: string
  parameters: object
  catalogMode: 'direct-only'
  execute(
    id: string,
    args: unknown,
    signal?: AbortSignal,
  ): Promise<{ content: { type: 'text'; text: string }[]; details: object }>
}

export interface PluginApi {
  pluginConfig?: Record<string, unknown>
  registerTool(factory: (context: ToolContext) => Tool, options: { name: string }): void
}

/** The host hides the message of an error with any other name. */
export function toolError(name: 'ToolInputError' | 'ToolAuthorizationError', message: string): Error {
  return Object.assign(new Error(message), { name })
}
