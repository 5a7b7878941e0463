// Turns a call's arguments into the request that `src/query/request.rs` reads.

import { isRegExp } from 'node:util/types'
import { SearchError } from './error.js'
import type { Extras } from './extras.js'
import {
  checkOptions,
  checkValue,
  findRules,
  globRules,
  grepRules,
  nameOrPath,
  questionRules,
  type Source,
  someTexts,
  text,
} from './options.js'
import type { GlobOptions, GrepOptions, OneOrMany, Pattern, SearchOptions } from './types.js'

/** What the entries of the result are. */
export type Goal = 'matches' | 'files' | 'counts' | 'paths' | 'find'

export interface Request extends Omit<GrepOptions, 'context'>, GlobOptions, Extras {
  goal: Goal
  patterns: OneOrMany
  /** The course's contract: files are read verbatim, and the result is plain text. */
  verbatim?: boolean
  includeGit?: boolean
  streamed?: boolean
  /** When the tool call that makes this search began. */
  asOf?: number
}

export function grepRequest(goal: Goal, pattern: Pattern, options: GrepOptions | undefined, source?: Source): Request {
  const { context = 0, ...checked } = checkOptions(options, grepRules, source)
  const defaults = { includeHidden: true, before: context, after: context, maxLineLength: 10_000 }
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

export function globRequest(pattern: OneOrMany, options: GlobOptions | undefined, source?: Source): Request {
  checkValue('pattern', pattern, someTexts)
  return { goal: 'paths', patterns: pattern, includeHidden: true, ...checkOptions(options, globRules, source) }
}

export function findRequest(query: string, options: GlobOptions | undefined, source?: Source): Request {
  checkValue('query', query, nameOrPath)
  const checked = checkOptions(options, findRules, source)
  return { goal: 'find', patterns: query, includeHidden: true, limit: 20, ...checked }
}

export function questionRequest(question: string, options: SearchOptions | undefined, source?: Source): Request {
  checkValue('question', question, text)
  const checked = checkOptions(options, questionRules, source)
  return { goal: 'matches', patterns: question, includeHidden: true, limit: 10, ...checked }
}

const LISTS = new Set(['patterns', 'path', 'only', 'include', 'exclude', 'type'])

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

export function wellFormed(string: string): string {
  return string.toWellFormed()
}

function escapeSurrogates(source: string): string {
  if (source.isWellFormed()) return source
  return source.replace(/\\?(\p{Cs})|\\[^]/gu, (kept, lone?: string) =>
    lone ? `\\u${lone.charCodeAt(0).toString(16)}` : kept,
  )
}
