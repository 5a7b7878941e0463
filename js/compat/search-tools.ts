import { relative, resolve, sep } from 'node:path'
import { searcherOf } from '../core/internal.js'
import { formatGaps, messageOf } from '../core/format.js'
import { type Line, type Outcome, SearchError, Workspace } from '../index.js'
import { anyTexts, checkOptions, checkValue, count, flag, text } from '../core/options.js'
import type { GlobOutput, GlobParameters, GrepOutput, GrepParameters, SearchTools } from './types.js'

const EXCLUDED = ['**/node_modules/**', '**/.git/**', '**/dist/**', '**/.turbo/**']

const globRules = { pattern: text, cwd: text, dot: flag, absolute: flag, onlyFiles: flag, maxResults: count(0) }
const grepRules = {
  pattern: text,
  isRegex: flag,
  includePatterns: anyTexts,
  excludePatterns: anyTexts,
  contextLines: count(0),
  maxResults: count(0),
  searchPath: text,
}

/** cliq's SearchTools as promises. They reject with tagged errors, so `Effect.catchTag` works on them. */
export function searchTools(root: string | Workspace): SearchTools {
  const workspace = root instanceof Workspace ? root : new Workspace(root)
  return {
    glob: (parameters, { signal } = {}) => glob(workspace, parameters, signal).catch((error) => rethrow(error, signal)),
    grep: (parameters, { signal } = {}) => grep(workspace, parameters, signal).catch((error) => rethrow(error, signal)),
  }
}

async function glob(workspace: Workspace, parameters: GlobParameters, signal?: AbortSignal): Promise<GlobOutput> {
  const {
    pattern = '',
    cwd = '.',
    dot = false,
    absolute,
    onlyFiles = true,
    maxResults = 1000,
  } = checkOptions(parameters, globRules)
  const entries = onlyFiles ? 'files' : 'all'
  // Whole strings sort differently from a walk, so the cap applies to the full list.
  const result = await workspace.glob(pattern, { path: cwd, includeHidden: dot, includeIgnored: true, entries, signal })
  if (result.truncated) throw new Error('The list of paths is over 64 MiB')

  const slashed = (path: string): string => path.replaceAll(sep, '/')
  const base =
    (await searcherOf(workspace).spelledPath(cwd, signal)) ??
    slashed(relative(workspace.root, resolve(workspace.root, cwd)))
  const prefix = base && `${base}/`
  const spell = (path: string): string => {
    if (absolute) return slashed(resolve(workspace.root, path))
    return path.startsWith(prefix) ? path.slice(prefix.length) : slashed(relative(`/${base}`, `/${path}`))
  }
  const all = result.paths
    .filter((path) => !(onlyFiles && path.endsWith('/')))
    .map((path) => spell(path.replace(/\/$/, '')))
  const matches = all.sort().slice(0, maxResults)
  return {
    pattern,
    matches,
    count: matches.length,
    truncated: all.length > maxResults,
    cwd: absolute ? spell(base) : base,
    ...gaps(result, all),
  }
}

async function grep(workspace: Workspace, parameters: GrepParameters, signal?: AbortSignal): Promise<GrepOutput> {
  const {
    pattern,
    isRegex = false,
    contextLines = 2,
    maxResults = 100,
    ...filters
  } = checkOptions(parameters, grepRules)
  checkValue('pattern', pattern, text)
  if (!pattern?.trim()) throw Object.assign(new Error('The pattern is blank'), { _tag: 'EmptyPattern', pattern })
  const result = await workspace.grep(pattern, {
    path: filters.searchPath,
    include: filters.includePatterns,
    exclude: filters.excludePatterns ?? EXCLUDED,
    includeHidden: false,
    syntax: isRegex ? 'regex' : 'literal',
    context: contextLines,
    limit: maxResults,
    maxLineLength: Infinity,
    signal,
  })
  const trimmed = (line: Line): string => line.text.trimEnd()
  const matches = result.matches.map((match) => ({
    filePath: match.path,
    lineNumber: match.line,
    content: trimmed(match),
    contextBefore: match.before?.map(trimmed) ?? [],
    contextAfter: match.after?.map(trimmed) ?? [],
  }))
  return {
    pattern,
    isRegex,
    filesSearched: result.filesSearched,
    truncated: result.truncated,
    matches,
    ...gaps(result, matches),
  }
}

/** A skip costs no other result. With nothing else to show it is a failure, or it would pass for "no matches". */
function gaps(outcome: Outcome, entries: unknown[]): { incomplete?: string } {
  const incomplete = formatGaps(outcome)
  if (outcome.timedOut || (incomplete && entries.length === 0)) throw new Error(incomplete)
  return incomplete ? { incomplete } : {}
}

function rethrow(error: unknown, signal: AbortSignal | undefined): never {
  if (signal?.aborted || '_tag' in Object(error)) throw error
  const refused = error instanceof SearchError && (error.code === 'OUTSIDE_ROOT' || error.code === 'DENIED')
  throw Object.assign(
    new Error(messageOf(error)),
    refused ? { _tag: 'FileAccessDenied', path: error.path ?? '.' } : { _tag: 'SearchFailed', cause: error },
  )
}
