// Extra searches that help the model, all within one time limit.

import { type Outcome, SearchError } from '../index.js'
import type { Call } from './call.js'

/** The promise is 500 ms. The rest is for stopping the last search. */
const TIME_LIMIT_MS = 480
const MAX_PATHS = 10

export interface Limits {
  timeoutMs: number
  signal: AbortSignal | undefined
}

export interface Probe {
  /** Leads the note, and says what finds the paths. */
  change: string
  run(limits: Limits & { limit: number }): Promise<Outcome & ({ files: string[] } | { paths: string[] })>
}

/** Starts the clock, and returns a function that gives the limits for the next search. */
export function startClock({ signal }: Call): () => Limits {
  const end = performance.now() + TIME_LIMIT_MS
  return () => ({ timeoutMs: Math.max(0, end - performance.now()), signal })
}

export function outOfTime(task: string): string {
  return `Stopped ${task} after 500 ms.`
}

/** Runs the probes in order, and returns a note for each that finds paths which none before it did. */
export async function runProbes(probes: (Probe | false)[], limits: () => Limits, task: string): Promise<string[]> {
  const notes: string[] = []
  const seen = new Set<string>()
  for (const probe of probes) {
    if (!probe || seen.size === MAX_PATHS) continue
    const result = await probe.run({ ...limits(), limit: MAX_PATHS }).catch(unlessRefused)
    if (!result) continue
    const fresh = ('files' in result ? result.files : result.paths).filter((path) => !seen.has(path))
    const shown = fresh.slice(0, MAX_PATHS - seen.size)
    for (const path of shown) seen.add(path)
    const more = result.truncated || shown.length < fresh.length ? ' and more' : ''
    if (shown.length > 0) notes.push(`${probe.change}: ${shown.join(', ')}${more}`)
    if (result.timedOut) return [...notes, outOfTime(task)]
  }
  return notes
}

/** A changed call may not be valid, and then it is no near miss. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof SearchError)) throw error
}
