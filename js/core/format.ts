// Results as `rg --no-heading -n -H` prints them, for adapters that change them first. The engine prints `text` itself.

import type { GrepCountsResult, Line, Match, Outcome } from './types.js'

/** Prints one line. `mark` is ":" for a match and "-" for context. */
export type Printer = (path: string, line: number, mark: ':' | '-', text: string) => string

const numbered: Printer = (path, line, mark, text) => `${path}${mark}${line}${mark}${text}`

/** Merges overlapping context, and puts "--" between the groups. Only the matches from `from` up to `to` are shown. */
export function formatMatches(
  matches: readonly Match[],
  print: Printer = numbered,
  from: number = 0,
  to: number = matches.length,
): string {
  const lines: string[] = []
  let printed = 0
  matches.slice(0, to).forEach((match, index) => {
    const { path, before, after } = match
    const continues = matches[index - 1]?.path === path
    if (!continues) printed = 0
    if (before) {
      if (index > 0 && !(continues && (before[0] ?? match).line <= printed + 1)) lines.push('--')
      for (const line of before) if (line.line > printed) lines.push(print(path, line.line, '-', marked(line)))
    }
    if (match.endLine === undefined) lines.push(print(path, match.line, ':', marked(match)))
    else
      marked(match)
        .split('\n')
        .forEach((text, offset) => lines.push(print(path, match.line + offset, ':', text)))
    printed = match.endLine ?? match.line

    const next = matches[index + 1]
    for (const line of after ?? []) {
      if (next?.path === path && line.line >= next.line) break
      lines.push(print(path, line.line, '-', marked(line)))
      printed = line.line
    }
    if (index < from) lines.length = 0
  })
  return lines.join('\n')
}

/** Marks each end at which a line was cut. */
export function marked({ text, clipped }: Line): string {
  if (!clipped) return text
  return `${clipped.start > 0 ? '…' : ''}${text}${clipped.start + text.length < clipped.lineLength ? '…' : ''}`
}

export function formatCounts(counts: GrepCountsResult['counts']): string {
  return counts.map(({ path, count }) => `${path}:${count}`).join('\n')
}

/** A sentence on what a time-out or a skip left unsearched, if anything. It names `most` paths at most. */
export function formatGaps(
  { timedOut, skipped, skippedCount }: Pick<Outcome, 'timedOut' | 'skipped' | 'skippedCount'>,
  most = 5,
): string {
  const sentences = timedOut ? ['The search timed out before it finished.'] : []
  if (skippedCount > 0) {
    const named = skipped.slice(0, most).map(({ path, reason }) => `${JSON.stringify(path)} (${reason})`)
    if (skippedCount > named.length && named.length > 0) named.push(`and ${skippedCount - named.length} more`)
    const list = named.length > 0 ? `: ${named.join(', ')}` : ''
    sentences.push(`${plural(skippedCount, 'path')} could not be searched${list}.`)
  }
  return sentences.join(' ')
}

/** Spells out control characters, so that a name can neither start a line of its own nor drive a terminal. */
export function visible(text: string): string {
  return text.replace(/(?!\t)\p{Cc}/gu, (c) =>
    c === '\n' ? '\\n' : `\\x${c.charCodeAt(0).toString(16).padStart(2, '0')}`,
  )
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown)
  } catch {
    return 'an unknown error'
  }
}
