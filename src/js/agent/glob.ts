// The glob tool: runs the search that `glob-input` read, and prints a page of it.

import { plural, visible } from '../core/format.js'
import type { Call } from './call.js'
import { deeperMatches, isShallow, nearMisses } from './glob-assist.js'
import { readGlob } from './glob-input.js'
import { noteGaps, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { notePassedOver } from './passed-over.js'

export { parameters } from './glob-input.js'

export const description =
  'Find files by name with a glob. "*" stays in one directory and "**" crosses them, so use "**/*.ts" for any depth, ' +
  'and "*/" to list directories. Ignored and denied files are not searched.'

export async function run(call: Call, given: unknown): Promise<string> {
  const { search, view } = await readGlob(call, given)
  const { patterns, options } = search
  const { sort, offset } = view
  const maxLines = Math.min(view.limit, call.maxChars >> 1)
  const result = await call.workspace.glob(patterns, { ...options, sort, offset, limit: maxLines })

  const hasGaps = noteGaps(call, result)
  await notePassedOver(call, result, options, patterns)
  if (result.paths.length > 0) {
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
    const all = await call.workspace.glob(patterns, { ...options, limit: offset })
    if (all.paths.length > 0 || !all.complete)
      return sentence(call, pastTheEnd(offset, plural(all.paths.length, 'file')))
  }
  const advice = call.assist && !result.timedOut ? await nearMisses(call, search) : []
  return sentence(call, hasGaps ? UNFINISHED : 'No files found.', advice)
}
