// The first search of a rich answer: every matching file, summed up by the engine and put in order of interest.

import { withExtras } from '../../core/internal.js'
import type { GrepCountsResult } from '../../index.js'
import type { Call } from '../call.js'
import type { Search } from '../grep-pattern.js'
import { LAST_TIER, PROSE_OR_DATA, tierOf } from './tiers.js'

/** As `src/search/scan/survey.rs` writes it. */
interface Summary {
  path: string
  count: number
  bytes: number
  /** The matching lines that are too long to show whole. */
  longLines?: number
  /** Its first lines say so. */
  isGenerated?: boolean
  /** The few hits that look most like a definition of what was asked for: each one's number, and its closeness. */
  likely?: [hit: number, closeness: number][]
}

export interface MatchingFile extends Required<Summary> {
  /** In path order. */
  place: number
  tier: number
  /** Its matching lines are mostly too long to read, so it shows a sample until every other file is done. */
  isNoisy: boolean
}

/** A match holds all of a definition's name, holds a part of it, or only lies before it in the line. */
export const [WHOLE_NAME, PART_OF_NAME, BEFORE_NAME] = [3, 2, 1]

export async function survey(call: Call, { patterns, options }: Search): Promise<[MatchingFile[], GrepCountsResult]> {
  const outcome = await call.workspace.grepCounts(patterns, withExtras(options, { goal: 'survey' }))
  const files = (outcome.counts as Summary[]).map(
    ({ longLines = 0, isGenerated = false, likely = [], ...file }, place) => {
      const isMostlyLong = longLines > file.count / 2
      const tier = tierOf(file.path, { isGenerated, isMostlyLong })
      // A sentence can look like a definition.
      if (tier === PROSE_OR_DATA) likely.length = 0
      return { ...file, longLines, isGenerated, likely, place, tier, isNoisy: isMostlyLong && longLines > 3 }
    },
  )
  return [inOrderOfInterest(files, (file) => file.likely[0]?.[1] ?? 0), outcome]
}

export function totalOf(files: MatchingFile[]): number {
  return files.reduce((total, { count }) => total + count, 0)
}

/** `closeness` is that of a file's best definition. The sort keeps ties in the order that it was given. */
export function inOrderOfInterest<File extends { tier: number }>(
  files: File[],
  closeness: (file: File) => number,
): File[] {
  // A whole name beats a part of one, whatever kind of file it is in. Below that, the kind decides.
  const rank = (file: File): number => {
    const best = closeness(file) >= PART_OF_NAME && file.tier < LAST_TIER ? closeness(file) : 0
    return (WHOLE_NAME - best) * 10 + file.tier
  }
  return files
    .map((file) => ({ file, rank: rank(file) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ file }) => file)
}
