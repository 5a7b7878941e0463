// The grep tool: runs the search that `grep-input` read, and prints a page of it as ripgrep would.

import { narrowed, withinBudget } from '../core/budget.js'
import { formatCounts, formatMatches, plural, type Printer, visible } from '../core/format.js'
import { withExtras } from '../core/internal.js'
import type { GrepCountsResult, GrepOptions, GrepOutcome, Match } from '../index.js'
import type { Call } from './call.js'
import { filtersOf, nearMisses, unseenFiles } from './grep-assist.js'
import { readGrep, type View } from './grep-input.js'
import type { Search } from './grep-pattern.js'
import { type Listing, noteGaps, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { notePassedOver } from './passed-over.js'

export { parameters } from './grep-input.js'

export const description =
  "Search file contents with a regex (ripgrep's syntax, plus lookaround and backreferences). " +
  'Lists the matching files; set output_mode to "content" to see the lines. ' +
  'Ignored and denied files are not searched. Notes in [brackets] after the result say how to go on.'

/** The view, within what a page can hold. */
interface Slice extends View {
  maxLines: number
}

interface Found {
  outcome: GrepOutcome
  listing: Omit<Listing, 'offset' | 'maxLines'>
}

export async function run(call: Call, given: unknown): Promise<string> {
  const { search: checked, view } = await readGrep(call, given)
  const { mode, offset, headLimit = 250 } = view
  const onlyMatching = mode === 'content' && view.onlyMatching
  const search = { ...checked, options: withExtras(checked.options, { onlyMatching }) }
  // A line takes two characters at least, so no more than this can be shown.
  const maxLines = Math.min(headLimit, call.maxChars >> 1)
  const find = mode === 'content' ? findMatches : mode === 'count' ? findCounts : findFiles
  const { outcome, listing } = await find(call, search, { ...view, maxLines, limit: Math.min(view.limit, maxLines) })

  const hasGaps = noteGaps(call, outcome)
  await notePassedOver(call, outcome, search.options)
  if (listing.count > 0) return page(call, { ...listing, offset, maxLines })
  if (offset > 0 && !hasGaps) {
    const all = await call.workspace.grepCounts(search.patterns, search.options)
    if (all.counts.length > 0 || !all.complete) return sentence(call, pastTheEnd(offset, totalOf(all)))
  }
  if (!hasGaps) call.notes.push(coverage(outcome, search.options))
  const advice = call.assist && !outcome.timedOut ? await nearMisses(call, search, outcome) : []
  return sentence(call, hasGaps ? UNFINISHED : 'No matches found.', advice)
}

async function findFiles(call: Call, { patterns, options }: Search, { offset, limit }: Slice): Promise<Found> {
  const outcome = await call.workspace.grepFiles(patterns, { ...options, offset, limit })
  const render = (count: number): string => outcome.files.slice(0, count).map(visible).join('\n')
  return { outcome, listing: { count: outcome.files.length, truncated: outcome.truncated, noun: 'files', render } }
}

async function findCounts(call: Call, { patterns, options }: Search, { offset, limit }: Slice): Promise<Found> {
  const outcome = await call.workspace.grepCounts(patterns, options)
  const counts = outcome.counts.slice(offset, offset + limit).map(({ path, count }) => ({ path: visible(path), count }))
  if (counts.length > 0) call.notes.push(`Total: ${totalOf(outcome)}.`)
  const render = (count: number): string => formatCounts(counts.slice(0, count))
  const truncated = outcome.truncated || offset + limit < outcome.counts.length
  return { outcome, listing: { count: counts.length, truncated, noun: 'files', render } }
}

async function findMatches(call: Call, search: Search, slice: Slice): Promise<Found> {
  const { offset, limit, maxLines, lineNumbers } = slice
  const [before, after] = [Math.min(slice.before, maxLines), Math.min(slice.after, maxLines)]
  const options = { ...search.options, offset, limit, before, after, maxLineLength: 500 }
  const outcome = await call.workspace.grep(search.patterns, withExtras(options, withinBudget(call.maxChars)))

  // Model providers and databases refuse a NUL. Its symbol is as long, so clipping still holds.
  const print: Printer = (path, line, mark, text) =>
    `${visible(path)}${mark}${lineNumbers ? line + mark : ''}${text.replaceAll('\0', '␀')}`
  const format = (matches: Match[]): string => formatMatches(matches, print)
  const renderFirst = (change: (match: Match) => Match): string => format(outcome.matches.slice(0, 1).map(change))
  const listing: Found['listing'] = {
    count: outcome.matches.length,
    truncated: outcome.truncated,
    noun: 'matches',
    render: (count) => format(outcome.matches.slice(0, count)),
    context: Math.max(before, after),
    renderWithContext: (lines) =>
      renderFirst((match) => ({ ...match, before: match.before?.slice(-lines), after: match.after?.slice(0, lines) })),
    renderAlone: (chars) => renderFirst((match) => narrowed(match, Math.max(40, chars - match.path.length - 16))),
    advise: async (next) => (next !== undefined && call.assist ? unseenFiles(call, search, next) : []),
  }
  return { outcome, listing }
}

function totalOf({ counts, complete }: GrepCountsResult): string {
  const matches = counts.reduce((sum, { count }) => sum + count, 0)
  return `${complete ? '' : 'at least '}${plural(matches, 'match', 'matches')} in ${plural(counts.length, 'file')}`
}

function coverage({ filesSearched, binaryFiles }: GrepOutcome, options: GrepOptions): string {
  if (filesSearched + binaryFiles === 0 && filtersOf(options)) {
    const namesGit = [options.include ?? []].flat().some((glob) => /(^|\/)\.git(\/|$)/.test(glob))
    return `The ${filtersOf(options)} filter selected no files.${namesGit ? ' To search .git, give it as path.' : ''}`
  }
  return `Searched ${plural(filesSearched, 'file')}${binaryFiles > 0 ? `, and passed over ${plural(binaryFiles, 'binary file')}` : ''}.`
}
