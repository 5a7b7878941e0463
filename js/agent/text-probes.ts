// Runs many probes for text at the cost of one scan. A search for the union of their patterns gives the few files that
// any of them can match, and each probe then reads only those.

import type { GrepArguments } from '../core/searcher.js'
import type { GrepOptions } from '../index.js'
import type { ToolCall } from './call.js'
import { escaped } from './dialect.js'
import { patternError } from './grep-pattern.js'
import type { Clock, Probe, ProbeResult } from './probes.js'

const MAX_CANDIDATES = 300

export interface TextProbe extends Pick<Probe, 'change' | 'isFallback'> {
  patterns: string[]
  /** How it differs from the call in matching. Where to search is the same for all the probes of a scan. */
  changed?: Pick<GrepOptions, 'syntax' | 'ignoreCase' | 'multiline' | 'whole' | 'includeBinary'>
  /** Text that each match holds, for the scan to look for if the patterns are costly. */
  clues?: string[]
  /** For a probe that says more than which files match. */
  look?(options: GrepOptions & { limit: number }, clock: Clock): Promise<ProbeResult>
}

interface Candidates {
  files: string[]
  timedOut: boolean
  /** The probes that can match nowhere else. */
  covered: TextProbe[]
}

/** Returns a function that makes each of `probes` ready to run. The scan waits for the first that does. */
export function sharingOneScan(
  call: ToolCall,
  options: GrepArguments,
  probes: (TextProbe | false)[],
): (probe: TextProbe | false) => Probe | false {
  let scan: Promise<Candidates> | undefined
  const all = probes.filter((probe) => probe !== false)
  return (probe) =>
    probe && {
      ...probe,
      async run({ limit }, clock) {
        const { files, timedOut, covered } = await (scan ??= candidates(call, options, all, clock))
        const isCovered = covered.includes(probe)
        if (isCovered && files.length === 0) return { paths: [], truncated: false, timedOut }
        const among = isCovered && { path: files, include: undefined, exclude: undefined, type: undefined }
        const own = { ...options, ...among, ...probe.changed, ...clock(), limit }
        if (probe.look) return probe.look(own, clock)
        const result = await call.searcher.grepFiles(probe.patterns, own)
        return { paths: result.files, truncated: result.truncated, timedOut: timedOut || result.timedOut }
      },
    }
}

/** While too many files match, the last probe is left to search on its own. So the broadest should come last. */
async function candidates(
  call: ToolCall,
  options: GrepOptions,
  probes: TextProbe[],
  clock: Clock,
): Promise<Candidates> {
  const covered = options.invert ? [] : await valid(call, options, probes)
  for (; covered.length > 1; covered.pop()) {
    const needs = (option: 'multiline' | 'includeBinary'): boolean =>
      covered.some(({ changed }) => changed?.[option] ?? options[option])
    const union = new Set(covered.flatMap((probe) => regexesOf(probe, options)))
    const { files, truncated, timedOut } = await call.searcher.grepFiles([...union], {
      ...options,
      ...clock(),
      syntax: 'regex',
      ignoreCase: false,
      whole: undefined,
      multiline: needs('multiline'),
      includeBinary: needs('includeBinary'),
      limit: MAX_CANDIDATES,
    })
    if (!truncated) return { files, timedOut, covered }
  }
  return { files: [], timedOut: false, covered: [] }
}

/** A correction can break a pattern, which must not cost the others their search. */
async function valid(call: ToolCall, options: GrepOptions, probes: TextProbe[]): Promise<TextProbe[]> {
  const errors = await Promise.all(
    probes.map(({ patterns, changed, look }) =>
      look || (changed && changed.syntax !== 'regex')
        ? undefined
        : patternError(call, patterns, { ...options, ...changed }),
    ),
  )
  return probes.filter((_, index) => !errors[index])
}

/** Each pattern carries its own flag, because `[^A]` matches less in any letter case than as written. */
function regexesOf({ patterns, changed, clues }: TextProbe, options: GrepOptions): string[] {
  if (clues) return clues.map(escaped)
  const { syntax, ignoreCase } = { ...options, ...changed }
  return patterns.map((pattern) => (ignoreCase ? '(?i)' : '') + (syntax === 'literal' ? escaped(pattern) : pattern))
}
