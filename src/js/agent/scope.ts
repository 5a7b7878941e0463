// Where a call searches: the parameters that both tools share.

import { withExtras } from '../core/internal.js'
import type { SearchOptions } from '../index.js'
import type { Call } from './call.js'
import { readGlobs } from './globs.js'
import type { scopeParameters, Values } from './parameters.js'
import { MAX_PASSED_OVER } from './passed-over.js'
import { readPaths } from './paths.js'

export interface Scope extends SearchOptions {
  path: string[] | undefined
}

export async function readScope(call: Call, input: Values<typeof scopeParameters>): Promise<Scope> {
  const scope: Scope = {
    path: await readPaths(call, input.path),
    includeIgnored: input.include_ignored,
    followSymlinks: input.follow_links,
    maxDepth: input.max_depth || undefined,
    signal: call.signal,
  }
  const excluded = input.exclude?.map((glob) => glob.replace(/^!(?!\()/, '')) ?? []
  const exclude = await readGlobs(call, excluded, 'filter', scope)
  return withExtras(exclude.length > 0 ? { ...scope, exclude } : scope, {
    maxPassedOver: MAX_PASSED_OVER,
    linkTargets: true,
    hints: true,
  })
}
