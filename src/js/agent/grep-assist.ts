// Near misses and unseen files for grep.

import { plural } from '../core/format.js'
import type { GrepOptions, GrepOutcome } from '../index.js'
import type { Call } from './call.js'
import { fromBasic, needsCarriageReturn } from './dialect.js'
import type { Search } from './grep-pattern.js'
import { unquoted } from './lists.js'
import { outOfTime, type Probe, runProbes, startClock } from './probes.js'

/** Files whose text is compressed or encoded, so that no search of their bytes can find it. */
const DOCUMENTS = '**/*.{pdf,doc,docx,xls,xlsx,ppt,pptx,odt,ods,odp,epub,pages,numbers,zip,jar,gz,tgz,bz2,xz,zst,7z}'

/** Each undoes a slip that leaves a pattern valid. */
const CORRECTIONS: ((pattern: string) => string)[] = [
  unquoted,
  fromBasic,
  (pattern) => pattern.replaceAll('\\\\', '\\'),
  (pattern) => pattern.replace(/^\/(.+)\/([gimsu]*)$/, (_, body, flags) => (flags.includes('i') ? '(?i)' : '') + body),
  (pattern) => pattern.replace(/\\([<>])/g, '$1'),
  (pattern) => pattern.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
  // Pasted code that is escaped in part, or joined by "|" or ".*".
  (pattern) =>
    /\||\.\*|\\\W/.test(pattern)
      ? pattern.replace(/\\[^][*+?]?|\.[*+]\??|([()[\]*+?])/g, (token, code) => (code ? `\\${code}` : token))
      : pattern,
  // "\b" beside punctuation asks for a letter on its other side.
  (pattern) => pattern.replace(/(?<=\\[^\w\s]|[=:;>,"'])\\b|\\b(?=\\[^\w\s]|[@#<-])/g, ''),
  // JSON reads "\b" as a backspace.
  (pattern) => pattern.replaceAll('\b', '\\b'),
  // A shell's wildcard, where the pattern has no other operator.
  (pattern) => (/^(\\\*)?[\w *]+$/.test(pattern) ? pattern.replace(/^\\\*/, '').replaceAll('*', '.*') : pattern),
  (pattern) => (needsCarriageReturn(pattern) ? pattern.replace(/\\r|\\x0d|\r/gi, '') : pattern),
]

function withAnySpacing(pattern: string): string {
  return pattern
    .replace(/\\[^]|\[[^\]]{0,200}\]|([ \t]+)[*+?{]?/g, (token, spaces) => (token === spaces ? '\\s+' : token))
    .replace(/^\^(?!\\s)/, '^\\s*')
}

export function nearMisses(call: Call, search: Search, outcome: GrepOutcome): Promise<string[]> {
  const { patterns, options, written } = search
  const probe = (change: string, changed: GrepOptions, others = patterns): Probe => ({
    change: `${change} finds`,
    run: (limits) => call.workspace.grepFiles(others, { ...options, ...changed, ...limits }),
  })
  const isRegex = options.syntax !== 'literal'
  const text = written.join(' ')
  const hasOperators = /[\\.^$|?*+()[\]{}]/.test(text)
  const filters = filtersOf(options)
  const unfiltered = { include: undefined, type: undefined, exclude: undefined }
  const probes = [
    isRegex && hasOperators && probe('literal=true', { syntax: 'literal' }, written),
    !isRegex && hasOperators && probe('literal=false', { syntax: 'regex' }, written),
    ...(isRegex ? corrections(patterns) : []).map(([change, others]) => probe(change, {}, others)),
    isRegex && !options.multiline && /\\n|\[\\s\\S\]|\(\?s/.test(text) && probe('multiline=true', { multiline: true }),
    !options.ignoreCase && text.toLowerCase() !== text.toUpperCase() && probe('ignore_case=true', { ignoreCase: true }),
    options.whole !== undefined && probe(`Leaving out whole_${options.whole}`, { whole: undefined }),
    filters !== '' && probe(`Leaving out ${filters}`, unfiltered),
    !options.includeIgnored && probe('include_ignored=true', { includeIgnored: true }),
  ]
  const hasBinary = outcome.binaryFiles > 0 || outcome.skipped.some(({ reason }) => reason === 'binary')
  const spaced = patterns.map(withAnySpacing)
  const widest = { ...unfiltered, includeIgnored: true, followSymlinks: true }
  const lastResorts = (sawLinks: boolean): (Probe | false)[] => [
    isRegex && spaced.join() !== patterns.join() && probe(`The pattern ${spaced.join('|')}`, {}, spaced),
    hasBinary && probe('In binary files, include_binary=true', { includeBinary: true }),
    hasBinary && documents(call, options),
    (sawLinks || filters !== '') &&
      probe(`include_ignored=true with follow_links=true${filters && ` and no ${filters}`}`, widest),
  ]
  return runProbes(probes, startClock(call), 'looking for near misses', lastResorts)
}

/** The corrected patterns that differ from `patterns`, by the words that lead their note. */
function corrections(patterns: string[]): [string, string[]][] {
  const text = patterns.join('|')
  const bar = (pattern: string): string => pattern.replaceAll('\\|', '|')
  // Without a backslash before an operator, a pattern is not in grep's basic syntax.
  const fitting = CORRECTIONS.filter((correct) => correct !== fromBasic || /\\[|(){}+?]/.test(text))
  const found = new Map<string, string[]>()
  for (const correct of [bar, ...fitting]) {
    const others = patterns.map(correct)
    const cause =
      text.includes('\\|') && (correct === bar || correct === fromBasic) ? '\\| is a literal bar here. ' : ''
    if (others.every(Boolean) && others.join('|') !== text) found.set(`${cause}The pattern ${others.join('|')}`, others)
  }
  return [...found]
}

function documents({ workspace }: Call, options: GrepOptions): Probe {
  const { path, include, exclude, type, includeIgnored, followSymlinks, maxDepth } = options
  const scope = { path, include, exclude, type, includeIgnored, followSymlinks, maxDepth }
  return {
    change: 'Documents and archives cannot be searched, and may hold the text',
    run: (limits) => workspace.glob(DOCUMENTS, { ...scope, ...limits, ignoreCase: true, limit: 3 }),
  }
}

export function filtersOf({ include, type, exclude }: GrepOptions): string {
  return [include && 'glob', type && 'type', exclude && 'exclude'].filter(Boolean).join(' and ')
}

/** Names the files with the most matches from `next` on, so that one noisy file cannot hide the rest. */
export async function unseenFiles(call: Call, { patterns, options }: Search, next: number): Promise<string[]> {
  const { counts, timedOut, complete } = await call.workspace.grepCounts(patterns, {
    ...options,
    ...startClock(call)(),
  })
  let total = 0
  const unseen = counts
    .map(({ path, count }) => ({ path, count: Math.min(count, (total += count) - next) }))
    .filter(({ count }) => count > 0)
  const top = unseen
    .toSorted((a, b) => b.count - a.count)
    .slice(0, 5)
    .map(({ path, count }) => `${path} (${count})`)
  const amount = `${complete ? '' : 'at least '}${plural(total - next, 'match', 'matches')} in ${plural(unseen.length, 'file')}`
  const notes = unseen.length > 0 ? [`Not shown: ${amount}, most in ${top.join(', ')}`] : []
  return timedOut ? [...notes, outOfTime('counting the unseen matches')] : notes
}
