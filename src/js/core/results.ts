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
  const files = entriesOf<string>(answer)
  return { text: files.join('\n'), files, ...outcomeOf(answer) }
}

export function countsResult(answer: Answer): GrepCountsResult {
  const counts = entriesOf<GrepCountsResult['counts'][number]>(answer)
  return { text: formatCounts(counts), counts, ...outcomeOf(answer) }
}

export function pathsResult(answer: Answer): GlobResult {
  const { files, text, filesSearched: _searched, binaryFiles: _binary, ...outcome } = filesResult(answer)
  return { text, paths: files, ...outcome }
}

function entriesOf<Entry>({ pieces }: Answer): Entry[] {
  return ([] as Entry[]).concat(...pieces.map((piece) => JSON.parse(`[${piece}]`)))
}

function outcomeOf({ outcome: { endOffset, ...outcome } }: Answer): Omit<GrepOutcome, 'text'> {
  const complete = !outcome.truncated && !outcome.timedOut && outcome.skippedCount === 0
  return { complete, ...outcome, ...(outcome.truncated && { nextOffset: endOffset }) }
}
