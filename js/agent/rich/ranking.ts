// What the engine returns for a rich answer: the hits that the page may show, and a summary of the whole result.
// `src/rank/` decides which hits those are.

import { withinBudget } from '../../core/budget.js'
import type { GrepOutcome, Match, Scope } from '../../index.js'
import type { ToolCall } from '../call.js'
import type { Search } from '../grep-pattern.js'

/** The closeness of a match to a definition's name. It is 1 for a match before the name. */
export const PART_OF_NAME = 2
export const WHOLE_NAME = 3
/** The first tier. */
export const SOURCE = 0

export interface Definition extends Scope {
  /** Where it starts, with its decorators. */
  firstLine: number
  /** Where the comment above it starts. */
  commentLine: number
  /** The text of `line`, if that is above the match. */
  heading: string
}

export interface MatchingFile {
  path: string
  /** In order of interest, as far as that can be told without parsing. */
  order: number
  /** Its kind, such as source or test. */
  tier: number
}

export interface Found extends Match {
  /** Its index in `candidates`. */
  candidate: number
  file: MatchingFile
  /** Lower comes first. */
  interest: number
  scopes: Definition[]
  /** With `only_matching`, its number in the file, which orders the matches of one line. */
  part?: number
  /** How many lines follow in a short call that the match opens. */
  callLines?: number
  /** The definition that the match is, and how closely it matches the name. */
  defines?: { definition: Definition; closeness: number }
}

/** A file or a directory, the matches there that come after the candidates, and the `order` of the first file with any. */
export interface Place {
  path: string
  count: number
  order: number
}

export interface Summary {
  matches: number
  files: number
  hasSource: boolean
  /** The file of each hit that the page may show, in the order in which pages hand them out. */
  candidates: MatchingFile[]
  /** How many of the first candidates fitted the budget, and were read. */
  fetched: number
  /** By file, then by top directory, and so on down. Each level has the largest places, and those with a candidate. */
  rest: Place[][]
}

export interface Ranking extends Summary {
  /** For each candidate that was read. One that has vanished since the files were ranked is undefined. */
  found: (Found | undefined)[]
  outcome: Omit<GrepOutcome, 'text'>
}

/** A namespace says too little to count. */
export function innermost({ scopes }: Found): Definition | undefined {
  return scopes.findLast(({ kind }) => kind !== 'module')
}

/** For a call that ended before it searched. */
const NOTHING_RANKED: Summary = { matches: 0, files: 0, hasSource: false, candidates: [], fetched: 0, rest: [] }

export async function rank(
  call: ToolCall,
  { patterns, options }: Search,
  page: { offset: number; limit: number; before: number; after: number },
): Promise<Ranking> {
  const all = { ...options, ...page, maxLineLength: 500, ...withinBudget(call.maxChars + 16_000) }
  const { matches, summary, ...outcome } = await call.searcher.rank(patterns, all)
  const whole = (summary ?? NOTHING_RANKED) as Summary
  const { candidates, fetched } = whole
  const found: Ranking['found'] = Array.from({ length: fetched })
  for (const match of matches as Found[])
    found[match.candidate] = Object.assign(match, { file: candidates[match.candidate] })
  // A deadline or a full heap cut the result short, so the page ends at the first gap and skips nothing.
  if ((outcome.truncated || outcome.timedOut) && found.includes(undefined)) found.length = found.indexOf(undefined)
  return { ...whole, found, outcome }
}
