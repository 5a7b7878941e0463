// The order in which pages hand out matches: the files take turns, a few matches at a time.
//
// It depends on nothing but the survey. So an offset means the same in every call, and the pages hold each match once.

import type { MatchingFile } from './survey.js'

const MATCHES_PER_TURN = 3
const NOISY_SAMPLE = 1

export interface Hit {
  file: MatchingFile
  /** Among the file's hits, from 0. */
  index: number
}

/** Up to `most` hits from `offset` on. The rest of the noisy files shares no page with what comes before it. */
export function hitsFrom(files: MatchingFile[], offset: number, most: number): Hit[] {
  const early = files.reduce((total, file) => total + earlyShare(file), 0)
  const end = Math.min(offset + most, offset < early ? early : Infinity)
  const hits: Hit[] = []
  deal(files, end, (file, place, position) => {
    if (position >= offset) hits.push({ file, index: hitAt(file, place) })
  })
  return hits
}

/** How many matches of each file come before `offset`. */
export function countsBefore(files: MatchingFile[], offset: number): Map<MatchingFile, number> {
  const counts = new Map<MatchingFile, number>()
  deal(files, offset, (file, place) => counts.set(file, place + 1))
  return counts
}

function earlyShare(file: MatchingFile): number {
  return file.isNoisy ? NOISY_SAMPLE : file.count
}

/** Visits the first `count` matches, each with its place in its file's order and its position in the whole. */
function deal(
  files: MatchingFile[],
  count: number,
  visit: (file: MatchingFile, place: number, position: number) => void,
): void {
  const early = files.map((file) => ({ file, from: 0, to: earlyShare(file) }))
  const late = files.filter(({ isNoisy }) => isNoisy).map((file) => ({ file, from: NOISY_SAMPLE, to: file.count }))
  let position = 0
  for (let shares of [early, late]) {
    for (; shares.length > 0; shares = shares.filter(({ from, to }) => from < to)) {
      for (const share of shares) {
        for (const end = Math.min(share.from + MATCHES_PER_TURN, share.to); share.from < end; share.from++) {
          if (position === count) return
          visit(share.file, share.from, position++)
        }
      }
    }
  }
}

/** A file gives its likely definitions first, and then its other hits from the top. */
function hitAt({ likely }: MatchingFile, place: number): number {
  if (place < likely.length) return likely[place]![0]
  const taken = likely.map(([hit]) => hit).sort((a, b) => a - b)
  return taken.reduce((index, hit) => (hit <= index ? index + 1 : index), place - likely.length)
}
