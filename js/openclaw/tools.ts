// Maps the two tools onto a `Searcher`.

import { absenceNotes } from '../core/absent.js'
import { cut, mostThatFit, narrowed, withinBudget } from '../core/budget.js'
import { formatGaps, marked } from '../core/format.js'
import { hintsOf, type Extras } from '../core/extras.js'
import type { GrepOptions, Line, Match, Outcome, SearchOptions } from '../index.js'
import { passedOverNote } from './note.js'
import type { Arguments } from './parameters.js'
import type { Place } from './policy.js'

export interface Limits {
  maxSearchResults: number
  maxGlobResults: number
  maxOutputChars: number
}

export interface PluginCall extends Place, Limits {
  args: Arguments
  signal: AbortSignal | undefined
}

export async function filesGlob(call: PluginCall): Promise<object> {
  const { patterns, maxResults = Infinity } = call.args
  const result = await call.searcher.glob('**', {
    ...optionsOf(call, Math.min(maxResults, call.maxGlobResults)),
    include: patterns,
  })
  return page(call, result, result.paths.map(call.rebase), (files, truncated) => ({
    truncated,
    count: files.length,
    files,
  }))
}

export async function filesSearch(call: PluginCall): Promise<object> {
  const { searcher, rebase, args } = call
  const { patterns, matchMode, outputMode = 'matches', beforeContext = 2, afterContext = 2 } = args
  const options: GrepOptions = {
    ...optionsOf(call, call.maxSearchResults),
    include: args.include,
    ignoreCase: args.ignoreCase,
    syntax: matchMode === 'fixed' ? 'literal' : 'regex',
    whole: matchMode === 'word' || matchMode === 'line' ? matchMode : undefined,
    maxPerFile: args.maxMatchesPerFile,
  }
  const head = (truncated: boolean, summary: string): object => ({
    outputMode,
    truncated,
    summary: summary + (truncated ? ' Results were truncated.' : ''),
  })

  if (outputMode === 'files') {
    const result = await searcher.grepFiles(patterns, options)
    return page(call, result, result.files.map(rebase), (files, truncated) => ({
      ...head(truncated, `${files.length} files.`),
      files,
    }))
  }
  if (outputMode === 'counts') {
    const result = await searcher.grepCounts(patterns, options)
    return page(
      call,
      result,
      result.counts.map(({ path, count }) => ({ path: rebase(path), count })),
      (counts, truncated) => {
        const total = counts.reduce((sum, { count }) => sum + count, 0)
        return { ...head(truncated, `${total} matches in ${counts.length} files.`), counts }
      },
    )
  }
  const result = await searcher.grep(patterns, {
    ...options,
    before: beforeContext,
    after: afterContext,
    ...withinBudget(call.maxOutputChars),
  })
  const lines = (name: string, some: Line[] = []): object =>
    some.length > 0 ? { [name]: some.map((line) => ({ line: line.line, text: marked(line) })) } : {}
  const entry = (match: Match): Line & { path: string } => {
    const { path, line, before, after } = match
    return { path: rebase(path), line, text: marked(match), ...lines('before', before), ...lines('after', after) }
  }
  const shape = (matches: { path: string }[], truncated: boolean): object => ({
    ...head(truncated, `${matches.length} matches in ${new Set(matches.map(({ path }) => path)).size} files.`),
    matches,
  })
  return page(call, result, result.matches.map(entry), shape, (length) => entry(narrowed(result.matches[0]!, length)))
}

function optionsOf({ root, args, signal, maxOutputChars }: PluginCall, limit: number): SearchOptions & Extras {
  const { exclude, includeHidden = false, followSymlinks, offset } = args
  // An entry takes four characters at least.
  const most = Math.min(limit, Math.ceil(maxOutputChars / 4))
  return { path: root, exclude, includeHidden, followSymlinks, offset, limit: most, signal, hints: true }
}

/**
 * The host would cut a long result in the middle of its JSON, so the page ends at a whole entry within the budget.
 * `shrink` gives the first entry with about that much text.
 */
function page<Entry>(
  { root, rebase, args, maxOutputChars }: PluginCall,
  outcome: Outcome,
  entries: Entry[],
  shape: (entries: Entry[], truncated: boolean) => object,
  shrink?: (length: number) => Entry,
): object {
  const skipped = outcome.skipped.map((each) => ({ ...each, path: rebase(each.path).slice(-60).toWellFormed() }))
  const incomplete = formatGaps({ ...outcome, skipped }, 3)
  const passedOver = (outcome.passedOver ?? []).map((each) => ({ ...each, path: rebase(each.path) }))
  const passed = passedOverNote(passedOver, maxOutputChars / 4)
  const absent = hintsOf(outcome).absent.map((each) => ({ ...each, path: rebase(each.path) }))
  const unseen = cut(absenceNotes(absent, entries.length === 0).join(' '), maxOutputChars / 4)
  const details = (shown: Entry[], remark?: string): object => {
    const note = [remark, passed, unseen].filter(Boolean).join(' ')
    const truncated = outcome.truncated || shown.length < entries.length
    const next = truncated && { nextOffset: (args.offset ?? 0) + shown.length }
    return { root, ...shape(shown, truncated), ...next, ...(incomplete && { incomplete }), ...(note && { note }) }
  }
  const fits = (candidate: object): boolean => JSON.stringify(candidate).length <= maxOutputChars

  let chars = 0
  const beyond = entries.findIndex((entry) => (chars += JSON.stringify(entry).length) > maxOutputChars)
  const count = mostThatFit(beyond < 0 ? entries.length : beyond, (some) => fits(details(entries.slice(0, some))))
  // A path cannot be clipped, and a page without an entry would never advance.
  if (count > 0 || !shrink || entries.length === 0) return details(entries.slice(0, Math.max(count, 1)))
  const alone = (length: number): object =>
    details([shrink(length)], 'This match was too large: it is shown without context, and clipped if need be.')
  return alone(mostThatFit(Math.min(maxOutputChars, 2 ** 28), (length) => fits(alone(length))))
}
