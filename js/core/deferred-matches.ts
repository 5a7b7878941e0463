// Makes the matches of a large result only when they are read, so a caller who wants only `text` does not pay for them.

import type { Answer } from './call.js'
import { matchesIn } from './records.js'
import type { GrepResult, Match } from './types.js'

/** The heap that unread matches would take. The heap's own figures cannot show it to the next call. */
let promised = 0
const unread = new FinalizationRegistry<number>((bytes) => (promised -= bytes))

/** Returns false if they are to be made now: they are few, or too much of the heap is promised already. */
export function deferMatches(result: GrepResult, { records, heap }: Answer): boolean {
  if (records.length < 4 || promised + heap.needed > heap.room / 2) return false
  promised += heap.needed
  unread.register(records, heap.needed, records)
  let matches: Match[] | undefined
  Object.defineProperty(result, 'matches', {
    get() {
      if (unread.unregister(records)) promised -= heap.needed
      return settle(result, (matches ??= matchesIn(records.splice(0))))
    },
    set(this: object, value: Match[]) {
      settle(this, value)
    },
  })
  return true
}

/** Leaves a plain property, unless the result has been frozen. */
function settle(result: object, value: Match[]): Match[] {
  Reflect.defineProperty(result, 'matches', { value, writable: true, enumerable: true, configurable: true })
  return value
}
