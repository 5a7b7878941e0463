// Repairs, near misses and unseen files for grep.

import { plural } from '../core/format.js'
import type { GrepOptions } from '../index.js'
import { type Call, hasCode } from './call.js'
import { outOfTime, type Probe, runProbes, startClock } from './probes.js'

export interface Search {
  pattern: string
  options: GrepOptions
}

/** The regex that means what `pattern` does in grep's basic syntax, where operators take a backslash. */
function fromBasic(pattern: string): string {
  return pattern.replace(/\\[^]|\[\^?\]?[^\]]{0,200}\]|[|(){}+?]/g, (token) => {
    if (token.length === 1) return `\\${token}`
    return /^\\[|(){}+?]$/.test(token) ? token.slice(1) : token
  })
}

/** In multiline mode the tool's "." matches a newline too. */
export function searchFor(pattern: string, options: GrepOptions): Search {
  return { pattern: options.multiline && options.syntax !== 'literal' ? `(?s)${pattern}` : pattern, options }
}

/** Runs the search. If the pattern cannot run as given, runs the first other reading that can, and says so. */
export async function repairing<Result>(
  call: Call,
  pattern: string,
  options: GrepOptions,
  run: (search: Search) => Promise<Result>,
): Promise<[Result, Search]> {
  const readings: [Search, string?][] = [[searchFor(pattern, options)]]
  if (call.assist) {
    readings.push([
      { pattern, options: { ...options, multiline: true } },
      'The pattern needs a newline, so it was run as multiline.',
    ])
    if (pattern.includes('\\|')) {
      readings.push([
        searchFor(fromBasic(pattern), options),
        "The pattern is not a valid regex, so it was read in grep's basic syntax, with \\| as alternation.",
      ])
    }
    const literal: GrepOptions = {
      ...options,
      syntax: 'literal',
      multiline: options.multiline || pattern.includes('\n'),
    }
    readings.push([
      { pattern, options: literal },
      'The pattern is not a valid regex, so it was searched as literal text.',
    ])
  }
  let firstError: unknown
  for (const [search, note] of readings) {
    try {
      const result = await run(search)
      if (note) call.notes.push(note)
      return [result, search]
    } catch (error) {
      if (!hasCode(error, 'INVALID_PATTERN')) throw error
      firstError ??= error
    }
  }
  throw firstError
}

/** `written` is the pattern as the model gave it. */
export function nearMisses(call: Call, written: string, { pattern, options }: Search): Promise<string[]> {
  const probe = (change: string, changed: GrepOptions, other = pattern): Probe => ({
    change: `${change} finds`,
    run: (limits) => call.workspace.grepFiles(other, { ...options, ...changed, ...limits }),
  })
  const isRegex = options.syntax !== 'literal'
  const alternations = new Set(
    isRegex && pattern.includes('\\|') ? [pattern.replaceAll('\\|', '|'), fromBasic(pattern)] : [],
  )
  const probes = [
    isRegex && /[\\.^$|?*+()[\]{}]/.test(written) && probe('literal=true', { syntax: 'literal' }, written),
    ...Array.from(alternations, (other) => probe(`\\| is a literal bar here. The pattern ${other}`, {}, other)),
    !options.ignoreCase &&
      written.toLowerCase() !== written.toUpperCase() &&
      probe('ignore_case=true', { ignoreCase: true }),
    filtersOf(options) !== '' && probe(`Leaving out ${filtersOf(options)}`, { include: undefined, type: undefined }),
    !options.includeIgnored && probe('include_ignored=true', { includeIgnored: true }),
  ]
  return runProbes(probes, startClock(call), 'looking for near misses')
}

export function filtersOf({ include, type }: GrepOptions): string {
  return [include && 'glob', type && 'type'].filter(Boolean).join(' and ')
}

/** Names the files with the most matches from `next` on, so that one noisy file cannot hide the rest. */
export async function unseenFiles(call: Call, { pattern, options }: Search, next: number): Promise<string[]> {
  const { counts, timedOut, complete } = await call.workspace.grepCounts(pattern, { ...options, ...startClock(call)() })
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
