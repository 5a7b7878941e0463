// How much of the host's heap a result may take. Running out of it would abort the process.

/** So small a result is never cut, and needs no look at the heap. */
export const SMALL_BYTES: number = 4 << 20
/** That of one piece, as `src/page/pager.rs` makes them, so that every page advances. */
const LEAST_ROOM = 2 << 20
/** V8 gives up well before the heap is quite full. */
const USABLE_SHARE = 0.8

export function heapRoom(): number {
  // Loaded late, because it takes milliseconds and most processes never need it.
  const { heap_size_limit: limit, used_heap_size: used } = process.getBuiltinModule('node:v8').getHeapStatistics()
  // The limit includes the young generation, where nothing stays. That is a quarter at most, unless the rest was set by hand.
  const oldLimit = Math.min(chosenOldLimit() ?? limit * 0.75, limit)
  // A part of what is left stays free for the host, and for the next call.
  return Math.max(LEAST_ROOM, (oldLimit * USABLE_SHARE - used) * USABLE_SHARE)
}

function chosenOldLimit(): number | undefined {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ')
  const byFlag = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]
  const megabytes = Number(
    byFlag ?? process.getBuiltinModule('node:worker_threads').resourceLimits?.maxOldGenerationSizeMb,
  )
  return megabytes > 0 ? megabytes * 2 ** 20 : undefined
}
