// What grep adds to a page: near misses if it is empty, and the unseen files if it is full.

import { plural } from '../core/format.js'
import type { Call } from './call.js'
import type { Search } from './grep-pattern.js'
import { outOfTime, startClock } from './probes.js'

/** Names the files with the most matches from `next` on, so that one noisy file cannot hide the rest. */
export async function unseenFiles(call: Call, { patterns, options }: Search, next: number): Promise<string[]> {
  const { counts, timedOut, complete } = await call.workspace.grepCounts(patterns, {
    ...options,
    ...startClock(call)(),
  })
  let total = 0
  const unseen = counts
    .map(({ path, count }) => ({ path, count: Math.min(count, (total += count) - next) }))
    .filter(({ count }) => count > 0)
  const top = unseen
    .toSorted((a, b) => b.count - a.count)
    .slice(0, 5)
    .map(({ path, count }) => `${path} (${count})`)
  const amount = `${complete ? '' : 'at least '}${plural(total - next, 'match', 'matches')} in ${plural(unseen.length, 'file')}`
  const notes = unseen.length > 0 ? [`Not shown: ${amount}, most in ${top.join(', ')}`] : []
  return timedOut ? [...notes, outOfTime('counting the unseen matches')] : notes
}
