// What the adapters need of a `Workspace` beyond its public methods.

import type { Engine } from './engine.js'
import type { SearchError } from './error.js'
import { withLineBreaks } from './results.js'
import type { OneOrMany } from './types.js'
import type { Workspace } from './workspace.js'

/** Registered, because each entry point is a bundle with its own copy of this module. */
export const ENGINE: unique symbol = Symbol.for('globgrep.engine')

/** The key under which an adapter adds `Extras` to the options of a call. */
export const EXTRAS: unique symbol = Symbol.for('globgrep.extras')

export interface Extras {
  /** Lowers the limit on the size of the result. */
  maxBytes?: number
  /** As `maxLineLength`, for all the lines of a multiline match together. */
  maxEntryLength?: number
  /** Each match is an entry of its own, without the rest of its line. */
  onlyMatching?: boolean
  /** Raises the limit on `passedOver`. */
  maxPassedOver?: number
  /** Each link in `passedOver` gets a `target`, unless that cannot be read. */
  linkTargets?: boolean
  /** The outcome gets `hints`. */
  hints?: boolean
  /** Only the first file of each directory. */
  firstFiles?: boolean
  /** Only these hits of these files, counted from 0. Some get more context, and `scopes` have more fields. */
  picks?: Record<string, { hits: number[]; withCode: number[]; outline: boolean }>
  /** Makes `grepCounts` add what a rich answer ranks files by. */
  goal?: 'survey'
  /** The device and the inode of a file to pass over, because the results are written to it. */
  ownOutput?: [string, string]
}

/** A path inside is a real one, from the root. That of a directory ends in "/", or is empty. */
export type LinkTarget = { inside: string } | 'outside' | 'loop'

/** What may explain an empty result. Each list holds the first few. */
export interface Hints {
  /** What git knows of, and the disk lacks. */
  absent: { path: string; reason: 'sparse' | 'submodule' | 'repository' }[]
  binaryFiles: string[]
}

export function hintsOf(outcome: object): Hints {
  return (outcome as { hints?: Hints }).hints ?? { absent: [], binaryFiles: [] }
}

export type WithExtras<Options> = Options & { [EXTRAS]?: Extras }

export function withExtras<Options extends object>(options: WithExtras<Options>, extras: Extras): WithExtras<Options> {
  return { ...options, [EXTRAS]: { ...options[EXTRAS], ...extras } }
}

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
    await engineOf(workspace).search({ goal: 'check', patterns: [], path, signal }, () => {})
    return undefined
  } catch (error) {
    if (signal?.aborted) throw error
    return error as SearchError
  }
}

/** `path` as results spell it: from the root, which is "", and as the disk has its names. Nothing, if it is refused. */
export async function spelledPath(
  workspace: Workspace,
  path: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  try {
    const { pieces } = await engineOf(workspace).search({ goal: 'check', patterns: [], path, signal }, (all) => all)
    return withLineBreaks(pieces[0]!).replace(/\/$/, '')
  } catch (error) {
    if (signal?.aborted) throw error
    return undefined
  }
}
