// Fits a page of entries into a size, for the adapters whose reader is a model.

import type { Extras } from './extras.js'
import type { Match } from './types.js'

/** Keeps a search from making much more than a page of `chars` could show. Its entries repeat the context that they share. */
export function withinBudget(chars: number): Extras {
  return { maxBytes: 256 * chars, maxEntryLength: chars }
}

/** The largest count up to `most` that fits, or 0. Every count below one that fits must fit too. */
export function mostThatFit(most: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, most]
  // Most pages fit whole, so that is tried first.
  for (let count = most; low < high; count = Math.ceil((low + high) / 2)) {
    if (fits(count)) low = count
    else high = count - 1
  }
  return low
}

/** At most `length` UTF-16 units, with a mark where it was cut. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(0, length - 1)).replace(/\p{Cs}$/u, '')}…`
}

/** The match without its context, and with at most `length` units of text from shortly before its first range. */
export function narrowed({ before: _before, after: _after, ...match }: Match, length: number = Infinity): Match {
  if (match.text.length <= length) return match
  const earliest = Math.max(0, (match.ranges[0]?.[0] ?? 0) - (length >> 2))
  const start = /^\p{Cs}/u.test(match.text.slice(earliest)) ? earliest + 1 : earliest
  const text = match.text.slice(start, start + length).replace(/\p{Cs}$/u, '')
  const ranges = match.ranges.map(([from, to]): [number, number] => [from - start, Math.min(to - start, text.length)])
  return {
    ...match,
    text,
    ranges: ranges.filter(([from, to]) => from <= to),
    clipped: { start: (match.clipped?.start ?? 0) + start, lineLength: match.clipped?.lineLength ?? match.text.length },
  }
}
