// Which workspace serves each PATH, and how its results are spelled so that they open from the working directory.

import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { anchorGlobs, existingPaths } from '../core/anchor.js'
import { searcherOf } from '../core/internal.js'
import type { Searcher } from '../core/searcher.js'
import { Workspace } from '../index.js'

export interface Scope {
  searcher: Searcher
  path: string[] | undefined
  spell(path: string): string
  /** It holds standard input, which no filter applies to. */
  isInput?: boolean
}

/** A PATH that does not exist. */
export interface Missing {
  path: string
  message: string
}

export interface Plan {
  scopes: Scope[]
  missing: Missing[]
}

// One search gains nothing from a cache that was not saved, and a person can press Ctrl-C.
const open = (root: string, cache: 'stat' | 'off' = process.env.GLOBGREP_CACHE_DIR ? 'stat' : 'off'): Searcher =>
  searcherOf(new Workspace(root, { cache, timeoutMs: Infinity }))

function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

function under(directory: string): Scope['spell'] {
  const prefix = join(directory, '/')
    .replaceAll(sep, '/')
    .replace(/^\.\/$/, '')
  return (path) => prefix + path
}

/** A missing PATH is set aside, so that it costs no other. */
export async function planOf(paths: string[], root: string | undefined): Promise<Plan> {
  const isLost = (path: string): boolean => root === undefined && !isInside('.', path) && !existsSync(path)
  const missing = paths.filter(isLost).map((path) => ({ path, message: `Path "${path}" does not exist` }))
  const others = paths.filter((path) => !isLost(path))
  const scopes: Scope[] = []
  for (const scope of missing.length > 0 && others.length === 0 ? [] : scopesOf(others, root)) {
    const found = await existingPaths(scope.searcher, scope.path ?? [])
    missing.push(...found.missing.map(({ path, message }) => ({ path: path!, message })))
    if (!scope.path) scopes.push(scope)
    else if (found.existing.length > 0) scopes.push({ ...scope, path: found.existing })
  }
  return { scopes, missing }
}

/** `file` holds standard input. */
export function inputScope(file: string): Scope {
  return { ...ownRoot(file), spell: () => '<stdin>', isInput: true }
}

/** The globs for one scope. One that is spelled as the results are, from the working directory, is anchored. */
export async function globsIn({ searcher, path, spell }: Scope, globs: string[]): Promise<string[]> {
  const prefix = spell('')
  const isAmbiguous = (path ?? ['.']).some((each) => existsSync(resolve(searcher.root, each, prefix)))
  // A glob that climbs cannot mean a subdirectory.
  const isPrefixed = prefix.endsWith('/') && (prefix.startsWith('../') || !isAmbiguous)
  const rooted = globs.map((glob) => {
    const [start, negation] = /^(!?)(?:\.\/)*/.exec(glob)!
    const rest = glob.slice(start.length + prefix.length)
    return isPrefixed && rest && glob.startsWith(prefix, start.length) ? `${negation}${searcher.root}/${rest}` : glob
  })
  return (await anchorGlobs(searcher, rooted, path)).globs
}

function scopesOf(paths: string[], root: string | undefined): Scope[] {
  if (root !== undefined) {
    const searcher = open(root)
    // A PATH is read from the working directory if that leads into the root, and otherwise from the root.
    const path = paths.map((each) =>
      [root, searcher.root].some((spelling) => isInside(spelling, each)) ? resolve(each) : each,
    )
    return [{ searcher, path: path.length > 0 ? path : undefined, spell: under(root || '.') }]
  }
  const outside = paths.filter(
    (path) => !isInside('.', existsSync(path) ? realpathSync(path) : path) || !isInside('.', path),
  )
  const inside = paths.filter((path) => !outside.includes(path))
  const here = paths.length === 0 || inside.length > 0
  return [
    ...(here ? [{ searcher: open('.'), path: paths.length > 0 ? inside : undefined, spell: under('.') }] : []),
    ...[...new Set(outside)].map(ownRoot),
  ]
}

function ownRoot(path: string): Scope {
  if (statSync(path).isDirectory()) return { searcher: open(path), path: undefined, spell: under(path) }
  const real = realpathSync(path)
  return { searcher: open(dirname(real), 'off'), path: [basename(real)], spell: () => path }
}
