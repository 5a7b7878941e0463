// Extra searches that help the model, all within one time limit.

import type { Outcome } from '../index.js'
import { type Call, unlessRefused } from './call.js'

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

/** What a probe found that none before it did. */
interface Finding {
  change: string
  paths: string[]
  truncated: boolean
}

/**
 * Runs the probes in order, and returns a note for each that finds new paths. If none does, runs `lastResorts`, which
 * is told whether any probe passed over a link.
 */
export async function runProbes(
  probes: (Probe | false)[],
  limits: () => Limits,
  task: string,
  lastResorts?: (sawLinks: boolean) => (Probe | false)[],
): Promise<string[]> {
  const findings: Finding[] = []
  const seen = new Set<string>()
  let sawLinks = false
  for (const probe of probes) {
    if (!probe) continue
    const result = await probe.run({ ...limits(), limit: MAX_PATHS }).catch(unlessRefused)
    if (!result) continue
    const paths = ('files' in result ? result.files : result.paths).filter((path) => !seen.has(path))
    for (const path of paths) seen.add(path)
    if (paths.length > 0) findings.push({ change: probe.change, paths, truncated: result.truncated })
    if (result.timedOut) return [...notesOn(findings), outOfTime(task)]
    sawLinks ||= result.passedOver?.some(({ reason }) => reason === 'link') ?? false
  }
  return findings.length === 0 && lastResorts ? runProbes(lastResorts(sawLinks), limits, task) : notesOn(findings)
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
