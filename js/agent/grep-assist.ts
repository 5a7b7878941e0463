// What grep adds to a page that is full: the files that the model has not seen.

import type { ToolCall } from './call.js'
import { countAll, type FileCount, inWords } from './counts.js'
import type { Search } from './grep-pattern.js'
import { startClock } from './probes.js'

const NAMED = 5

/** Names the files with the most matches from `next` on, so that one noisy file cannot hide the rest. */
export async function unseenFiles(call: ToolCall, { patterns, options }: Search, next: number): Promise<string[]> {
  let [top, files]: [FileCount[], number] = [[], 0]
  const clock = startClock(call)
  const all = await countAll(call, patterns, { ...options, ...clock() }, (file, before) => {
    const count = Math.min(file.count, before.matches + file.count - next)
    if (count > 0) files++
    if (count > (top[NAMED - 1]?.count ?? 0)) {
      top = [...top, { path: file.path, count }].sort((a, b) => b.count - a.count).slice(0, NAMED)
    }
  })
  const named = top.map(({ path, count }) => `${path} (${count})`).join(', ')
  const notes =
    files > 0 ? [`Not shown: ${inWords({ matches: all.matches - next, files }, all.outcome)}, most in ${named}`] : []
  return all.outcome.timedOut ? [...notes, clock.outOfTime('counting the unseen matches')] : notes
}
