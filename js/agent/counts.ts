// Counts all the matches of a search. They come in pages, so that a broad search does not hold the event loop.

import { plural } from '../core/format.js'
import type { GrepArguments } from '../core/searcher.js'
import type { GrepCountsResult, GrepOutcome } from '../index.js'
import type { ToolCall } from './call.js'

export type FileCount = GrepCountsResult['counts'][number]

export interface Totals {
  matches: number
  files: number
}

/** `each` gets every matching file in path order, with the totals of those before it. */
export async function countAll(
  { searcher }: ToolCall,
  patterns: string[],
  options: GrepArguments,
  each?: (file: FileCount, before: Totals) => void,
): Promise<Totals & { outcome: GrepOutcome }> {
  const totals = { matches: 0, files: 0 }
  let outcome: GrepCountsResult | undefined
  for await (outcome of searcher.countPages(patterns, options)) {
    for (const file of outcome.counts) {
      each?.(file, totals)
      totals.matches += file.count
      totals.files++
    }
  }
  return { ...totals, outcome: outcome! }
}

export function inWords({ matches, files }: Totals, { complete }: GrepOutcome): string {
  return `${complete ? '' : 'at least '}${plural(matches, 'match', 'matches')} in ${plural(files, 'file')}`
}
