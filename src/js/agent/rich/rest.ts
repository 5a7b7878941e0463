// Tells the model what lies beyond a page: how much, where, and how to get it.

import { plural } from '../../core/format.js'
import { type MatchingFile, totalOf } from './survey.js'
import { countsBefore } from './turns.js'

const MAX_PLACES = 6

type Counted = [path: string, count: number]

/** Nothing, if the page that has `count` matches from `offset` on is the last. */
export function restNotes(files: MatchingFile[], offset: number, count: number): string[] {
  const [total, next] = [totalOf(files), offset + count]
  if (next >= total) return []
  const given = countsBefore(files, next)
  const rest = files
    .map((file): Counted => [file.path, file.count - (given.get(file) ?? 0)])
    .filter(([, left]) => left > 0)
  const places = placesOf(rest)
  const named = places.slice(0, MAX_PLACES).map(([path, left]) => `${path} (${left})`)
  return [
    `Showing ${count} of ${plural(total, 'match', 'matches')} in ${plural(files.length, 'file')}. For more, narrow the search or repeat the call with offset=${next}.`,
    `The rest is ${places.length > MAX_PLACES ? 'mostly ' : ''}in ${named.join(', ')}`,
  ]
}

/** The files themselves if they are few, and otherwise the directories at the first depth that tells them apart. */
function placesOf(rest: Counted[]): Counted[] {
  let places = rest
  for (let depth = 1; rest.length > MAX_PLACES && depth <= 32; depth++) {
    const byPlace = new Map<string, number>()
    for (const [path, left] of rest) {
      const place = startOf(path, depth)
      byPlace.set(place, (byPlace.get(place) ?? 0) + left)
    }
    places = [...byPlace]
    const sum = places.reduce((all, [, left]) => all + left, 0)
    // One directory that holds nearly everything says nothing yet.
    if (!places.some(([place, left]) => place.endsWith('/') && left > 0.8 * sum)) break
  }
  return places.sort((a, b) => b[1] - a[1])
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
