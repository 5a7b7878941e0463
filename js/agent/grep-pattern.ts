// Turns the model's patterns into ones that the engine accepts, and notes each change.

import type { GrepOptions, SearchError } from '../index.js'
import type { GrepArguments } from '../core/searcher.js'
import type { OneOrMany } from '../core/types.js'
import { type ToolCall, hasCode } from './call.js'
import {
  escaped,
  fromBasic,
  fromPerl,
  hasEmptyAlternative,
  needsCarriageReturn,
  withoutFalseFriends,
  withStraysEscaped,
} from './dialect.js'

/** A search that is ready for any of the searcher's grep methods. */
export interface Search {
  /** Alternatives. */
  patterns: string[]
  options: GrepArguments
  /** The patterns as the model gave them. */
  written: string[]
}

/** One way to take a pattern. */
interface Reading {
  pattern: string
  /** It has to run as multiline, though the model did not ask. */
  spansLines?: boolean
  note?: string
}

/** The engine's causes for a regex that is valid, but too large or too deep. No other reading of one is what was meant. */
const PAST_A_LIMIT = /^it (compiles to more than|has too many)|groups may nest|maximum number of nested/

const causeOf = (error: SearchError): string => error.message.replace(/^.* at position \d+: /s, '')

export async function checkedSearch(
  call: ToolCall,
  written: string[],
  options: GrepOptions,
  onlyMatching: boolean,
): Promise<Search> {
  const readings: Reading[] = []
  for (const pattern of written) {
    readings.push(call.assist ? await bestReading(call, pattern, options, onlyMatching) : { pattern })
  }
  for (const { note } of readings) if (note) call.notes.push(note)
  const spansLines = readings.some((reading) => reading.spansLines)
  if (spansLines) call.notes.push('The pattern needs a newline, so it was run as multiline.')
  const isRegex = options.syntax !== 'literal'
  if (isRegex && readings.some(({ pattern }) => needsCarriageReturn(pattern))) {
    call.notes.push('CRLF is read as a plain line end, so \\r never matches there. Use $ or \\n for any line end.')
  }
  // In the multiline mode that the model asks for, "." matches a newline too.
  const flags = options.multiline && isRegex ? '(?s)' : ''
  return {
    patterns: readings.map(({ pattern }) => flags + pattern),
    options: spansLines ? { ...options, multiline: true } : options,
    written,
  }
}

async function bestReading(
  call: ToolCall,
  written: string,
  options: GrepOptions,
  onlyMatching: boolean,
): Promise<Reading> {
  const meant = options.syntax === 'literal' ? written : withoutFalseFriends(written)
  const inOurSyntax = (pattern: string): string =>
    `The pattern is in another regex dialect, so it was run as ${pattern}`
  const first = await compiled(
    call,
    { pattern: meant, note: meant === written ? undefined : inOurSyntax(meant) },
    options,
  )
  if ('pattern' in first) return first
  if (PAST_A_LIMIT.test(causeOf(first))) throw first

  if (written.includes('\\|')) {
    const note = "The pattern is not a valid regex, so it was read in grep's basic syntax, with \\| as alternation."
    const basic = await compiled(call, { pattern: fromPerl(fromBasic(meant), onlyMatching), note }, options)
    if ('pattern' in basic) return basic
  }

  const invalid = `The pattern is not a valid regex (${causeOf(first)})`
  const note = `${invalid}, so it was searched as literal text.`
  const literal = await compiled(call, { pattern: escaped(written), note }, options)
  if (!('pattern' in literal)) throw first

  const perl = fromPerl(meant, onlyMatching)
  const others: Reading[] = [
    { pattern: perl, note: inOurSyntax(perl) },
    // Backslashes are doubled by escaping them for JSON twice.
    ...[meant.replaceAll('\\\\', '\\'), withStraysEscaped(perl)]
      .filter((pattern) => pattern !== literal.pattern && !hasEmptyAlternative(pattern))
      .map((pattern) => ({ pattern, note: `${invalid}, so it was run as ${pattern}` })),
  ]
  for (const other of others.filter(({ pattern }) => pattern !== meant)) {
    const reading = await compiled(call, other, options)
    // Pasted code can look like any dialect, so text that is there as written comes first.
    if ('pattern' in reading) return (await occurs(call, literal, options)) ? literal : reading
  }
  return literal
}

/** The reading if it can run, as multiline if need be, and otherwise the parser's error. */
async function compiled(call: ToolCall, reading: Reading, options: GrepOptions): Promise<Reading | SearchError> {
  const error = await patternError(call, reading.pattern, options)
  if (!error) return reading
  const stillFails = await patternError(call, reading.pattern, { ...options, multiline: true })
  return stillFails ? error : { ...reading, spansLines: true }
}

export async function patternError(
  call: ToolCall,
  pattern: OneOrMany,
  options: GrepOptions,
): Promise<SearchError | undefined> {
  // Most patterns are words with a few anchors, which need no parser.
  if (/^(?:[\w |=:"'/<>,^$-]|\.\*?|\\s[*+]?|\\[b.()[\]{}]){1,500}$/.test([pattern].flat().join('|'))) return undefined
  const { syntax, ignoreCase, multiline, signal } = options
  try {
    await call.searcher.checkPattern(pattern, { syntax, ignoreCase, multiline, signal })
    return undefined
  } catch (error) {
    if (hasCode(error, 'INVALID_PATTERN')) return error
    throw error
  }
}

async function occurs(
  { searcher }: ToolCall,
  { pattern, spansLines }: Reading,
  options: GrepOptions,
): Promise<boolean> {
  const multiline = options.multiline || spansLines
  return (await searcher.grepFiles(pattern, { ...options, multiline, invert: false, limit: 0 })).truncated
}
