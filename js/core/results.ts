// Turns the engine's answers into the results of `Workspace`.

import type { Answer } from './call.js'
import { deferMatches } from './deferred-matches.js'
import { formatCounts } from './format.js'
import { matchesIn } from './records.js'
import type {
  FindResult,
  GlobResult,
  GrepCountsResult,
  GrepFilesResult,
  GrepOutcome,
  GrepResult,
  Outcome,
  OutlineResult,
  Passage,
  RankedResult,
} from './types.js'

export function matchesResult(answer: Answer): GrepResult {
  const result: GrepResult = { text: joined(answer.pieces), matches: [], ...grepOutcomeOf(answer) }
  if (!deferMatches(result, answer)) result.matches = matchesIn(answer.records)
  return result
}

/** Joins lines. Unlike `join`, this does not copy a large result a second time. */
export function joined([first = '', ...others]: string[]): string {
  return others.reduce((all, piece) => `${all}\n${piece}`, first)
}

export function filesResult(answer: Answer): GrepFilesResult {
  const { text, paths } = pathsIn(answer)
  return { text, files: paths, ...grepOutcomeOf(answer) }
}

export function countsResult(answer: Answer): GrepCountsResult {
  const counts: GrepCountsResult['counts'] = objectsIn(answer)
  return { text: formatCounts(counts), counts, ...grepOutcomeOf(answer) }
}

export function outlineResult(answer: Answer): OutlineResult {
  return { definitions: objectsIn(answer), complete: outcomeOf(answer).complete }
}

export function rankedResult(answer: Answer): RankedResult {
  const results: Passage[] = objectsIn(answer)
  const lines = results.map(({ path, line, endLine, name }) => `${path}:${line}-${endLine}${name ? ` ${name}` : ''}`)
  return { text: lines.join('\n'), results, ...grepOutcomeOf(answer) }
}

export function findResult(answer: Answer): FindResult {
  const entries: { path: string; ranges: FindResult['ranges'][number] }[] = objectsIn(answer)
  const paths = entries.map(({ path }) => path)
  return { text: paths.join('\n'), paths, ranges: entries.map(({ ranges }) => ranges), ...outcomeOf(answer) }
}

function objectsIn<Entry>({ pieces }: Answer): Entry[] {
  return concatenated(pieces.map((piece) => JSON.parse(`[${piece}]`)))
}

export function pathsResult(answer: Answer): GlobResult {
  return Object.assign(pathsIn(answer), outcomeOf(answer))
}

function pathsIn({ pieces }: Answer): { text: string; paths: string[] } {
  const paths = concatenated(pieces.map((piece) => piece.split('\n')))
  if (!pieces.some((piece) => piece.includes('\0'))) return { text: joined(pieces), paths }
  return { text: joined(pieces.map(withLineBreaks)), paths: paths.map(withLineBreaks) }
}

/** The engine writes a NUL for a line break in a name. */
export function withLineBreaks(path: string): string {
  return path.replaceAll('\0', '\n')
}

function concatenated<Entry>([first = [], ...others]: Entry[][]): Entry[] {
  return others.length > 0 ? first.concat(...others) : first
}

export function grepOutcomeOf(answer: Answer): Omit<GrepOutcome, 'text'> {
  const { filesSearched, binaryFiles } = answer.outcome
  return Object.assign(outcomeOf(answer), { filesSearched, binaryFiles })
}

/** Spelled out, because V8 is slow to take the rest of an object in code that runs once for each call. */
function outcomeOf(answer: Answer): Omit<Outcome, 'text'> {
  const { truncated, timedOut, skipped, skippedCount, passedOver, hints, endOffset } = answer.outcome
  const complete = !truncated && !timedOut && skippedCount === 0
  const outcome: Omit<Outcome, 'text'> = { complete, truncated, timedOut, skipped, skippedCount }
  if (passedOver) outcome.passedOver = passedOver
  if (hints) Object.assign(outcome, { hints })
  if (truncated) outcome.nextOffset = endOffset
  return outcome
}
