// Reads the paths and globs of a model or a person as they were meant. `Workspace` itself takes them as written.

import { stat } from 'node:fs/promises'
import { posix, relative, resolve, sep } from 'node:path'
import type { SearchError } from './error.js'
import type { Searcher } from './searcher.js'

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
  searcher: Searcher,
  globs: readonly string[],
  paths: readonly string[] | undefined,
  signal?: AbortSignal,
): Promise<AnchoredGlobs> {
  const result: AnchoredGlobs = { globs: [], anchored: [] }
  if (!paths || !globs.some((glob) => slashed(glob).includes('/'))) return { globs: [...globs], anchored: [] }
  const directories = await Promise.all(paths.map((path) => fromRoot(searcher, path, signal)))
  const startOf = (body: string): string | undefined => directories.find((directory) => startsWith(body, directory))
  const has = (directory: string, name: string): Promise<boolean> =>
    isDirectory(searcher, posix.join(directory, name), signal)

  /** Nothing, if the glob is right as it is. */
  const readingsOf = async (body: string): Promise<string[] | undefined> => {
    const start = startOf(body)
    if (start === undefined || (await has(start, start))) return undefined
    const rooted = `${searcher.root}/${body}`
    // With the paths `src` and `app`, `src/*.ts` goes on matching in `app/src`.
    for (const directory of directories) if (await has(directory, start)) return [rooted, `./${body}`]
    return [rooted]
  }

  for (const glob of globs) {
    // `!(…)` is an extglob, and no negation.
    const [opening, negation] = /^(!(?!\(.*\))|)(?:\.\/+)*/s.exec(slashed(glob))!
    const body = glob.slice(opening.length)
    const bodies = startOf(body) === undefined ? alternativesOf(body) : [body]
    const readings = await Promise.all(bodies.map(readingsOf))
    if (readings.some(Boolean)) {
      result.globs.push(...bodies.flatMap((each, index) => readings[index] ?? each).map((each) => negation + each))
      result.anchored.push(glob)
    } else result.globs.push(glob)
  }
  return result
}

/** Expands the first braces if they are a plain list, as in `{src,lib}/*.ts`. */
function alternativesOf(glob: string): string[] {
  const [, before, list, after] = /^([^\\{[(]*)\{([^\\{}[(]*)\}(.*)$/s.exec(glob) ?? []
  return list?.includes(',') ? list.split(',').map((each) => before + each.trim() + after) : [glob]
}

/** The workspace is asked first, so that nothing denied or outside the root is looked at. */
async function isDirectory(searcher: Searcher, path: string, signal: AbortSignal | undefined): Promise<boolean> {
  if (await searcher.pathError(path, signal)) return false
  return (await stat(resolve(searcher.root, path)).catch(() => undefined))?.isDirectory() ?? false
}

async function fromRoot(searcher: Searcher, path: string, signal: AbortSignal | undefined): Promise<string> {
  const spelled = await searcher.spelledPath(path, signal)
  return (spelled ?? slashed(relative(searcher.root, resolve(searcher.root, path)))) || '.'
}

function slashed(text: string): string {
  return text.replaceAll(sep, '/')
}

/** A glob that is one name, such as `src` or `src/`, is left alone: as a filter it matches at any depth. */
function startsWith(glob: string, directory: string): boolean {
  if (!/\/./.test(slashed(glob)) || directory === '.' || directory.split('/')[0] === '..') return false
  return [slashed(glob), glob.replace(/\\(.)/g, '$1')].some((spelling) => `${spelling}/`.startsWith(`${directory}/`))
}

/** Sets the missing paths aside, so that the others can still be searched. */
export async function existingPaths(
  searcher: Searcher,
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<ExistingPaths> {
  if (paths.length === 0 || !(await searcher.pathError(paths, signal))) return { existing: [...paths], missing: [] }
  const result: ExistingPaths = { existing: [], missing: [] }
  for (const path of paths) {
    const error = await searcher.pathError(path, signal)
    if (error?.code === 'NOT_FOUND') result.missing.push(error)
    else result.existing.push(path)
  }
  return result
}
