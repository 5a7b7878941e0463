// Which workspace serves each PATH, and how its results are spelled so that they open from the working directory.

import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { Workspace } from '../index.js'

export interface Scope {
  workspace: Workspace
  path: string[] | undefined
  spell(path: string): string
}

// One search gains nothing from a cache, and a person can press Ctrl-C.
const open = (root: string): Workspace => new Workspace(root, { cache: 'off', timeoutMs: Infinity })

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

export function scopesOf(paths: string[], root: string | undefined): Scope[] {
  if (root !== undefined) {
    const workspace = open(root)
    // A PATH is read from the working directory if that leads into the root, and otherwise from the root.
    const path = paths.map((each) =>
      [root, workspace.root].some((spelling) => isInside(spelling, each)) ? resolve(each) : each,
    )
    return [{ workspace, path: path.length > 0 ? path : undefined, spell: under(root || '.') }]
  }
  const outside = paths.filter(
    (path) => !isInside('.', existsSync(path) ? realpathSync(path) : path) || !isInside('.', path),
  )
  const inside = paths.filter((path) => !outside.includes(path))
  const here = paths.length === 0 || inside.length > 0
  return [
    ...(here ? [{ workspace: open('.'), path: paths.length > 0 ? inside : undefined, spell: under('.') }] : []),
    ...[...new Set(outside)].map(ownRoot),
  ]
}

function ownRoot(path: string): Scope {
  if (!existsSync(path)) throw new Error(`Path "${path}" does not exist`)
  if (statSync(path).isDirectory()) return { workspace: open(path), path: undefined, spell: under(path) }
  const real = realpathSync(path)
  return { workspace: open(dirname(real)), path: [basename(real)], spell: () => path }
}
