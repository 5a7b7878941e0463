// Reads `path` as it was meant. A path that exists is taken as written; any other gets the first reading that does.

import { homedir } from 'node:os'
import { basename, posix, relative, resolve, sep } from 'node:path'
import { absenceNotes } from '../core/absent.js'
import { existingPaths } from '../core/anchor.js'
import { visible } from '../core/format.js'
import { hintsOf } from '../core/extras.js'
import type { SearchError } from '../index.js'
import { type ToolCall, unlessRefused } from './call.js'
import { quoted, splitList, unquoted } from './lists.js'
import { type Probe, runProbes, startClock } from './probes.js'
import { similarNames } from './similar-names.js'

/** Each reading costs a call of the engine, so a longer list is not worth repairing. */
const MAX_REPAIRED = 100
const MAX_EXPANDED = 1000

/** Throws the first path's error if none can be searched. */
export async function readPaths(call: ToolCall, written: string[] | undefined): Promise<string[] | undefined> {
  const { searcher, signal, notes } = call
  if (!written || written.length > MAX_REPAIRED || !(await searcher.pathError(written, signal))) return written
  const paths: string[] = []
  for (const path of written) {
    const meant = (await exists(call, path)) ? undefined : await repaired(call, path)
    if (meant) notes.push(`path does not exist as written, so it was read as ${summary(meant)}.`)
    paths.push(...(meant ?? [path]))
  }
  const { existing, missing } = await existingPaths(searcher, paths, signal)
  if (existing.length === 0) throw await withNearMisses(call, missing[0]!)
  for (const { message, path } of missing) notes.push(`Not searched: ${message}`, ...(await whyAbsent(call, path!)))
  return existing
}

function summary(paths: string[]): string {
  return paths.length <= 5 ? quoted(paths) : `${quoted(paths.slice(0, 3))} and ${paths.length - 3} more`
}

async function exists({ searcher, signal }: ToolCall, path: string): Promise<boolean> {
  return !(await searcher.pathError(path, signal))
}

async function repaired(call: ToolCall, path: string): Promise<string[] | undefined> {
  const single = await located(call, path)
  if (single) return single
  // White space is tried last, because names hold it too.
  for (const parts of [splitList(path, /[,|;\n]/), splitList(path)]) {
    if (parts.length < 2 || parts.length > MAX_REPAIRED) continue
    const found = await Promise.all(parts.map((part) => located(call, part)))
    if (found.some(Boolean)) return parts.flatMap((part, index) => found[index] ?? part)
  }
  if (!call.assist || (await call.searcher.pathError(path, call.signal))?.code !== 'NOT_FOUND') return undefined
  if ((await whyAbsent(call, path)).length > 0) return undefined
  // A stack trace has only the end of a path. A directory's name, such as "src", is too weak a clue to act on.
  const ending = await endingSo(call, path)
    .run({ ...startClock(call)(), limit: 1 }, startClock(call))
    .catch(unlessRefused)
  const isSure = ending?.paths.length === 1 && !ending.truncated && !ending.timedOut && !ending.paths[0]!.endsWith('/')
  return isSure ? ending.paths : undefined
}

function endingSo({ searcher }: ToolCall, path: string): Probe {
  const tail = withoutLine(path)
    .replaceAll('\\', '/')
    .replace(/^(\.?\/)+|\/$/g, '')
  return {
    change: 'Paths that end so',
    run: (limits) => searcher.glob(`**/${literally(tail)}`, { ...limits, entries: 'all' }),
  }
}

async function withNearMisses(call: ToolCall, error: SearchError): Promise<SearchError> {
  if (error.path === undefined) return error
  const absences = await whyAbsent(call, error.path)
  error.message += absences.map((note) => `\n[${visible(note)}]`).join('')
  if (!call.assist || absences.length > 0) return error
  const probes = [endingSo(call, error.path), !error.suggestion && similarNames(call, withoutLine(error.path))]
  const notes = await runProbes(probes, startClock(call), 'looking for near misses', 5)
  error.message += notes.map((note) => `\n[${visible(note)}]`).join('')
  return error
}

/** Notes, if a missing path lies outside a sparse checkout or in a submodule that is not checked out. */
async function whyAbsent({ searcher, signal }: ToolCall, path: string): Promise<string[]> {
  const glob = literally(relative(searcher.root, resolve(searcher.root, withoutLine(path))).replaceAll(sep, '/'))
  const outcome = await searcher.glob(glob, { entries: 'all', signal, hints: true }).catch(unlessRefused)
  return absenceNotes(
    hintsOf(outcome ?? {}).absent.filter(({ reason }) => reason !== 'repository'),
    true,
  )
}

/** "file.ts:12" is how results name a line. */
function withoutLine(path: string): string {
  return unquoted(path).replace(/(:\d+){1,2}$/, '')
}

/** The glob that matches just this path. */
export function literally(path: string): string {
  return path.replace(/[^\w/]/gu, '\\$&')
}

/** What one path stands for, in another spelling or as a glob. */
async function located(call: ToolCall, path: string): Promise<string[] | undefined> {
  // "src/**" is all of "src".
  const bare = withoutLine(path)
    .replace(/^\*\*(\/\*)?$/, '.')
    .replace(/[\\/]\*\*([\\/]\*)?$/, '')
  const spellings = [path, ...spellingsOf(call, bare)]
  for (const spelling of spellings) if (await exists(call, spelling)) return [spelling]
  for (const glob of spellings.slice(1).filter((spelling) => /[*?{[]/.test(spelling))) {
    const matches = await expanded(call, glob)
    if (matches.length > 0) return matches
  }
  return undefined
}

/**
 * The text itself, then with "/" for "\", with "~" expanded, from the root if it starts with "/" or the root's name, and
 * without a stray character in front.
 */
export function spellingsOf(call: ToolCall, text: string): string[] {
  const slashed = text
    .replace(/\\+(?![[\]{}()])/g, '/')
    .replace(/^file:\/\//, '')
    .replace(/^~(?=\/|$)/, () => homedir())
  const fromRoot = slashed.replace(/^\/+/, '')
  const name = `${basename(call.searcher.root)}/`
  const belowName = `${fromRoot}/`.startsWith(name) ? fromRoot.slice(name.length) || '.' : ''
  const spellings = text.startsWith('~') ? [text, slashed] : [text, slashed, fromRoot, belowName]
  // As in "@src/a.ts", which is how a prompt mentions a file.
  const bare = text.replace(/^(?:[\s@:#>=,;|$+-]|\p{Cf}){1,3}/u, '')
  return [...new Set(bare === text || !bare ? spellings : [...spellings, ...spellingsOf(call, bare)])].filter(Boolean)
}

/** The files and directories that match, less those inside another. A glob without a slash matches at any depth. */
async function expanded({ searcher, signal }: ToolCall, glob: string): Promise<string[]> {
  const anywhere = deepened(glob.includes('/') ? glob : `**/${glob}`)
  const result = await searcher.glob(anywhere, { entries: 'all', limit: MAX_EXPANDED, signal }).catch(unlessRefused)
  if (result?.truncated || result?.timedOut) {
    throw new Error(
      `path: ${quoted([glob])} is a glob with too many matches. Give a directory as path, and the glob as grep's glob or glob's pattern.`,
    )
  }
  const matches = new Set(result?.paths)
  const isCovered = (path: string): boolean => {
    const parent = posix.dirname(path)
    return parent !== '.' && (matches.has(`${parent}/`) || isCovered(parent))
  }
  return [...matches].filter((path) => !isCovered(path))
}

/** Two stars cross directories only as a whole segment, so those that start a name get a segment of their own. */
export function deepened(glob: string): string {
  return glob.replace(/(?<=^!?|\/)\*\*(?=[^/*(])/g, '**/*')
}
