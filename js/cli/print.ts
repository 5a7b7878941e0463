// Entries as text, in colour if that is wanted.

import { formatCounts, formatMatches, type Printer, visible } from '../core/format.js'
import type { GrepCountsResult, Line, Match } from '../index.js'

export interface Style {
  paths(paths: string[]): string
  counts(counts: GrepCountsResult['counts']): string
  matches(matches: Match[], from: number, to: number): string
}

export const plain: Style = {
  paths: (paths) => paths.join('\n'),
  counts: formatCounts,
  matches: (matches, from, to) => formatMatches(matches, undefined, from, to),
}

type Paint = (code: string, text: string) => string

/** For a terminal, where a control character in a file must stay text. */
function shown(paint: Paint): Style {
  const path = (name: string): string => paint('35', visible(name))
  const print: Printer = (name, line, mark, text) => `${path(name)}${mark}${paint('32', String(line))}${mark}${text}`
  const eachLine = (text: string, change: (line: string) => string): string => text.split('\n').map(change).join('\n')
  const context = (lines: Line[] | undefined): Line[] | undefined =>
    lines?.map((line) => ({ ...line, text: visible(line.text) }))
  const highlighted = (match: Match): Match => {
    const edges = [0, ...match.ranges.flat()]
    const parts = edges.map((edge, index) =>
      eachLine(match.text.slice(edge, edges[index + 1]), (line) =>
        index % 2 === 1 && line ? paint('1;31', visible(line)) : visible(line),
      ),
    )
    return { ...match, text: parts.join(''), before: context(match.before), after: context(match.after) }
  }
  return {
    paths: (paths) => paths.map(path).join('\n'),
    counts: (counts) => formatCounts(counts.map((entry) => ({ ...entry, path: path(entry.path) }))),
    matches: (matches, from, to) => formatMatches(matches.map(highlighted), print, from, to),
  }
}

/** A line on standard error. */
export function warn(message: string): void {
  console.error(`globgrep: ${visible(message)}`)
}

export function styleFor(color: string = 'auto'): Style {
  if (!['auto', 'always', 'never'].includes(color))
    throw new Error(`--color takes auto, always or never, not "${color}"`)
  const { isTTY } = process.stdout
  if (color === 'always' || (color === 'auto' && isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb')) {
    return shown((code, text) => `\x1B[${code}m${text}\x1B[0m`)
  }
  return isTTY ? shown((_, text) => text) : plain
}
