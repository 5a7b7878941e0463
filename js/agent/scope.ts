// Where a call searches: the parameters that the tools share.

import type { Extras } from '../core/extras.js'
import type { SearchOptions } from '../index.js'
import type { ToolCall } from './call.js'
import { readGlobs } from './globs.js'
import { splitList } from './lists.js'
import type { scopeParameters, Values } from './parameters.js'
import { MAX_PASSED_OVER } from './passed-over.js'
import { readPaths } from './paths.js'

export interface Scope extends SearchOptions, Extras {
  path: string[] | undefined
}

export async function readScope(call: ToolCall, input: Values<typeof scopeParameters>): Promise<Scope> {
  const scope: Scope = {
    path: await readPaths(call, input.path),
    includeIgnored: input.include_ignored,
    followSymlinks: input.follow_links,
    maxDepth: input.max_depth || undefined,
    signal: call.signal,
  }
  const excluded = input.exclude?.map((glob) => glob.replace(/^!(?!\()/, '')) ?? []
  const exclude = await readGlobs(call, excluded, 'filter', scope)
  const extras: Extras = { maxPassedOver: MAX_PASSED_OVER, linkTargets: true, hints: true }
  return { ...scope, ...(exclude.length > 0 && { exclude }), ...extras }
}

/** The same, narrowed by the `glob` and `type` of a tool that reads files. */
export async function readFilteredScope(
  call: ToolCall,
  input: Values<typeof scopeParameters> & { glob?: string[]; type?: string[] },
): Promise<Scope> {
  const scope = await readScope(call, input)
  const include = await readGlobs(call, input.glob ?? [], 'filter', scope)
  const type = input.type?.flatMap((types) => splitList(types)).map((each) => each.replace(/^\*?\.(?=\w)/, ''))
  return { ...scope, include: include.length > 0 ? include : undefined, type }
}
