// Turns the engine's answers into the results of `Workspace`.

import type { Answer } from './call.js'
import { deferMatches } from './deferred-matches.js'
import { formatCounts } from './format.js'
import { matchesIn } from './records.js'
import type { GlobResult, GrepCountsResult, GrepFilesResult, GrepOutcome, GrepResult } from './types.js'

export function matchesResult(answer: Answer): GrepResult {
  const result: GrepResult = { text: joined(answer.pieces), matches: [], ...outcomeOf(answer) }
  if (!deferMatches(result, answer)) result.matches = matchesIn(answer.records)
  return result
}

/** Joins lines. Unlike `join`, this does not copy a large result a second time. */
export function joined([first = '', ...others]: string[]): string {
  return others.reduce((all, piece) => `${all}\n${piece}`, first)
}

export function filesResult(answer: Answer): GrepFilesResult {
  const { text, paths } = pathsIn(answer)
  return { text, files: paths, ...outcomeOf(answer) }
}

export function countsResult(answer: Answer): GrepCountsResult {
  const counts: GrepCountsResult['counts'] = concatenated(answer.pieces.map((piece) => JSON.parse(`[${piece}]`)))
  return { text: formatCounts(counts), counts, ...outcomeOf(answer) }
}

export function pathsResult(answer: Answer): GlobResult {
  const { filesSearched: _searched, binaryFiles: _binary, ...outcome } = outcomeOf(answer)
  return { ...pathsIn(answer), ...outcome }
}

function pathsIn({ pieces }: Answer): { text: string; paths: string[] } {
  const paths = concatenated(pieces.map((piece) => piece.split('\n')))
  if (!pieces.some((piece) => piece.includes('\0'))) return { text: joined(pieces), paths }
  return { text: joined(pieces.map(withLineBreaks)), paths: paths.map(withLineBreaks) }
}

/** The engine writes a NUL for a line break in a name. */
export function withLineBreaks(path: string): string {
  return path.replaceAll('\0', '\n')
}

function concatenated<Entry>([first = [], ...others]: Entry[][]): Entry[] {
  return others.length > 0 ? first.concat(...others) : first
}

function outcomeOf({ outcome: { endOffset, ...outcome } }: Answer): Omit<GrepOutcome, 'text'> {
  const complete = !outcome.truncated && !outcome.timedOut && outcome.skippedCount === 0
  return { complete, ...outcome, ...(outcome.truncated && { nextOffset: endOffset }) }
}
