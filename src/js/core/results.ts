// Turns the engine's answers into the results of `Workspace`.

import type { Answer } from './engine.js'
import { formatCounts, formatMatches } from './format.js'
import type { Request } from './request.js'
import type { GlobResult, GrepCountsResult, GrepFilesResult, GrepOutcome, GrepResult, Match } from './types.js'

export function matchesResult(answer: Answer, request: Request): GrepResult {
  const matches = entriesOf<Match>(answer)
  return { text: formatMatches(matches), matches, ...outcomeOf(answer, request, matches) }
}

export function filesResult(answer: Answer, request: Request): GrepFilesResult {
  const files = entriesOf<string>(answer)
  return { text: files.join('\n'), files, ...outcomeOf(answer, request, files) }
}

export function countsResult(answer: Answer, request: Request): GrepCountsResult {
  const counts = entriesOf<GrepCountsResult['counts'][number]>(answer)
  return { text: formatCounts(counts), counts, ...outcomeOf(answer, request, counts) }
}

export function pathsResult(answer: Answer, request: Request): GlobResult {
  const { files, text, filesSearched: _searched, binaryFiles: _binary, ...outcome } = filesResult(answer, request)
  return { text, paths: files, ...outcome }
}

function entriesOf<Entry>({ pieces }: Answer): Entry[] {
  return ([] as Entry[]).concat(...pieces.map((piece) => JSON.parse(`[${piece}]`)))
}

function outcomeOf({ outcome }: Answer, { offset = 0 }: Request, entries: unknown[]): Omit<GrepOutcome, 'text'> {
  const complete = !outcome.truncated && !outcome.timedOut && outcome.skippedCount === 0
  return { complete, ...outcome, ...(outcome.truncated && { nextOffset: offset + entries.length }) }
}
