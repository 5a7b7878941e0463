// Tells the model of the links and worktrees that a search did not enter, in one line for each kind.

import { readlinkSync, realpathSync, statSync } from 'node:fs'
import { posix, relative, resolve, sep } from 'node:path'
import { pathError, spelledPath } from '../core/internal.js'
import type { GlobResult, Outcome, SearchError, SearchOptions } from '../index.js'
import { type Call, unlessRefused } from './call.js'
import { literally } from './paths.js'

/** How many the tools ask the engine to list. */
export const MAX_PASSED_OVER = 500
const NAMED = 5

/** `globs` are the glob tool's patterns. */
export async function notePassedOver(
  call: Call,
  { passedOver = [] }: Outcome,
  options: SearchOptions,
  globs?: string[],
): Promise<void> {
  const pathsOf = (kind: string): string[] => passedOver.filter(({ reason }) => reason === kind).map(({ path }) => path)
  const [links, worktrees] = [pathsOf('link'), pathsOf('worktree')]
  const doubtful = await withoutPlainlyCovered(call, links, options, globs)
  const errors = await errorsOf(call, doubtful)
  const outside = doubtful.filter((_, index) => errors[index]?.code === 'OUTSIDE_ROOT')
  const missed = await uncovered(
    call,
    doubtful.filter((_, index) => !errors[index]),
    options,
    globs,
  )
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

function named(paths: string[], mayBeMore = false): string {
  return `${paths.slice(0, NAMED).join(', ')}${mayBeMore || paths.length > NAMED ? ' and more' : ''}`
}

/** Most links spell out a path that the search reached. Seeing that is far cheaper than resolving them. */
async function withoutPlainlyCovered(
  call: Call,
  links: string[],
  options: SearchOptions,
  globs?: string[],
): Promise<string[]> {
  const { root } = call.workspace
  // Below a link, ".." does not lead to the directory before it in the path.
  if (options.followSymlinks || [options.path ?? []].flat().some((path) => resolve(root, path) !== root)) return links
  const targets = links.map((link) => spelledTarget(root, link))
  const distinct = [...new Set(targets)].filter((target) => target !== undefined)
  const files = await reachedFiles(call, distinct, options)
  const others = distinct.filter((target) => !files.includes(target)).map((target) => `${target}/`)
  const directories = await reachedDirectories(call, others, options, globs)
  const covered = new Set<string | undefined>([
    ...(globs ? [] : files),
    ...directories.map((path) => path.slice(0, -1)),
  ])
  return links.filter((_, index) => !covered.has(targets[index]))
}

/** The path in the root that a link's text names, unless it turns back on its way. Only the link itself is read. */
function spelledTarget(root: string, link: string): string | undefined {
  try {
    const text = readlinkSync(`${root}/${link}`)
    const target = posix.join(posix.dirname(link), text).replace(/\/$/, '')
    return /^\/|[\\:]|[^./]\.*\/+\.\.(\/|$)/.test(text) || /^\.\.?(\/|$)/.test(target) ? undefined : target
  } catch {
    return undefined
  }
}

/** Why each link cannot be followed, if it cannot. Most can, which one call shows. */
async function errorsOf({ workspace, signal }: Call, links: string[]): Promise<(SearchError | undefined)[]> {
  if (links.length === 0 || !(await pathError(workspace, links, signal))) return []
  return Promise.all(links.map((link) => pathError(workspace, link, signal)))
}

/** Where a link leads, from the root, with a final slash for a directory. Nothing, if the link has gone since. */
function targetOf(root: string, link: string): string | undefined {
  try {
    // The workspace has just resolved it, so these take microseconds: far less than handing them to a thread.
    const real = realpathSync.native(resolve(root, link))
    return relative(root, real).replaceAll(sep, '/') + (statSync(real).isDirectory() ? '/' : '')
  } catch {
    return undefined
  }
}

/** The links that lead to something that the search did not reach under its own name. In doubt, it did not. */
async function uncovered(call: Call, links: string[], options: SearchOptions, globs?: string[]): Promise<string[]> {
  const targets = links.map((link) => targetOf(call.workspace.root, link))
  const distinct = [...new Set(targets)].filter((target) => target !== undefined)
  const [files, directories] = await Promise.all([
    // To glob, a link's own name is the answer.
    globs
      ? []
      : reachedFiles(
          call,
          distinct.filter((target) => !target.endsWith('/')),
          options,
        ),
    reachedDirectories(
      call,
      distinct.filter((target) => target.endsWith('/')),
      options,
      globs,
    ),
  ])
  const covered = new Set<string | undefined>([...files, ...directories])
  return links.filter((_, index) => !covered.has(targets[index]))
}

async function reachedFiles(call: Call, files: string[], options: SearchOptions): Promise<string[]> {
  const globs = files.map((file) => unnamed(call, file))
  return files.length === 0 ? [] : ((await listed(call, globs, options))?.paths ?? [])
}

/**
 * The glob for just this path, as `[s]rc/[a].ts`. One that spelled out an ignored directory would enter it, and a
 * filter would walk the whole tree.
 */
function unnamed({ workspace }: Call, path: string): string {
  const segments = path.replace(/([^/])([^/]*)/gu, (_, first, rest) => `[${literally(first)}]${literally(rest)}`)
  return `${workspace.root}/${segments}`
}

async function reachedDirectories(
  call: Call,
  directories: string[],
  options: SearchOptions,
  globs: string[] = [],
): Promise<string[]> {
  const { root } = call.workspace
  // Only filters on the file's name select the same files by either way in.
  const isByName =
    globs.every((glob) => /^!?\*\*\/[^/]+$/.test(glob)) &&
    [options.include ?? []].flat().every((glob) => /^!?(\*\*\/)?\*[^/]*$/.test(glob))
  if (!isByName || options.exclude || options.maxDepth) return []
  const startOf = async (path: string): Promise<string> =>
    resolve(root, (await spelledPath(call.workspace, path, call.signal)) ?? path) + sep
  const starts = await Promise.all([options.path ?? '.'].flat().map(startOf))
  const isReached = async (directory: string): Promise<boolean> => {
    if (!starts.some((start) => (resolve(root, `./${directory}`) + sep).startsWith(start))) return false
    if (directory === '/') return true
    const anyFile = { ...options, include: undefined, type: undefined, limit: 0 }
    return (await listed(call, `${unnamed(call, directory)}**`, anyFile))?.truncated === true
  }
  const reached = await Promise.all(directories.map(isReached))
  return directories.filter((_, index) => reached[index])
}

function listed(
  { workspace }: Call,
  pattern: string | string[],
  options: SearchOptions,
): Promise<GlobResult | undefined> {
  const { path, include, exclude, type, includeIgnored, maxDepth, limit, signal } = options
  return workspace
    .glob(pattern, { path, include, exclude, type, includeIgnored, maxDepth, limit, signal })
    .catch(unlessRefused)
}
