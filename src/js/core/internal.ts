// What the adapters need of a `Workspace` beyond its public methods.

import type { Engine } from './engine.js'
import type { SearchError } from './error.js'
import type { OneOrMany } from './types.js'
import type { Workspace } from './workspace.js'

/** Registered, because each entry point is a bundle with its own copy of this module. */
export const ENGINE: unique symbol = Symbol.for('globgrep.engine')

export function engineOf(workspace: Workspace): Engine {
  return workspace[ENGINE]
}

/** The error that a search of `path` would give, if any. Nothing is searched. */
export async function pathError(
  workspace: Workspace,
  path: OneOrMany,
  signal?: AbortSignal,
): Promise<SearchError | undefined> {
  try {
    await engineOf(workspace).search({ goal: 'check', patterns: [], path, signal })
    return undefined
  } catch (error) {
    if (signal?.aborted) throw error
    return error as SearchError
  }
}
