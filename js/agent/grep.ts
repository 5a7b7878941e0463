// The grep tool: runs the search that `grep-input` read, and prints a page of it as ripgrep would or as a rich answer.

import { narrowed, withinBudget } from '../core/budget.js'
import { formatCounts, formatMatches, plural, type Printer, visible } from '../core/format.js'
import type { GrepOptions, GrepOutcome, Match } from '../index.js'
import type { ToolCall } from './call.js'
import { countAll, type FileCount, inWords } from './counts.js'
import { unseenFiles } from './grep-assist.js'
import { besideMatches, filtersOf, nearMisses } from './near-misses.js'
import { parameters, readGrep, type View } from './grep-input.js'
import type { Search } from './grep-pattern.js'
import { mapOf, treeOf } from './map.js'
import { type Listing, noteGaps, noteUnseen, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { notePassedOver } from './passed-over.js'
import { richPage } from './rich/grep.js'
import { rank } from './rich/ranking.js'

export { parameters }

export const description =
  "Search file contents with a regex (ripgrep's syntax, plus lookaround and backreferences). " +
  'Lists the matching files; set output_mode to "content" to see the lines. ' +
  'Ignored and denied files are not searched. Notes in [brackets] after the result say how to go on.'

export const richDescription =
  "Search file contents with a regex (ripgrep's syntax, plus lookaround and backreferences). " +
  'Gives each path once, then its lines: "12:" is a match, "13-" the code around it, and "5=… [to 20]" the first and ' +
  'last line of a function or class that holds it. A definition that matches comes first, and source before tests and ' +
  'docs. The fewer the matches, the more code comes with each, often its whole function, so try without context first. ' +
  'Ignored and denied files are not searched. Notes in [brackets] after the result say how to go on.'

export const richParameters = {
  ...parameters,
  output_mode: { ...parameters.output_mode, description: 'Default content.' },
}

/** The view, within what a page can hold. */
interface Slice extends View {
  maxLines: number
}

interface Found {
  outcome: GrepOutcome
  /** Absent if the page would be empty. It is called once the notes on the outcome are in. */
  answer: (() => Promise<string> | string) | undefined
}

/** `limit` is the most entries that a page can hold. */
type Finder = (call: ToolCall, search: Search, slice: Slice, limit: number) => Promise<Found>

const plainFinders = { content: findMatches, count: findCounts, files_with_matches: findFiles } satisfies Record<
  string,
  Finder
>
const richFinders = { ...plainFinders, content: findRichMatches, files_with_matches: findRichFiles }

export async function run(call: ToolCall, given: unknown): Promise<string> {
  const { search: checked, view } = await readGrep(call, given)
  const { mode = call.rich ? 'content' : 'files_with_matches', offset, headLimit = 250 } = view
  const onlyMatching = mode === 'content' && view.onlyMatching
  const search = { ...checked, options: { ...checked.options, onlyMatching } }
  // A line takes two characters at least, so no more than this can be shown.
  const maxLines = Math.min(headLimit, call.maxChars >> 1)
  const find = (call.rich ? richFinders : plainFinders)[mode]
  const { outcome, answer } = await find(call, search, { ...view, maxLines }, Math.min(view.limit, maxLines))

  const hasGaps = noteGaps(call, outcome)
  await notePassedOver(call, outcome, search.options)
  if (answer) {
    noteUnseen(call, outcome, false)
    return answer()
  }
  if (offset > 0 && !hasGaps) {
    const all = await countAll(call, search.patterns, search.options)
    if (all.files > 0 || !all.outcome.complete) return sentence(call, pastTheEnd(offset, inWords(all, all.outcome)))
  }
  if (!hasGaps) call.notes.push(coverage(outcome, search.options))
  noteUnseen(call, outcome, true)
  const advice = call.assist && !outcome.timedOut ? await nearMisses(call, search, outcome) : []
  return sentence(call, hasGaps ? UNFINISHED : 'No matches found.', advice)
}

function paged(
  call: ToolCall,
  outcome: GrepOutcome,
  { offset, maxLines }: Slice,
  listing: Omit<Listing, 'offset' | 'maxLines'>,
): Found {
  return { outcome, answer: listing.count > 0 ? () => page(call, { ...listing, offset, maxLines }) : undefined }
}

function fileListing(files: string[], truncated: boolean): Omit<Listing, 'offset' | 'maxLines'> {
  return {
    count: files.length,
    truncated,
    noun: 'files',
    render: (count) => files.slice(0, count).map(visible).join('\n'),
  }
}

async function findFiles(call: ToolCall, { patterns, options }: Search, slice: Slice, limit: number): Promise<Found> {
  const outcome = await call.searcher.grepFiles(patterns, { ...options, offset: slice.offset, limit })
  return paged(call, outcome, slice, fileListing(outcome.files, outcome.truncated))
}

async function findRichFiles(
  call: ToolCall,
  { patterns, options }: Search,
  slice: Slice,
  limit: number,
): Promise<Found> {
  const mayMap = slice.offset === 0 && slice.limit === Infinity && slice.headLimit === undefined
  const mapAboveChars = mayMap ? Math.ceil(call.maxChars * 0.9) : undefined
  const listed: string[] = []
  let outcome!: GrepOutcome
  async function* mapped(): AsyncIterable<string[]> {
    for await (const part of call.searcher.rankFiles(patterns, {
      ...options,
      offset: slice.offset,
      limit,
      mapAboveChars,
    })) {
      outcome = part
      if (part.isMap) yield part.files
      else listed.push(...part.files)
    }
  }
  const tree = await treeOf(mapped())
  if (tree.total > 0) return { outcome, answer: () => mapOf(call, tree) }
  return paged(call, outcome, slice, fileListing(listed, outcome.truncated))
}

async function findRichMatches(call: ToolCall, search: Search, slice: Slice, limit: number): Promise<Found> {
  const { offset, maxLines } = slice
  const [before, after] = [Math.min(slice.before, maxLines), Math.min(slice.after, maxLines)]
  const ranking = await rank(call, search, { offset, limit, before, after })
  const outcome = { ...ranking.outcome, text: '' }
  const answer = async (): Promise<string> => {
    const isAdvised = call.assist && offset === 0 && !outcome.timedOut
    return richPage(call, ranking, slice, isAdvised ? await besideMatches(call, search, ranking) : [])
  }
  return { outcome, answer: offset < ranking.matches ? answer : undefined }
}

async function findCounts(call: ToolCall, { patterns, options }: Search, slice: Slice, limit: number): Promise<Found> {
  const { offset } = slice
  const counts: FileCount[] = []
  const { outcome, ...totals } = await countAll(call, patterns, options, ({ path, count }, { files }) => {
    if (files >= offset && counts.length < limit) counts.push({ path: visible(path), count })
  })
  if (counts.length > 0) call.notes.push(`Total: ${inWords(totals, outcome)}.`)
  const render = (count: number): string => formatCounts(counts.slice(0, count))
  const truncated = outcome.truncated || offset + limit < totals.files
  return paged(call, outcome, slice, { count: counts.length, truncated, noun: 'files', render })
}

async function findMatches(call: ToolCall, search: Search, slice: Slice, limit: number): Promise<Found> {
  const { offset, maxLines, lineNumbers } = slice
  const [before, after] = [Math.min(slice.before, maxLines), Math.min(slice.after, maxLines)]
  const options = { ...search.options, offset, limit, before, after, maxLineLength: 500 }
  const outcome = await call.searcher.grep(search.patterns, { ...options, ...withinBudget(call.maxChars) })

  // Model providers and databases refuse a NUL. Its symbol is as long, so clipping still holds.
  const print: Printer = (path, line, mark, text) =>
    `${visible(path)}${mark}${lineNumbers ? line + mark : ''}${text.replaceAll('\0', '␀')}`
  const format = (matches: Match[]): string => formatMatches(matches, print)
  const renderFirst = (change: (match: Match) => Match): string => format(outcome.matches.slice(0, 1).map(change))
  return paged(call, outcome, slice, {
    count: outcome.matches.length,
    truncated: outcome.truncated,
    noun: 'matches',
    render: (count) => format(outcome.matches.slice(0, count)),
    context: Math.max(before, after),
    renderWithContext: (lines) =>
      renderFirst((match) => ({ ...match, before: match.before?.slice(-lines), after: match.after?.slice(0, lines) })),
    renderAlone: (chars) => renderFirst((match) => narrowed(match, Math.max(40, chars - match.path.length - 16))),
    advise: async (next) => (next !== undefined && call.assist ? unseenFiles(call, search, next) : []),
  })
}

function coverage({ filesSearched, binaryFiles }: GrepOutcome, options: GrepOptions): string {
  if (filesSearched + binaryFiles === 0 && filtersOf(options)) {
    const namesGit = [options.include ?? []].flat().some((glob) => /(^|\/)\.git(\/|$)/.test(glob))
    return `The ${filtersOf(options)} filter selected no files.${namesGit ? ' To search .git, give it as path.' : ''}`
  }
  return `Searched ${plural(filesSearched, 'file')}${binaryFiles > 0 ? `, and passed over ${plural(binaryFiles, 'binary file')}` : ''}.`
}
