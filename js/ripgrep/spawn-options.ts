// Reads the arguments and options of `spawnRipgrep` as Node's `spawn` reads its own.

import { fileURLToPath } from 'node:url'
import { rules } from './run.js'
import type { RipgrepOptions, SpawnRipgrepOptions } from './types.js'

export function argumentsOf(args: readonly (string | number)[]): readonly string[] {
  return Array.isArray(args) ? args.map(String) : (args as string[])
}

/** Keeps the options of the search itself. Like `spawn`, it ignores one that is null or that it does not know. */
export function searchOptionsOf(options: SpawnRipgrepOptions | undefined): RipgrepOptions {
  const given = (options ?? {}) as Record<string, unknown>
  if (given.shell) throw new Error('shell must be false, since no shell reads the arguments')
  for (const name of ['uid', 'gid']) {
    if (typeof given[name] === 'number') throw new Error(`${name} cannot be set, since there is no other process`)
  }
  const own = Object.fromEntries(Object.keys(rules).map((name) => [name, given[name] ?? undefined]))
  return { ...own, cwd: own.cwd instanceof URL ? fileURLToPath(own.cwd) : (own.cwd as string | undefined) || undefined }
}
