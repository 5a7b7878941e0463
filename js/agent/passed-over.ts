// Tells the model of the links and worktrees that a search did not enter, in one line for each kind.

import { resolve, sep } from 'node:path'
import { type Extras, type LinkTarget } from '../core/extras.js'
import type { GlobResult, Outcome, SearchOptions } from '../index.js'
import { type ToolCall, unlessRefused } from './call.js'
import { literally } from './paths.js'

/** How many the tools ask the engine to list. */
export const MAX_PASSED_OVER = 500
const NAMED = 5

interface Entry {
  path: string
  target?: LinkTarget
}

/** `globs` are the glob tool's patterns. */
export async function notePassedOver(
  call: ToolCall,
  { passedOver = [] }: Outcome,
  options: SearchOptions,
  globs?: string[],
): Promise<void> {
  const links: Entry[] = passedOver.filter(({ reason }) => reason === 'link')
  const worktrees = passedOver.filter(({ reason }) => reason === 'worktree')
  const outside = links.filter(({ target }) => target === 'outside')
  const usable = links.filter(({ target }) => target !== 'outside' && target !== 'loop')
  const missed = await uncovered(call, usable, options, globs)
  const mayBeMore = passedOver.length === MAX_PASSED_OVER && !options.followSymlinks

  if (missed.length > 0) {
    call.notes.push(`Links not followed: ${named(missed, mayBeMore)}. Set follow_links=true to search them.`)
  } else if (mayBeMore && links.length > 0) {
    call.notes.push('Many links were not followed. Set follow_links=true to search them.')
  }
  if (outside.length > 0) call.notes.push(`Links that lead outside the root cannot be searched: ${named(outside)}.`)
  if (worktrees.length > 0) {
    call.notes.push(`Other git worktrees were left out: ${named(worktrees)}. To search one, give it as path.`)
  }
}

function named(entries: Entry[], mayBeMore = false): string {
  const paths = entries.map(({ path }) => path)
  return `${paths.slice(0, NAMED).join(', ')}${mayBeMore || paths.length > NAMED ? ' and more' : ''}`
}

/** The links that lead to something that the search did not reach under its own name. In doubt, it did not. */
async function uncovered(call: ToolCall, links: Entry[], options: SearchOptions, globs?: string[]): Promise<Entry[]> {
  if (links.length === 0) return []
  const targets = links.map(({ target }) => (typeof target === 'object' ? target.inside : undefined))
  const distinct = [...new Set(targets)].filter((target) => target !== undefined)
  const isDirectory = (target: string): boolean => target === '' || target.endsWith('/')
  // To glob, a link's own name is the answer.
  const files = globs ? [] : distinct.filter((target) => !isDirectory(target))
  const reached = await Promise.all([
    reachedFiles(call, files, options),
    reachedDirectories(call, distinct.filter(isDirectory), options, globs),
  ])
  const covered = new Set<string | undefined>(reached.flat())
  return links.filter((_, index) => !covered.has(targets[index]))
}

async function reachedFiles(call: ToolCall, files: string[], options: SearchOptions): Promise<string[]> {
  const globs = files.map((file) => unnamed(call, file))
  return files.length === 0 ? [] : ((await listed(call, globs, options))?.paths ?? [])
}

/**
 * The glob for just this path, as `[s]rc/[a].ts`. One that spelled out an ignored directory would enter it, and a
 * filter would walk the whole tree.
 */
function unnamed({ searcher }: ToolCall, path: string): string {
  const segments = path.replace(/([^/])([^/]*)/gu, (_, first, rest) => `[${literally(first)}]${literally(rest)}`)
  return `${searcher.root}/${segments}`
}

async function reachedDirectories(
  call: ToolCall,
  directories: string[],
  options: SearchOptions,
  globs: string[] = [],
): Promise<string[]> {
  const { root } = call.searcher
  // Only filters on the file's name select the same files by either way in.
  const isByName =
    globs.every((glob) => /^!?\*\*\/[^/]+$/.test(glob)) &&
    [options.include ?? []].flat().every((glob) => /^!?(\*\*\/)?\*[^/]*$/.test(glob))
  if (directories.length === 0 || !isByName || options.exclude || options.maxDepth) return []
  const startOf = async (path: string): Promise<string> =>
    resolve(root, (await call.searcher.spelledPath(path, call.signal)) ?? path) + sep
  const starts = await Promise.all([options.path ?? '.'].flat().map(startOf))
  const inScope = directories.filter((directory) =>
    starts.some((start) => (resolve(root, `./${directory}`) + sep).startsWith(start)),
  )
  return withVisibleFiles(call, inScope, { ...options, include: undefined, type: undefined })
}

/** Most directories have a file of their own, which one call shows. Each of the others takes a call. */
async function withVisibleFiles(call: ToolCall, directories: string[], options: SearchOptions): Promise<string[]> {
  const globs = directories.filter(Boolean).map((directory) => `${unnamed(call, directory)}*`)
  const own = globs.length > 1 ? await listed(call, globs, options, { firstFiles: true }) : undefined
  const parents = new Set(own?.paths.map((path) => path.slice(0, path.lastIndexOf('/') + 1)))
  const hasFile = async (directory: string): Promise<boolean> =>
    directory === '' ||
    parents.has(directory) ||
    (await listed(call, `${unnamed(call, directory)}**`, { ...options, limit: 0 }, { firstFiles: true }))?.truncated ===
      true
  const found = await Promise.all(directories.map(hasFile))
  return directories.filter((_, index) => found[index])
}

function listed(
  { searcher }: ToolCall,
  pattern: string | string[],
  options: SearchOptions,
  extras: Extras = {},
): Promise<GlobResult | undefined> {
  const { path, include, exclude, type, includeIgnored, maxDepth, limit, signal } = options
  return searcher
    .glob(pattern, { path, include, exclude, type, includeIgnored, maxDepth, limit, signal, ...extras })
    .catch(unlessRefused)
}
