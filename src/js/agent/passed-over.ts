// Tells the model of the links and worktrees that a search did not enter, in one line for each kind.

import { realpath, stat } from 'node:fs/promises'
import { relative, resolve, sep } from 'node:path'
import { pathError } from '../core/internal.js'
import type { Outcome, SearchOptions } from '../index.js'
import { type Call, unlessRefused } from './call.js'

/** How many `passedOver` holds at most. */
const LISTED = 20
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
  const fates = await Promise.all(links.map((link) => fateOf(call, link, options, globs)))
  const missed = links.filter((_, index) => fates[index] === 'missed')
  const outside = links.filter((_, index) => fates[index] === 'outside')
  const mayBeMore = passedOver.length === LISTED && !options.followSymlinks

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

/** `idle` means that following the link would show nothing new. */
async function fateOf(
  call: Call,
  link: string,
  options: SearchOptions,
  globs: string[] | undefined,
): Promise<'missed' | 'outside' | 'idle'> {
  const { workspace, signal } = call
  const error = await pathError(workspace, link, signal)
  if (error) return error.code === 'OUTSIDE_ROOT' ? 'outside' : 'idle'
  // The link may have gone since.
  const isCovered = await coversTarget(call, link, options, globs).catch(() => false)
  signal?.throwIfAborted()
  return isCovered ? 'idle' : 'missed'
}

/** Whether the search reached all that the link leads to, under its own name. In doubt, it did not. */
async function coversTarget(
  { workspace }: Call,
  link: string,
  options: SearchOptions,
  globs: string[] | undefined,
): Promise<boolean> {
  const real = await realpath(resolve(workspace.root, link))
  const target = relative(workspace.root, real).replaceAll(sep, '/')
  const exactly = `${workspace.root}/${target.replace(/[^\w/]/gu, '\\$&')}`
  const reaches = async (pattern: string, changed?: SearchOptions): Promise<boolean> => {
    const { path, include, exclude, type, includeIgnored, maxDepth, signal } = { ...options, ...changed }
    const filters = { path, include, exclude, type, includeIgnored, maxDepth, signal }
    return (await workspace.glob(pattern, { ...filters, limit: 0 }).catch(unlessRefused))?.truncated === true
  }
  // A pattern that spells out an ignored directory enters it, and a filter does not.
  const isVisible = (glob: string): Promise<boolean> => reaches('**', { include: glob, type: undefined })
  // To glob, a link's own name is the answer.
  if (!(await stat(real)).isDirectory()) return !globs && (await reaches(exactly)) && isVisible(exactly)

  // Only filters on the file's name select the same files by either way in.
  const isByName =
    (globs ?? []).every((glob) => /^!?\*\*\/[^/]+$/.test(glob)) &&
    [options.include ?? []].flat().every((glob) => /^!?(\*\*\/)?\*[^/]*$/.test(glob))
  const isInScope = [options.path ?? '.']
    .flat()
    .some((path) => (real + sep).startsWith(resolve(workspace.root, path) + sep))
  if (!isByName || !isInScope || options.exclude || options.maxDepth) return false
  return target === '' || isVisible(`${exactly}/**`)
}
