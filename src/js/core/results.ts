// Turns the engine's answers into the results of `Workspace`.

import type { Answer } from './call.js'
import { formatCounts } from './format.js'
import { matchesIn } from './records.js'
import type { GlobResult, GrepCountsResult, GrepFilesResult, GrepOutcome, GrepResult, Match } from './types.js'

/** Matches that need more of the free heap than this are made at once, so that the next call sees it taken. */
const LAZY_HEAP_SHARE = 1 / 8

export function matchesResult(answer: Answer): GrepResult {
  const isLazy = answer.records.length > 1 && answer.heapShare < LAZY_HEAP_SHARE
  const result = { text: joined(answer.pieces), matches: isLazy ? [] : matchesIn(answer.records), ...outcomeOf(answer) }
  if (isLazy) makeMatchesOnDemand(result, answer.records)
  return result
}

/** A caller who reads only `text` does not pay for the objects. The first read leaves a plain property. */
function makeMatchesOnDemand(result: GrepResult, records: Buffer[]): void {
  let matches: Match[] | undefined
  const settle = (holder: object, value: Match[]): Match[] => {
    // A frozen result keeps the getter.
    Reflect.defineProperty(holder, 'matches', { value, writable: true, enumerable: true, configurable: true })
    return value
  }
  Object.defineProperty(result, 'matches', {
    get: () => settle(result, (matches ??= matchesIn(records.splice(0)))),
    set(this: object, value: Match[]) {
      settle(this, value)
    },
  })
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
