import { narrowed, withinBudget } from '../core/budget.js'
import { formatCounts, formatMatches, plural, type Printer, visible } from '../core/format.js'
import { withExtras } from '../core/internal.js'
import type { GrepCountsResult, GrepOptions, GrepOutcome, Match } from '../index.js'
import { type Call, pathsOf } from './call.js'
import { filtersOf, nearMisses, repairing, type Search, unseenFiles } from './grep-assist.js'
import { type Listing, noteGaps, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { ignoredParameter, type Parameter, pathParameter, readInput, splitList, type Values } from './parameters.js'

export const description =
  "Search file contents with a regex (ripgrep's syntax, plus lookaround and backreferences). " +
  'Lists the matching files; set output_mode to "content" to see the lines. ' +
  'Ignored and denied files are not searched. Notes in [brackets] after the result say how to go on.'

export const parameters = {
  pattern: { type: 'string', description: 'Regex to find. Escape ( [ { . to match them, or set literal.' },
  path: pathParameter,
  glob: {
    type: 'list',
    description: 'Search only these files, such as "*.ts" or "src/**/*.{js,jsx} !*.test.js".',
    aliases: ['include'],
  },
  type: { type: 'list', description: 'Search only this file type or extension, such as "py" or "rust".' },
  output_mode: {
    type: 'string',
    description: 'Default files_with_matches.',
    enum: ['files_with_matches', 'content', 'count'],
  },
  ignore_case: { type: 'boolean', description: 'Match any letter case.', aliases: ['i', '-i'] },
  literal: { type: 'boolean', description: 'Take pattern as plain text.' },
  context: { type: 'integer', description: 'Lines to show on each side of a match, in content mode.', aliases: ['-C'] },
  before_context: { type: 'integer', description: 'Lines to show before a match.', aliases: ['-B'] },
  after_context: { type: 'integer', description: 'Lines to show after a match.', aliases: ['-A'] },
  line_numbers: { type: 'boolean', description: 'Default true.', aliases: ['n', '-n'] },
  only_matching: { type: 'boolean', description: 'Show each match, not its line, in content mode.', aliases: ['-o'] },
  multiline: { type: 'boolean', description: 'Let a match span lines, and "." match a newline.' },
  include_ignored: ignoredParameter,
  offset: { type: 'integer', description: 'Entries to skip: matches in content mode, otherwise files.' },
  limit: { type: 'integer', description: 'The most entries to return.' },
  head_limit: { type: 'integer', description: 'The most output lines. Default 250; 0 for no limit.' },
} as const satisfies Record<string, Parameter>

type Input = Values<typeof parameters>

/** The part of the result that the call asks for. */
interface Slice {
  offset: number
  limit: number
  maxLines: number
}

interface Found {
  search: Search
  outcome: GrepOutcome
  listing: Omit<Listing, 'offset' | 'maxLines'>
}

export async function run(call: Call, given: unknown): Promise<string> {
  const input = readInput(parameters, given, call.notes)
  const path = await pathsOf(call, input.path)
  const options: GrepOptions = {
    path,
    include: await globsOf(call, input, path),
    type: input.type?.flatMap(splitList),
    ignoreCase: input.ignore_case,
    syntax: input.literal ? 'literal' : 'regex',
    multiline: input.multiline,
    includeIgnored: input.include_ignored,
    signal: call.signal,
  }
  const { offset = 0, head_limit: headLimit = 250, output_mode: mode } = input
  // A line takes two characters at least, so no more than this can be shown.
  const maxLines = Math.min(headLimit || Infinity, call.maxChars >> 1)
  const slice = { offset, maxLines, limit: Math.min(input.limit || Infinity, maxLines) }
  const find = mode === 'content' ? findMatches : mode === 'count' ? findCounts : findFiles
  const { search, outcome, listing } = await find(call, input, options, slice)

  const hasGaps = noteGaps(call, outcome)
  if (listing.count > 0) return page(call, { ...listing, offset, maxLines })
  if (hasGaps) return sentence(call, UNFINISHED)
  if (offset > 0) {
    const all = await call.workspace.grepCounts(search.pattern, search.options)
    if (all.counts.length > 0 || !all.complete) return sentence(call, pastTheEnd(offset, totalOf(all)))
  }
  call.notes.push(coverage(outcome, options))
  return sentence(call, 'No matches found.', call.assist ? await nearMisses(call, input.pattern, search) : [])
}

/** Splits "*.ts,*.js", but not a glob that finds a file as written, such as "My Docs/*.md". */
async function globsOf(
  { workspace, signal }: Call,
  input: Input,
  path: string[] | undefined,
): Promise<string[] | undefined> {
  const split = async (glob: string): Promise<string[]> => {
    const parts = splitList(glob)
    if (parts.slice(1).every((part) => /^[*!]/.test(part))) return parts
    const options = { path, include: glob.replace(/^!/, ''), includeIgnored: input.include_ignored, limit: 0, signal }
    return (await workspace.glob('**', options)).truncated ? [glob] : parts
  }
  const globs: string[] = []
  for (const glob of input.glob ?? []) globs.push(...(await split(glob)))
  return globs.length > 0 ? globs : undefined
}

async function findFiles(call: Call, input: Input, options: GrepOptions, { offset, limit }: Slice): Promise<Found> {
  const [outcome, search] = await repairing(call, input.pattern, options, (tried) =>
    call.workspace.grepFiles(tried.pattern, { ...tried.options, offset, limit }),
  )
  const render = (count: number): string => outcome.files.slice(0, count).map(visible).join('\n')
  return {
    search,
    outcome,
    listing: { count: outcome.files.length, truncated: outcome.truncated, noun: 'files', render },
  }
}

async function findCounts(call: Call, input: Input, options: GrepOptions, { offset, limit }: Slice): Promise<Found> {
  const [outcome, search] = await repairing(call, input.pattern, options, (tried) =>
    call.workspace.grepCounts(tried.pattern, tried.options),
  )
  const counts = outcome.counts.slice(offset, offset + limit).map(({ path, count }) => ({ path: visible(path), count }))
  if (counts.length > 0) call.notes.push(`Total: ${totalOf(outcome)}.`)
  const render = (count: number): string => formatCounts(counts.slice(0, count))
  const truncated = outcome.truncated || offset + limit < outcome.counts.length
  return { search, outcome, listing: { count: counts.length, truncated, noun: 'files', render } }
}

async function findMatches(
  call: Call,
  input: Input,
  options: GrepOptions,
  { offset, limit, maxLines }: Slice,
): Promise<Found> {
  const side = (lines = input.context ?? 0): number => (input.only_matching ? 0 : Math.min(lines, maxLines))
  const shape = {
    offset,
    limit,
    before: side(input.before_context),
    after: side(input.after_context),
    maxLineLength: 500,
  }
  const extras = { ...withinBudget(call.maxChars), onlyMatching: input.only_matching }
  const [outcome, search] = await repairing(call, input.pattern, withExtras(options, extras), (tried) =>
    call.workspace.grep(tried.pattern, { ...tried.options, ...shape }),
  )
  const print: Printer = (path, line, mark, text) =>
    `${visible(path)}${mark}${input.line_numbers === false ? '' : line + mark}${text}`
  const format = (matches: Match[]): string => formatMatches(matches, print)
  const listing: Found['listing'] = {
    count: outcome.matches.length,
    truncated: outcome.truncated,
    noun: 'matches',
    render: (count) => format(outcome.matches.slice(0, count)),
    renderAlone: (chars) =>
      format(outcome.matches.slice(0, 1).map((match) => narrowed(match, Math.max(40, chars - match.path.length - 16)))),
    advise: async (next) => (next !== undefined && call.assist ? unseenFiles(call, search, next) : []),
  }
  return { search, outcome, listing }
}

function totalOf({ counts, complete }: GrepCountsResult): string {
  const matches = counts.reduce((sum, { count }) => sum + count, 0)
  return `${complete ? '' : 'at least '}${plural(matches, 'match', 'matches')} in ${plural(counts.length, 'file')}`
}

function coverage({ filesSearched, binaryFiles }: GrepOutcome, options: GrepOptions): string {
  if (filesSearched + binaryFiles === 0 && filtersOf(options))
    return `The ${filtersOf(options)} filter selected no files.`
  return `Searched ${plural(filesSearched, 'file')}${binaryFiles > 0 ? `, and passed over ${plural(binaryFiles, 'binary file')}` : ''}.`
}
