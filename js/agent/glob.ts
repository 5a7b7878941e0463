// The glob tool: runs the search that `glob-input` read, and prints a page of it.

import { plural, visible } from '../core/format.js'
import type { GlobResult } from '../index.js'
import type { ToolCall } from './call.js'
import { deeperMatches, isShallow, nearMisses } from './glob-assist.js'
import { type GlobSearch, readGlob } from './glob-input.js'
import { mapOf, treeOf } from './map.js'
import { noteGaps, noteUnseen, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { notePassedOver } from './passed-over.js'

export { parameters } from './glob-input.js'

export const description =
  'Find files by name with a glob. "*" stays in one directory and "**" crosses them, so use "**/*.ts" for any depth, ' +
  'and "*/" to list directories. Ignored and denied files are not searched.'

export const richDescription =
  `${description} If the list is too long you get a map, with the shallow files and a count for each directory, ` +
  'so "**/*" shows a whole project in one call. If nothing matches you get the files with similar names.'

export async function run(call: ToolCall, given: unknown): Promise<string> {
  const { search, view } = await readGlob(call, given)
  const { patterns, options } = search
  const { sort, offset } = view
  const maxLines = Math.min(view.limit, call.maxChars >> 1)
  const result = await call.searcher.glob(patterns, { ...options, sort, offset, limit: maxLines })
  if (call.rich && !view.needsList && !result.timedOut && needsMap(call, result)) {
    return mapOf(call, await treeOf(allPaths(call, search)))
  }

  const hasGaps = noteGaps(call, result)
  await notePassedOver(call, result, options, patterns)
  if (result.paths.length > 0) {
    noteUnseen(call, result, false)
    const looksDeeper = call.assist && offset === 0 && patterns.some(isShallow)
    return page(call, {
      count: result.paths.length,
      offset,
      truncated: result.truncated,
      noun: 'files',
      maxLines,
      render: (count) => result.paths.slice(0, count).map(visible).join('\n'),
      advise: looksDeeper ? () => deeperMatches(call, search) : undefined,
      alwaysAdvises: looksDeeper,
    })
  }
  if (offset > 0 && !hasGaps) {
    const all = await call.searcher.glob(patterns, { ...options, limit: offset })
    if (all.paths.length > 0 || !all.complete)
      return sentence(call, pastTheEnd(offset, plural(all.paths.length, 'file')))
  }
  noteUnseen(call, result, true)
  const advice = call.assist && !result.timedOut ? await nearMisses(call, search) : []
  return sentence(call, hasGaps ? UNFINISHED : 'No files found.', advice)
}

/** A fifth of the page is left for notes. A list of directories has no files to count. */
function needsMap({ maxChars }: ToolCall, { paths, text, truncated }: GlobResult): boolean {
  return (truncated || text.length > maxChars * 0.8) && paths.length > 1 && !paths.some((path) => path.endsWith('/'))
}

/** Notes at the end what the search left out. */
async function* allPaths(call: ToolCall, { patterns, options }: GlobSearch): AsyncIterable<string[]> {
  let outcome: GlobResult | undefined
  for await (outcome of call.searcher.globPages(patterns, options)) yield outcome.paths
  if (!outcome) return
  noteGaps(call, outcome)
  noteUnseen(call, outcome, false)
  await notePassedOver(call, outcome, options, patterns)
}
