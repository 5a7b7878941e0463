// How an adapter gets from a `Workspace` to its `Searcher`.

import type { Searcher } from './searcher.js'
import type { Workspace } from './workspace.js'

/** Registered, because each entry point is a bundle with its own copy of this module. */
export const SEARCHER: unique symbol = Symbol.for('globgrep.searcher')

export function searcherOf(workspace: Workspace): Searcher {
  return workspace[SEARCHER]
}
