// Reads the paths and globs of a model or a person as they were meant. `Workspace` itself takes them as written.

import { posix, relative, resolve, sep } from 'node:path'
import type { SearchError } from './error.js'
import { pathError } from './internal.js'
import type { Workspace } from './workspace.js'

export interface AnchoredGlobs {
  /** The globs to search with. */
  globs: string[]
  /** Those that now start at the root, as they were written. */
  anchored: string[]
}

export interface ExistingPaths {
  /** A path that is wrong in another way stays here, so that the search gives its error. */
  existing: string[]
  /** A NOT_FOUND error for each of the others. */
  missing: SearchError[]
}

/**
 * A glob is relative to `path`, but results are printed from the root, so people write `src/*.ts` for the path `src`.
 * Such a glob is anchored at the root, unless there is a `src/src`.
 */
export async function anchorGlobs(
  workspace: Workspace,
  globs: readonly string[],
  paths: readonly string[] | undefined,
  signal?: AbortSignal,
): Promise<AnchoredGlobs> {
  const result: AnchoredGlobs = { globs: [], anchored: [] }
  const directories = (paths ?? []).map((path) => fromRoot(workspace, path))
  const isUnder = async (directory: string, name: string): Promise<boolean> =>
    !(await pathError(workspace, `${posix.join(directory, name)}/`, signal))

  for (const glob of globs) {
    // `!(…)` is an extglob, and no negation.
    const [, negation, body] = /^(!(?!\(.*\))|)(?:\.\/+)*(.*)$/s.exec(glob) as unknown as [string, string, string]
    const start = directories.find((directory) => startsWith(body, directory))
    if (start === undefined || (await isUnder(start, start))) {
      result.globs.push(glob)
      continue
    }
    result.globs.push(`${negation}${workspace.root}/${body}`)
    result.anchored.push(glob)
    // With the paths `src` and `app`, `src/*.ts` goes on matching in `app/src`.
    for (const directory of directories) {
      if (!(await isUnder(directory, start))) continue
      result.globs.push(glob)
      break
    }
  }
  return result
}

function fromRoot({ root }: Workspace, path: string): string {
  return relative(root, resolve(root, path)).replaceAll(sep, '/') || '.'
}

/** A glob that is one name, such as `src` or `src/`, is left alone: as a filter it matches at any depth. */
function startsWith(glob: string, directory: string): boolean {
  if (!/\/./.test(glob) || directory === '.' || directory.split('/')[0] === '..') return false
  return [glob, glob.replace(/\\(.)/g, '$1')].some((spelling) => `${spelling}/`.startsWith(`${directory}/`))
}

/** Sets the missing paths aside, so that the others can still be searched. */
export async function existingPaths(
  workspace: Workspace,
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<ExistingPaths> {
  if (paths.length === 0 || !(await pathError(workspace, paths, signal))) return { existing: [...paths], missing: [] }
  const result: ExistingPaths = { existing: [], missing: [] }
  for (const path of paths) {
    const error = await pathError(workspace, path, signal)
    if (error?.code === 'NOT_FOUND') result.missing.push(error)
    else result.existing.push(path)
  }
  return result
}
