// Why a grep found nothing: the small changes to the call that would find something, the likeliest first.
// The probes share one scan for each place that they search: the call's own scope, the rest of the root, and ignored files.

import { relative, resolve, sep } from 'node:path'
import { hintsOf } from '../core/extras.js'
import type { GrepArguments } from '../core/searcher.js'
import type { GrepOptions, GrepOutcome, SearchOptions } from '../index.js'
import type { ToolCall } from './call.js'
import { definitionProbe, soughtBy } from './definitions.js'
import { escaped } from './dialect.js'
import { inOtherEncodings, inUtf16, withEscapes } from './encodings.js'
import type { Search } from './grep-pattern.js'
import { WEAK_COVERAGE } from './search.js'
import { longestPartProbe } from './message-parts.js'
import { fallback, type Probe, runProbes, startClock } from './probes.js'
import { qualifiedDefinition } from './rich/qualified.js'
import type { Ranking } from './rich/ranking.js'
import { sharingOneScan, type TextProbe } from './text-probes.js'
import { corrections, normalized, withAnySeparators, withAnySpacing } from './variants.js'

/** Files whose text is compressed or encoded, so that no search of their bytes can find it. */
const DOCUMENTS = 'pdf,doc,docx,xls,xlsx,ppt,pptx,odt,ods,odp,epub,pages,numbers,zip,jar,gz,tgz,bz2,xz,zst,7z'.split(
  ',',
)
const UNFILTERED = { include: undefined, type: undefined, exclude: undefined }
const PATHS_IN_A_NOTE = 3
const COMMON_FILES = 6
/** A longer pattern is not a half-remembered one, and gets only the probes that leave it as it is. */
const MAX_REWRITTEN = 2000

/** Each character outside ASCII has about ten escapes. */
const MAX_ESCAPED = 100

type Probes = (TextProbe | false)[]

export function nearMisses(call: ToolCall, search: Search, outcome: GrepOutcome): Promise<string[]> {
  const { patterns, options } = search
  const regexes = regexesOf(search)
  const filters = filtersOf(options)
  const hasBinary = outcome.binaryFiles > 0 || outcome.skipped.some(({ reason }) => reason === 'binary')
  const isPartial = ![options.path ?? '.'].flat().some((path) => fromRoot(call, path) === '')
  const { names, isSpecific } = soughtBy(regexes)
  const definition = names.length > 0 && (isPartial || isSpecific) && definitionProbe(call, names)

  const close = [
    ...rewordings(call, search),
    hasBinary && fallback(finds('In binary files, include_binary=true', patterns, { includeBinary: true })),
    !isPartial && definition,
  ]
  const loose = isSpecific ? [] : pieces(call, search)
  const pointers = lfsPointers(call)
  const inScope = sharingOneScan(call, options, [...close, pointers, ...loose])
  const scan = (changed: GrepArguments, probes: Probes): (Probe | false)[] =>
    probes.map(sharingOneScan(call, { ...options, ...changed }, probes))

  // A glob with a slash, and a depth, mean something else from the root.
  const isMovable = ![options.include ?? [], options.exclude ?? []]
    .flat()
    .some((glob) => /\//.test(glob.replace(/^!?\*\*\//, '')))
  const outside = [definition, !options.invert && !options.maxDepth && outsidePath(call, search, outcome)]
  const ignored = [
    finds('include_ignored=true', patterns),
    hasCase(search) && fallback(finds('include_ignored=true with ignore_case=true', patterns, { ignoreCase: true })),
  ]
  const hasLinks = isPartial && outcome.passedOver?.some(({ reason }) => reason === 'link')
  const widest = `include_ignored=true with follow_links=true${filters && ` and no ${filters}`}`
  const probes = [
    ...inOtherEncodings(call, search, outcome),
    call.rich && !definition && qualifiedDefinition(call, search),
    ...close.map(inScope),
    ...(hasBinary && !options.encoding && !options.invert ? inUtf16(call, search, outcome).map(fallback) : []),
    ...scan(UNFILTERED, [filters !== '' && finds(`Leaving out ${filters}`, patterns)]),
    ...scan({ path: undefined, maxDepth: undefined, ...(!isMovable && UNFILTERED) }, isPartial ? outside : []),
    ...loose.map(inScope),
    ...scan({ onlyIgnored: true }, options.includeIgnored ? [] : ignored),
    inScope(pointers),
    mayHaveDocuments(outcome) && documents(call, options),
    wordsApart(call, search),
    ...scan({ ...UNFILTERED, includeIgnored: true, followSymlinks: true }, [
      (hasLinks || filters !== '') && fallback(finds(widest, patterns)),
    ]),
  ]
  return runProbes(probes, startClock(call), 'looking for near misses', PATHS_IN_A_NOTE)
}

/** What the matches of a rich answer may hide: the definition of a qualified name, or a near miss in the source. */
export async function besideMatches(call: ToolCall, search: Search, ranking: Ranking): Promise<string[]> {
  const lacksSource = !ranking.hasSource && ranking.outcome.filesSearched > ranking.files
  const texts = lacksSource ? [...rewordings(call, search), ...pieces(call, search)] : []
  const inSource = texts.map(sharingOneScan(call, { ...search.options, onlySource: true }, texts))
  const [clock, task] = [startClock(call), 'looking for near misses']
  const definitions = await runProbes([qualifiedDefinition(call, search, ranking.found)], clock, task, PATHS_IN_A_NOTE)
  if (definitions.length > 0) return definitions
  return (await runProbes(inSource, clock, task, PATHS_IN_A_NOTE)).map(
    (note) => `No source matches as written. ${note}`,
  )
}

/** The patterns as regexes. None, if they are not to be rewritten. */
function regexesOf({ patterns, options }: Search): string[] {
  if (options.invert || patterns.join().length > MAX_REWRITTEN) return []
  return options.syntax === 'literal' ? patterns.map(escaped) : patterns
}

/** Small changes to the pattern or its options. */
function rewordings(call: ToolCall, search: Search): Probes {
  const regexes = regexesOf(search)
  return [...(regexes.length > 0 ? slips(search) : []), ...switches(search), ...respellings(call, search, regexes)]
}

/** The text is there, but not in one piece. */
function pieces(call: ToolCall, search: Search): Probes {
  return regexesOf(search).length > 0 ? [acrossLines(call, search), longestPartProbe(call, search)] : []
}

/** For a pattern of several plain words, the passages that have most of them in any order. */
function wordsApart({ searcher }: ToolCall, { written, options }: Search): Probe | false {
  const question = written.join(' ')
  if (
    options.invert ||
    question.length > MAX_REWRITTEN ||
    !/^[\p{L}\p{N}_',?-]+( +[\p{L}\p{N}_',?-]+)+$/u.test(question)
  )
    return false
  return {
    change: 'The words are not in a row. The best passages with them',
    isFallback: true,
    async run(limits) {
      const scope = scopeOf(options)
      const { results, coverage, timedOut } = await searcher.search(question, { ...scope, ...limits, limit: 3 })
      const close = coverage > WEAK_COVERAGE ? results.filter(({ score }) => score >= results[0]!.score / 2) : []
      const paths = close.map((each) => `${each.path}:${each.line}${each.name ? ` (${each.name})` : ''}`)
      return { paths, truncated: false, timedOut }
    },
  }
}

/** The options that select files, for a probe that is no grep. */
function scopeOf(options: GrepOptions): SearchOptions {
  const { path, include, exclude, type, includeIgnored, followSymlinks, maxDepth } = options
  return { path, include, exclude, type, includeIgnored, followSymlinks, maxDepth }
}

export function filtersOf({ include, type, exclude }: GrepOptions): string {
  return [include && 'glob', type && 'type', exclude && 'exclude'].filter(Boolean).join(' and ')
}

function finds(change: string, patterns: string[], changed?: TextProbe['changed']): TextProbe {
  return { change: `${change} finds`, patterns, changed }
}

function hasCase({ written, options }: Search): boolean {
  return !options.ignoreCase && written.some((text) => text.toLowerCase() !== text.toUpperCase())
}

function fromRoot({ searcher: { root } }: ToolCall, path: string): string {
  return relative(root, resolve(root, path)).replaceAll(sep, '/')
}

/** The pattern was read otherwise than it was meant. */
function slips({ patterns, options, written }: Search): Probes {
  const hasOperators = /[\\.^$|?*+()[\]{}]/.test(written.join(' '))
  if (options.syntax === 'literal') return [hasOperators && finds('literal=false', written, { syntax: 'regex' })]
  const spansLines = !options.multiline && /\\n|\[\\s\\S\]|\(\?s/.test(written.join(' '))
  return [
    hasOperators &&
      !written.some((text) => text.includes('\n')) &&
      finds('literal=true', written, { syntax: 'literal' }),
    ...corrections(patterns).map(([change, others]) => finds(change, others)),
    spansLines && finds('multiline=true', patterns, { multiline: true }),
  ]
}

function switches(search: Search): Probes {
  const { patterns, options } = search
  return [
    hasCase(search) && finds('ignore_case=true', patterns, { ignoreCase: true }),
    options.whole !== undefined && finds(`Leaving out whole_${options.whole}`, patterns, { whole: undefined }),
  ]
}

/** The same text, with other accents, spaces or separators. */
function respellings({ searcher }: ToolCall, { options }: Search, regexes: string[]): Probes {
  const rewritten = (lead: string, rewrite: (regex: string) => string): TextProbe | false => {
    const others = regexes.map(rewrite)
    const change = `${lead} ${others.join('|')}${options.syntax === 'literal' ? ' with literal=false' : ''}`
    return others.join() !== regexes.join() && fallback(finds(change, others, { syntax: 'regex' }))
  }
  /** The patterns that find these are too long to be of use, so the note has the text that they found. */
  const spelled = (rewrite: (regex: string) => string): TextProbe | false => {
    const probe = rewritten('The pattern', rewrite)
    return (
      probe && {
        ...probe,
        changed: { syntax: 'regex', ignoreCase: true },
        async look({ limit, ...own }) {
          const { matches, truncated, timedOut } = await searcher.grep(probe.patterns, {
            ...own,
            limit,
            maxPerFile: 1,
          })
          const spellings = new Set(matches.map(({ text, ranges }) => `"${text.slice(...ranges[0]!).slice(0, 80)}"`))
          const paths = matches.map(({ path, line }) => `${path}:${line}`)
          return { change: `Spelled ${[...spellings].join(' or ')}`, paths, truncated, timedOut }
        },
      }
    )
  }
  return [
    rewritten('The text has decomposed characters. The pattern', (regex) => normalized(regex, 'NFD')),
    rewritten('The text has composed characters. The pattern', (regex) => normalized(regex, 'NFC')),
    rewritten('The pattern', withAnySpacing),
    spelled(withAnySeparators),
    regexes.join().length <= MAX_ESCAPED && spelled(withEscapes),
  ]
}

/** Git LFS leaves such a file in place of one that it has not downloaded. */
function lfsPointers({ searcher }: ToolCall): TextProbe {
  const firstLine = 'version https://git-lfs.github.com/spec/v1'
  const patterns = [`\\A${escaped(firstLine)}\\n`]
  return {
    change: 'These are Git LFS pointers, whose contents are not on disk and were not searched',
    patterns,
    clues: [firstLine],
    changed: { syntax: 'regex', ignoreCase: false, whole: undefined, multiline: false },
    async look(own) {
      const result = await searcher.grepFiles(patterns, { ...own, multiline: true, invert: false })
      return { ...result, paths: result.files }
    },
  }
}

/** `A.*B`, where A and B are on different lines. */
function acrossLines({ searcher }: ToolCall, { patterns, options }: Search): TextProbe | false {
  const hasGap = patterns.some((pattern) => /[^\\|]\.[*+]\??[^|?]/.test(pattern))
  if (!hasGap || options.syntax === 'literal' || options.multiline) return false
  const anywhere = patterns.map((pattern) => `(?s)${pattern}`)
  const nearby = patterns.map((pattern) =>
    pattern.replace(/\\[^]|\[[^\]]{0,200}\]|(\.[*+]\??)/g, (token, gap) => (gap ? String.raw`.*(?:\n.*){0,4}` : token)),
  )
  return {
    ...fallback(finds('On different lines, multiline=true', anywhere, { multiline: true })),
    async look(own, clock) {
      const near = await searcher.grepFiles(nearby, own)
      if (near.files.length > 0) return { ...near, paths: near.files }
      // Two words that are far apart in many files are there by chance.
      const far = await searcher.grepFiles(anywhere, { ...own, ...clock() })
      return { ...far, paths: far.truncated ? [] : far.files }
    },
  }
}

/** Names the files nearest to `path`. Whoever asks one file for a common word does not want to hear of the others. */
function outsidePath(call: ToolCall, { patterns, options }: Search, { filesSearched }: GrepOutcome): TextProbe {
  const segments = fromRoot(call, [options.path ?? '.'].flat()[0]!).split('/')
  const nearness = (path: string): number => path.split('/').findIndex((name, index) => name !== segments[index])
  return {
    change: 'Outside path',
    isFallback: true,
    patterns,
    async look(own) {
      const { files, timedOut } = await call.searcher.grepFiles(patterns, { ...own, limit: 100 })
      const isNoise = filesSearched === 1 && files.length > COMMON_FILES
      const paths = isNoise ? [] : files.toSorted((a, b) => nearness(b) - nearness(a)).slice(0, own.limit)
      return { paths, truncated: paths.length < files.length, timedOut }
    },
  }
}

/** The outcome names the first binary files, and if that is all of them, no walk is needed to tell. */
function mayHaveDocuments(outcome: GrepOutcome): boolean {
  const { binaryFiles } = hintsOf(outcome)
  const isDocument = (path: string): boolean => DOCUMENTS.includes(path.split('.').at(-1)!.toLowerCase())
  return binaryFiles.length < outcome.binaryFiles || binaryFiles.some(isDocument)
}

function documents({ searcher }: ToolCall, options: GrepOptions): Probe {
  const scope = scopeOf(options)
  return {
    change: 'Documents and archives cannot be searched, and may hold the text',
    isFallback: true,
    async run({ limit, ...limits }, clock) {
      const result = await searcher.glob(`**/*.{${DOCUMENTS}}`, { ...scope, ...limits, ignoreCase: true, limit: 50 })
      // Older projects give this ending to plain text, which was searched.
      const unsure = result.paths.filter((file) => /\.doc$/i.test(file))
      const skipped = unsure.length > 0 ? (await searcher.grepFiles('^', { path: unsure, ...clock() })).skipped : []
      const paths = result.paths.filter((file) => !unsure.includes(file) || skipped.some((each) => each.path === file))
      return { ...result, paths: paths.slice(0, limit), truncated: result.truncated || paths.length > limit }
    },
  }
}
