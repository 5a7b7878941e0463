// From the model's input to the globs and options of a search. Nothing here renders.

import type { GlobOptions } from '../index.js'
import type { ToolCall } from './call.js'
import { readGlobs } from './globs.js'
import { type Parameter, readInput, scopeParameters } from './parameters.js'
import { readScope } from './scope.js'

export const parameters = {
  pattern: {
    type: 'list',
    description: 'Glob relative to path, such as "src/**/*.{ts,tsx}".',
    aliases: ['patterns', 'glob', 'glob_pattern', 'query'],
  },
  path: { ...scopeParameters.path, description: 'Directory to search. Default: the whole project.' },
  include_ignored: scopeParameters.include_ignored,
  follow_links: scopeParameters.follow_links,
  sort: { type: 'string', description: 'Default path; modified is newest first.', enum: ['path', 'modified'] },
  offset: { type: 'integer', description: 'Files to skip.' },
  limit: {
    type: 'integer',
    description: 'The most files to return. Default 250; 0 for no limit.',
    aliases: ['head_limit', 'max_results', 'max_count'],
  },

  exclude: scopeParameters.exclude,
  max_depth: scopeParameters.max_depth,
  ignore_case: { type: 'boolean', aliases: ['i', '-i', 'case_insensitive'] },
  case_sensitive: { type: 'boolean' },
} as const satisfies Record<string, Parameter>

export interface GlobSearch {
  /** Alternatives, of which those that start with "!" subtract. */
  patterns: string[]
  options: GlobOptions
}

export interface GlobView {
  sort: GlobOptions['sort']
  offset: number
  /** The most files, or Infinity. */
  limit: number
  /** The model asked for a slice or an order, which only a list can give. */
  needsList: boolean
}

/** Adds to `call.notes` whatever it read otherwise than written. Throws if the input makes no sense. */
export async function readGlob(call: ToolCall, given: unknown): Promise<{ search: GlobSearch; view: GlobView }> {
  const input = readInput(parameters, given, call.notes)
  const scope = await readScope(call, input)
  const patterns = await readGlobs(call, input.pattern, 'pattern', scope)
  const { offset = 0, limit = 250 } = input
  const needsList = offset > 0 || input.limit !== undefined || input.sort === 'modified'
  return {
    search: {
      patterns: patterns.length > 0 ? patterns : input.pattern,
      options: { ...scope, ignoreCase: input.ignore_case || input.case_sensitive === false },
    },
    view: { sort: input.sort as GlobView['sort'], offset, limit: limit || Infinity, needsList },
  }
}
