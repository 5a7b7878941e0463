// The second search of a rich answer: the chosen hits, with their definitions and the code that may be shown with them.

import { withinBudget } from '../../core/budget.js'
import { type Extras, withExtras } from '../../core/internal.js'
import type { GrepResult, Match, Scope } from '../../index.js'
import type { Call } from '../call.js'
import type { Search } from '../grep-pattern.js'
import { BEFORE_NAME, type MatchingFile, PART_OF_NAME, WHOLE_NAME } from './survey.js'
import type { Hit } from './turns.js'

/** Parsing takes about 0.2 ms a kilobyte. The bound is in bytes, so that every run parses the same files. */
const PARSED_BYTES = 600_000
const MAX_OUTLINED_BYTES = 2 << 20
/** How many hits may get code. The likely definitions are the first to. */
const HITS_WITH_CODE = 24

export interface Definition extends Scope {
  /** Where it starts, with its decorators. */
  firstLine: number
  /** Where the comment above it starts. */
  commentLine: number
  /** The text of `line`, if that is above the match. */
  heading: string
}

export interface Found extends Match {
  file: MatchingFile
  scopes: Definition[]
  /** With `only_matching`, its number in the file, which orders the matches of one line. */
  part?: number
  /** How closely it matches a definition: by the outline if its file was parsed, and otherwise by the guess. */
  closeness: number
  /** The definition that the match is, and how closely it matches the name. */
  defines?: { definition: Definition; closeness: number }
}

/** The hits in their order, up to the first that a limit kept out. One that has vanished since the survey is undefined. */
export async function fetchHits(
  call: Call,
  search: Search,
  hits: Hit[],
  shape: { before: number; after: number; onlyMatching: boolean },
): Promise<[(Found | undefined)[], GrepResult]> {
  const picks = picksFor(hits, !shape.onlyMatching)
  const all = { ...search.options, before: shape.before, after: shape.after, maxLineLength: 500, scopes: true }
  const outcome = await call.workspace.grep(
    search.patterns,
    withExtras(all, { ...withinBudget(call.maxChars + 16_000), picks }),
  )
  if (outcome.truncated && hits.length > 1) return fetchHits(call, search, hits.slice(0, hits.length >> 1), shape)

  const byPath = new Map<string, Match[]>(Object.keys(picks).map((path) => [path, []]))
  for (const match of outcome.matches) byPath.get(match.path)!.push(match)
  const found = hits.map(({ file, index }) => {
    const match = byPath.get(file.path)![picks[file.path]!.hits.indexOf(index)] as Found | undefined
    const defines = match && definitionMatched(match)
    const closeness = defines?.closeness ?? (picks[file.path]!.outline ? 0 : guessed({ file, index }))
    return match && Object.assign(match, { file, defines, closeness, part: shape.onlyMatching ? index : undefined })
  })
  return [found, outcome]
}

function picksFor(hits: Hit[], addsCode: boolean): NonNullable<Extras['picks']> {
  // A file may be called "__proto__".
  const picks: NonNullable<Extras['picks']> = Object.create(null)
  let parsed = 0
  for (const { file, index } of hits) {
    if (!picks[file.path]) {
      const outline = file.bytes <= MAX_OUTLINED_BYTES && (parsed === 0 || parsed + file.bytes <= PARSED_BYTES)
      parsed += outline ? file.bytes : 0
      picks[file.path] = { hits: [], withCode: [], outline }
    }
    picks[file.path]!.hits.push(index)
  }
  const withCode = addsCode ? hits.toSorted((a, b) => guessed(b) - guessed(a)).slice(0, HITS_WITH_CODE) : []
  for (const { file, index } of withCode) picks[file.path]!.withCode.push(index)
  for (const pick of Object.values(picks)) pick.hits.sort((a, b) => a - b)
  return picks
}

function guessed({ file, index }: Hit): number {
  return file.likely.find(([hit]) => hit === index)?.[1] ?? 0
}

function definitionMatched({ scopes, line, endLine = line, text, ranges }: Found): Found['defines'] {
  const candidates = scopes
    .filter((definition) => definition.line >= line && definition.line <= endLine)
    .map((definition) => ({ definition, closeness: closenessTo(definition.name, text, ranges) }))
  return candidates.filter(({ closeness }) => closeness > 0).sort((a, b) => b.closeness - a.closeness)[0]
}

function closenessTo(name: string, text: string, ranges: Match['ranges']): number {
  let start = text.indexOf(name)
  // The name may first occur inside another word, as `Store` does in `func (s *StoreSet) Store()`.
  while (start >= 0 && /\w/.test((text[start - 1] ?? '') + (text[start + name.length] ?? '')))
    start = text.indexOf(name, start + 1)
  const end = start + name.length
  if (start < 0) return 0
  if (ranges.some(([from, to]) => from <= start && to >= end)) return WHOLE_NAME
  if (ranges.some(([from, to]) => from < end && to > start)) return PART_OF_NAME
  return ranges.some(([from]) => from < start) ? BEFORE_NAME : 0
}
