import type { ToolOutput } from '../index.js'

export interface AgentTool {
  name: string
  description: string
  inputSchema: InputSchema
  /** For the AI SDK. The schema has optional parameters, which a provider's strict mode would force a model to fill in. */
  strict: false
  /** Resolves for every input. Rejects only when aborted. */
  execute(input: unknown, options?: { abortSignal?: AbortSignal }): Promise<ToolOutput>
  /** For the AI SDK, which would otherwise show the model the output as JSON. */
  toModelOutput(result: { output: ToolOutput }): { type: 'text' | 'error-text'; value: string }
}

type Input = Record<string, unknown>

/** A JSON Schema that is also a Standard Schema, so that frameworks take it without a cast. */
export type InputSchema = {
  type: 'object'
  properties: Record<string, object>
  required: string[]
  readonly '~standard': {
    version: 1
    vendor: string
    validate(value: unknown): { value: Input }
    types?: { input: Input; output: Input }
    jsonSchema: Record<'input' | 'output', (options: { target: string }) => Input>
  }
}

export interface AgentToolsOptions {
  /** The longest `content`, notes included. Default 16000, at least 1000. */
  maxOutputChars?: number
  /** Repair patterns and look for near misses. Default true. */
  assist?: boolean
  /**
   * "rich" gives each path once, the function around each match, a matched definition whole, the likeliest files first,
   * and a map of what does not fit. Default "plain", which is what ripgrep prints.
   */
  answers?: 'plain' | 'rich'
  /** Adds a third tool, `search`, which goes from a question to the code. Default false, since a host may have a tool of that name. */
  search?: boolean
}

export type AgentTools = { grep: AgentTool; glob: AgentTool; search?: AgentTool }
