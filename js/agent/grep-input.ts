// From the model's input to a checked search, and to what it wants to see of the result. Nothing here renders.

import type { GrepOptions } from '../index.js'
import type { ToolCall } from './call.js'
import { checkedSearch, type Search } from './grep-pattern.js'
import { listIn, quoted } from './lists.js'
import { type Parameter, readInput, scopeParameters, type Values } from './parameters.js'
import { readFilteredScope } from './scope.js'

export const parameters = {
  pattern: {
    type: 'patterns',
    description: 'Regex to find. Escape ( [ { . to match them, or set literal.',
    aliases: ['patterns', 'query', 'regexp', '-e'],
  },
  path: scopeParameters.path,
  glob: {
    type: 'list',
    description: 'Search only these files, such as "*.ts" or "src/**/*.{js,jsx} !*.test.js".',
    aliases: ['include', 'globs', 'include_pattern', 'file_pattern', '-g'],
  },
  type: {
    type: 'list',
    description: 'Search only this file type or extension, such as "py" or "rust".',
    aliases: ['file_type', '-t'],
  },
  output_mode: {
    type: 'string',
    description: 'Default files_with_matches.',
    enum: ['files_with_matches', 'content', 'count'],
  },
  ignore_case: { type: 'boolean', description: 'Match any letter case.', aliases: ['i', '-i', 'case_insensitive'] },
  literal: { type: 'boolean', description: 'Take pattern as plain text.', aliases: ['-F', 'fixed_strings'] },
  context: {
    type: 'integer',
    description: 'Lines to show on each side of a match, in content mode.',
    aliases: ['-C', 'C', 'context_lines'],
  },
  before_context: { type: 'integer', description: 'Lines to show before a match.', aliases: ['-B', 'B', 'before'] },
  after_context: { type: 'integer', description: 'Lines to show after a match.', aliases: ['-A', 'A', 'after'] },
  line_numbers: { type: 'boolean', description: 'Default true.', aliases: ['n', '-n', 'line_number'] },
  only_matching: {
    type: 'boolean',
    description: 'Show each match, not its line, in content mode.',
    aliases: ['-o', 'o'],
  },
  multiline: { type: 'boolean', description: 'Let a match span lines, and "." match a newline.', aliases: ['-U'] },
  encoding: { type: 'string', description: 'For files that are not UTF-8, such as "gbk".', aliases: ['-E'] },
  include_ignored: scopeParameters.include_ignored,
  follow_links: scopeParameters.follow_links,
  offset: { type: 'integer', description: 'Entries to skip: matches in content mode, otherwise files.' },
  limit: { type: 'integer', description: 'The most entries to return.', aliases: ['max_results'] },
  head_limit: { type: 'integer', description: 'The most output lines. Default 250; 0 for no limit.' },

  exclude: scopeParameters.exclude,
  max_depth: scopeParameters.max_depth,
  case_sensitive: { type: 'boolean' },
  whole_word: { type: 'boolean', aliases: ['-w', 'w', 'word', 'word_regexp'] },
  whole_line: { type: 'boolean', aliases: ['-x', 'line_regexp'] },
  invert: { type: 'boolean', aliases: ['-v', 'invert_match'] },
  max_count: { type: 'integer', aliases: ['-m'] },
  include_binary: { type: 'boolean', aliases: ['-a', 'binary'] },
  count: { type: 'boolean', aliases: ['-c'] },
  files_with_matches: { type: 'boolean', aliases: ['-l'] },
} as const satisfies Record<string, Parameter>

type Input = Values<typeof parameters>

/** What the model wants to see. `mode` is absent if it neither named nor implied one. */
export interface View {
  mode: 'files_with_matches' | 'content' | 'count' | undefined
  before: number
  after: number
  onlyMatching: boolean
  lineNumbers: boolean
  offset: number
  /** The most entries, or Infinity. */
  limit: number
  /** The most lines, or Infinity. Absent if not given. */
  headLimit: number | undefined
}

/** Adds to `call.notes` whatever it read otherwise than written. Throws if the input makes no sense. */
export async function readGrep(call: ToolCall, given: unknown): Promise<{ search: Search; view: View }> {
  const input = await withPathAsGlob(call, readInput(parameters, given, call.notes))
  const view = viewOf(call, input)
  const options: GrepOptions = {
    ...(await readFilteredScope(call, input)),
    ignoreCase: input.ignore_case || input.case_sensitive === false,
    syntax: input.literal ? 'literal' : 'regex',
    multiline: input.multiline,
    whole: input.whole_line ? 'line' : input.whole_word ? 'word' : undefined,
    invert: input.invert,
    maxPerFile: input.max_count || undefined,
    includeBinary: input.include_binary,
    encoding: encodingOf(input),
  }
  return { search: await checkedSearch(call, patternsOf(call, input), options, view.onlyMatching), view }
}

/** A glob for files, given as `path`, is a filter. As one it can match any number of them. */
async function withPathAsGlob({ searcher, signal, notes }: ToolCall, input: Input): Promise<Input> {
  const { path, glob } = input
  if (glob || !path?.every((each) => /\*[^/]{0,100}\.[^/]{1,100}$/.test(each))) return input
  if (!(await searcher.pathError(path, signal))) return input
  notes.push('path holds a glob, so it was used as glob.')
  return { ...input, path: undefined, glob: path }
}

/** As a regex, a list in JSON would be a class that matches almost every line. */
function patternsOf({ notes, assist }: ToolCall, { pattern, literal }: Input): string[] {
  const list = assist && !literal && pattern.length === 1 ? listIn(pattern[0]!) : undefined
  if (!list || list.length === 0 || !list.every((item) => /\w/.test(item))) return pattern
  notes.push(`The pattern is a list, so it was read as ${quoted(list)}. Set literal to find it as text.`)
  return list
}

/** Strict function calling makes a model fill in the default, which must not hide the files that are not UTF-8. */
function encodingOf({ encoding }: Input): string | undefined {
  return /^(utf-?8|auto|default)$/i.test(encoding?.trim() ?? '') ? undefined : encoding
}

function viewOf({ notes, rich }: ToolCall, input: Input): View {
  // Strict function calling fills in both sides with 0, which must not undo `context`.
  const sides = input.before_context === 0 && input.after_context === 0 ? {} : input
  const { context = 0, only_matching: onlyMatching = false } = input
  const { before_context: before = context, after_context: after = context }: Partial<Input> = sides
  const hasContext = before + after > 0

  let mode = input.output_mode as View['mode']
  mode ??= input.count ? 'count' : input.files_with_matches ? 'files_with_matches' : undefined
  if (hasContext || onlyMatching) {
    const option = onlyMatching ? 'only_matching' : 'Context'
    if (mode === undefined && !rich) notes.push(`${option} implies output_mode="content".`)
    else if ((mode ?? 'content') !== 'content') notes.push(`${option} applies only with output_mode="content".`)
    mode ??= 'content'
    if (hasContext && onlyMatching && mode === 'content') notes.push('only_matching shows no context.')
  }
  return {
    mode,
    before: onlyMatching ? 0 : before,
    after: onlyMatching ? 0 : after,
    onlyMatching,
    lineNumbers: input.line_numbers !== false,
    offset: input.offset ?? 0,
    limit: input.limit || Infinity,
    headLimit: input.head_limit === 0 ? Infinity : input.head_limit,
  }
}
