// The search tool: the passages that best answer a question. The first come with their code, and the rest by their first lines.

import { cut } from '../core/budget.js'
import { plural, visible } from '../core/format.js'
import type { Confidence } from '../core/searcher.js'
import type { Passage } from '../index.js'
import type { ToolCall } from './call.js'
import { parameters as grepParameters } from './grep-input.js'
import { noteGaps, notesWithin, noteUnseen, sentence, UNFINISHED, withNotes } from './output.js'
import { type Parameter, readInput, scopeParameters } from './parameters.js'
import { notePassedOver } from './passed-over.js'
import { readFilteredScope } from './scope.js'

const PASSAGES_WITH_CODE = 3
const CODE_CHARS = 7000
const HEADING_CHARS = 160
const MAX_PASSAGES = 100
const PAGING_CHARS = 100
/** Below this share of the question's words, the best passages are more likely chance than an answer. */
export const WEAK_COVERAGE = 0.5

export const description =
  'Find the code that answers a question, when you know no exact name: "where are failed requests retried?", a few ' +
  'keywords, or a whole error or bug report. Gives the best functions first, with their code. It matches words and ' +
  'not meanings, so use the words that the code would use. For every use of a known name, use grep.'

export const parameters = {
  query: {
    type: 'patterns',
    description: 'A question, keywords or an error text. It is never a regex.',
    aliases: ['question', 'pattern', 'q', 'text'],
  },
  path: scopeParameters.path,
  glob: grepParameters.glob,
  type: grepParameters.type,
  limit: {
    type: 'integer',
    description: 'The most passages to return. Default 10.',
    aliases: ['max_results', 'head_limit'],
  },
  offset: { type: 'integer', description: 'Passages to skip.' },

  include_ignored: { ...scopeParameters.include_ignored, description: undefined },
  follow_links: { ...scopeParameters.follow_links, description: undefined },
  exclude: scopeParameters.exclude,
} as const satisfies Record<string, Parameter>

export async function run(call: ToolCall, given: unknown): Promise<string> {
  const input = readInput(parameters, given, call.notes)
  const options = await readFilteredScope(call, input)
  const [offset, limit] = [input.offset ?? 0, Math.min(input.limit || 10, MAX_PASSAGES)]
  const result = await call.searcher.search(input.query!.join('\n'), { ...options, offset, limit })

  const hasGaps = noteGaps(call, result)
  await notePassedOver(call, result, options)
  noteUnseen(call, result, result.results.length === 0)
  if (result.results.length === 0) {
    const nothing =
      offset > 0 ? `offset=${offset} is past the end. Use a smaller offset.` : 'No file has any of these words.'
    return sentence(call, hasGaps ? UNFINISHED : nothing, [`Searched ${plural(result.filesSearched, 'file')}.`])
  }
  const notes = notesWithin([...doubts(result, hasGaps), ...call.notes], call.maxChars * 0.3)
  const blocks = blocksOf(result.results, call.maxChars - notes.length - PAGING_CHARS)
  const hasMore = result.truncated || blocks.length < result.results.length
  const paging = hasMore ? [`For weaker matches, repeat the call with offset=${offset + blocks.length}.`] : []
  return withNotes(blocks.join('\n\n').replaceAll('\0', '␀'), notes + notesWithin(paging, PAGING_CHARS))
}

function doubts({ absent, coverage }: Confidence, hasGaps: boolean): string[] {
  return [
    ...(coverage < WEAK_COVERAGE
      ? ["These are weak matches: none has half of the query's words. Try other words."]
      : []),
    ...(absent.length > 0 && !hasGaps ? [`In no file: ${absent.slice(0, 12).join(', ')}`] : []),
  ]
}

/** A block for each passage that fits, and at least one. */
function blocksOf(passages: Passage[], chars: number): string[] {
  const blocks: string[] = []
  let [room, codeRoom] = [chars, Math.min(CODE_CHARS, chars * 0.7)]
  for (const [index, passage] of passages.entries()) {
    const code = withCode(passage)
    const hasCode = index < PASSAGES_WITH_CODE && code.length <= codeRoom
    const block = hasCode ? code : byFirstLine(passage)
    codeRoom -= hasCode ? code.length : 0
    room -= block.length + 2
    if (room < 0) return index > 0 ? blocks : [cut(block, chars)]
    blocks.push(block)
  }
  return blocks
}

/** The name comes first if the passage starts below the line that has it. */
function withCode({ path, line, name, text }: Passage): string {
  const heading = name && !text.includes(name) ? [`[in ${visible(name)}]`] : []
  return [visible(path), ...heading, ...text.split('\n').map((code, index) => `${line + index}-${code}`)].join('\n')
}

function byFirstLine({ path, line, endLine, name, text }: Passage): string {
  const lines = text.split('\n')
  const isCode = (code: string): boolean => !/^\s*(\/\/|\/?\*|#|--|$)/.test(code)
  const named = name ? lines.findIndex((code) => code.includes(name) && isCode(code)) : -1
  const index =
    named >= 0
      ? named
      : Math.max(
          0,
          lines.findIndex((code) => code.trim()),
        )
  const inside = name && !lines[index]!.includes(name) ? `in ${visible(name)}, ` : ''
  return `${visible(path)}\n${line + index}=${cut(lines[index]!, HEADING_CHARS)} [${inside}to ${endLine}]`
}
