// Extra searches that help the model, all within one time limit.

import type { Outcome } from '../index.js'
import { type ToolCall, unlessRefused } from './call.js'

/** The promise is 500 ms. The rest is for stopping the last search. */
const TIME_LIMIT_MS = 480
const MAX_PATHS = 10

export interface Limits {
  timeoutMs: number
  signal: AbortSignal | undefined
}

export interface Clock {
  /** The limits for the next search. */
  (): Limits
  /** The note for a task that ran into them. */
  outOfTime(task: string): string
}

export interface ProbeResult extends Pick<Outcome, 'truncated' | 'timedOut'> {
  /** Paths, each perhaps with a line number. */
  paths: string[]
  /** Replaces the probe's own words, if what it found says more. */
  change?: string
}

export interface Probe {
  /** Leads the note, and says what finds the paths. */
  change: string
  /** A weaker hint, which runs only if no probe before it found anything. */
  isFallback?: boolean
  run(limits: Limits & { limit: number }, clock: Clock): Promise<ProbeResult>
}

export function startClock({ signal, deadline }: ToolCall): Clock {
  const end = Math.min(performance.now() + TIME_LIMIT_MS, deadline)
  const outOfTime = (task: string): string =>
    `Stopped ${task} ${end < deadline ? 'after 500 ms' : 'at the time limit'}.`
  return Object.assign(() => ({ timeoutMs: Math.max(0, end - performance.now()), signal }), { outOfTime })
}

export function fallback<Kind extends Pick<Probe, 'isFallback'>>(probe: Kind): Kind {
  return { ...probe, isFallback: true }
}

/** What a probe found that none before it did. */
interface Finding {
  change: string
  paths: string[]
  truncated: boolean
}

/** Runs the probes in order, and returns a note for each that finds new paths, of which it names `limit` at most. */
export async function runProbes(
  probes: (Probe | false)[],
  clock: Clock,
  task: string,
  limit: number = MAX_PATHS,
): Promise<string[]> {
  const findings: Finding[] = []
  const seen = new Set<string>()
  for (const probe of probes) {
    if (!probe || (probe.isFallback && findings.length > 0)) continue
    const result = await probe.run({ ...clock(), limit }, clock).catch(unlessRefused)
    if (!result) continue
    const paths = result.paths.filter((path) => !seen.has(path))
    for (const path of paths) seen.add(path)
    if (paths.length > 0) findings.push({ change: result.change ?? probe.change, paths, truncated: result.truncated })
    if (result.timedOut) return [...notesOn(findings), clock.outOfTime(task)]
  }
  return notesOn(findings)
}

/** Deals out the ten paths in turn, so that one finding cannot crowd out another. */
function notesOn(findings: Finding[]): string[] {
  const shares = findings.map(() => 1)
  let left = MAX_PATHS - findings.length
  for (let round = 2; round <= MAX_PATHS; round++) {
    findings.forEach(({ paths }, index) => {
      if (paths.length >= round && left-- > 0) shares[index] = round
    })
  }
  return findings.map(({ change, paths, truncated }, index) => {
    const shown = paths.slice(0, shares[index])
    return `${change}: ${shown.join(', ')}${truncated || shown.length < paths.length ? ' and more' : ''}`
  })
}
