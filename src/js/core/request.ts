// Turns a call's arguments into the request that `src/query/request.rs` reads.

import { isRegExp } from 'node:util/types'
import { SearchError } from './error.js'
import { EXTRAS, type Extras, type WithExtras } from './internal.js'
import { checkOptions, checkValue, findRules, globRules, grepRules, nameOrPath, someTexts } from './options.js'
import type { GlobOptions, GrepOptions, OneOrMany, Pattern } from './types.js'

export interface Request extends Omit<GrepOptions, 'context'>, GlobOptions, Omit<Extras, 'goal'> {
  goal: 'matches' | 'files' | 'counts' | 'survey' | 'paths' | 'find' | 'warm' | 'save' | 'check'
  patterns: OneOrMany
  /** The course's contract: files are read verbatim, and the result is plain text. */
  course?: boolean
  includeGit?: boolean
  streamed?: boolean
}

export function grepRequest(
  goal: Request['goal'],
  pattern: Pattern,
  options: WithExtras<GrepOptions> | undefined,
): Request {
  const { context = 0, ...checked } = checkOptions(options, grepRules)
  const defaults = { includeHidden: true, before: context, after: context, maxLineLength: 10_000, ...options?.[EXTRAS] }
  if (!isRegExp(pattern)) {
    checkValue('pattern', pattern, someTexts)
    return { goal, patterns: pattern, ...defaults, ...checked }
  }
  if (/[^dgim]/.test(pattern.flags)) {
    throw new SearchError(
      'INVALID_ARGUMENT',
      `A RegExp pattern may have the flags d, g, i and m only, not "${pattern.flags}"`,
      { argument: 'pattern' },
    )
  }
  const ignoreCase = pattern.ignoreCase || checked.ignoreCase
  return { goal, patterns: pattern.source, ...defaults, ...checked, syntax: 'javascript', ignoreCase }
}

export function globRequest(pattern: OneOrMany, options: WithExtras<GlobOptions> | undefined): Request {
  checkValue('pattern', pattern, someTexts)
  return {
    goal: 'paths',
    patterns: pattern,
    includeHidden: true,
    ...options?.[EXTRAS],
    ...checkOptions(options, globRules),
  }
}

export function findRequest(query: string, options: WithExtras<GlobOptions> | undefined): Request {
  checkValue('query', query, nameOrPath)
  return {
    goal: 'find',
    patterns: query,
    includeHidden: true,
    limit: 20,
    ...options?.[EXTRAS],
    ...checkOptions(options, findRules),
  }
}

const LISTS = new Set(['patterns', 'path', 'include', 'exclude', 'type'])

/** JSON has no Infinity, and Rust no lone surrogates. */
export function encode(request: Request): string {
  const fields: Record<string, unknown> = {}
  for (const name of Object.keys(request)) {
    if (name === 'timeoutMs' || name === 'signal') continue
    const value = request[name as keyof Request]
    if (LISTS.has(name)) {
      const clean = name === 'patterns' && request.syntax === 'javascript' ? escapeSurrogates : wellFormed
      fields[name] = typeof value === 'string' ? [clean(value)] : (value as readonly string[]).map(clean)
    } else {
      fields[name] = typeof value === 'number' ? Math.min(value, Number.MAX_SAFE_INTEGER) : value
    }
  }
  return JSON.stringify(fields)
}

export function wellFormed(text: string): string {
  return text.toWellFormed()
}

function escapeSurrogates(source: string): string {
  if (source.isWellFormed()) return source
  return source.replace(/\\?(\p{Cs})|\\[^]/gu, (kept, lone?: string) =>
    lone ? `\\u${lone.charCodeAt(0).toString(16)}` : kept,
  )
}
