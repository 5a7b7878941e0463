// Tells the model what lies beyond a page: how much, where, and how to get it.

import { plural } from '../../core/format.js'
import type { MatchingFile, Place, Summary } from './ranking.js'

const MAX_PLACES = 6

/** Nothing, if the page that shows the first `count` candidates from `offset` on is the last. */
export function restNotes({ matches, files, candidates, rest }: Summary, offset: number, count: number): string[] {
  const next = offset + count
  if (next >= matches) return []
  const places = placesOf(rest, candidates.slice(count), matches - next)
  const named = places.slice(0, MAX_PLACES).map((place) => `${place.path} (${place.count})`)
  return [
    `Showing ${count} of ${plural(matches, 'match', 'matches')} in ${plural(files, 'file')}. For more, narrow the search or repeat the call with offset=${next}.`,
    `The rest is ${places.length > MAX_PLACES ? 'mostly ' : ''}in ${named.join(', ')}`,
  ]
}

/** The files themselves if they are few, and otherwise the directories at the first depth that tells them apart. */
function placesOf(levels: Place[][], unshown: MatchingFile[], total: number): Place[] {
  let places: Place[] = []
  for (const [depth, level] of levels.entries()) {
    const byPath = new Map(level.map((place) => [place.path, place]))
    for (const file of unshown) {
      const path = depth === 0 ? file.path : startOf(file.path, depth)
      const { count = 0, order = file.order } = byPath.get(path) ?? {}
      byPath.set(path, { path, count: count + 1, order: Math.min(order, file.order) })
    }
    places = [...byPath.values()]
    // One directory that holds nearly everything says nothing yet.
    const holdsNearlyAll = ({ path, count }: Place): boolean => path.endsWith('/') && count > 0.8 * total
    if (depth === 0 ? places.length <= MAX_PLACES : !places.some(holdsNearlyAll)) break
  }
  return places.sort((a, b) => b.count - a.count || a.order - b.order)
}

/** The first `depth` directories of a path, or all of a shorter one. */
function startOf(path: string, depth: number): string {
  let end = 0
  for (let level = 0; level < depth; level++) {
    end = path.indexOf('/', end) + 1
    if (end === 0) return path
  }
  return path.slice(0, end)
}
