// Spends the spare room of a page on the code that the model would otherwise read next.
//
// There is one rule. The matches share the room for code, each by its weight, and a stretch of code is shown if it costs no
// more than the shares of the matches in it. So one match gets its whole function, ten get theirs if those are short, and of a
// hundred only the best get anything.

import { type Definition, type Found, innermost, PART_OF_NAME, SOURCE, WHOLE_NAME } from './ranking.js'
import { type Room, type Row, rowOf, type Sheet } from './sheet.js'

/** The share of a match that is alone: a definition, or any other. */
const DEFINITION_CHARS = 7000
const USE_CHARS = 3300
/** A model that asks for this many lines of context has said what it wants, and gets half as much besides. */
const AMPLE_CONTEXT = 10

// The weight of a match is a product of these.
const NAMES_A_DEFINITION = 5
const OUTSIDE_DEFINITIONS = 0.1
const OUTSIDE_SOURCE = 0.1
const EACH_PLACE_LATER = 0.8
/** Such as a constant. It needs no more than any other match, and would only take room from its uses. */
const SHORT_DEFINITION_LINES = 8
/** A later match would weigh nothing. */
const MAX_SHARES = 64

// What is shown if the whole definition costs too much, or there is none.
const LINES_OF_DEFINITION = 100
const LINES_OF_NAMED_DEFINITION = 25
const LINES_IN_DEFINITION = 15
const LINES_ELSEWHERE = 3
/** A longer comment above a definition is left out. */
const COMMENT_LINES = 3

type Extent = [from: number, to: number]

/** `shown` are in the order of the page. Returns a note if a matched definition is shown only in part. */
export function addCode(sheet: Sheet, shown: Found[], room: Room, contextLines: number): string[] {
  const matches = shown.toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a))).slice(0, MAX_SHARES)
  const shares = sharesOf(matches, AMPLE_CONTEXT / (AMPLE_CONTEXT + contextLines))
  for (const match of matches.toSorted((a, b) => shares.get(b)! - shares.get(a)!)) {
    const neighbours = matches.filter(({ path }) => path === match.path)
    for (const extent of extentsOf(match, room.lines - sheet.lines)) {
      const inside = neighbours.filter(({ line }) => line >= extent[0] && line <= extent[1])
      const worth = sum(inside.map((each) => shares.get(each)!))
      const rows = rowsIn(match, extent)
      if (sheet.costOf(match.path, rows).chars <= worth && sheet.addIfFits(match.path, rows, room)) break
    }
  }
  return notesOnCut(sheet, shown)
}

const isNamed = ({ defines }: Found): boolean => defines?.closeness === WHOLE_NAME
const lengthOf = ({ defines }: Found): number => defines!.definition.endLine - defines!.definition.line + 1
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0)

/** In characters. Uses that are spread over many files get less, since the model is then after the list. */
function sharesOf(matches: Found[], scale: number): Map<Found, number> {
  const counted = withoutOverloads(matches)
  const weights = counted.map((match, place) => weightOf(match) * EACH_PLACE_LATER ** place)
  const total = sum(weights)
  const files = new Set(matches.filter(({ file }) => file.tier === matches[0]!.file.tier).map(({ path }) => path)).size
  const shareOf = (match: Found, place: number): [Found, number] => {
    const alone = match.defines ? DEFINITION_CHARS : USE_CHARS / Math.sqrt(files)
    return [match, (scale * alone * weights[place]!) / total]
  }
  return new Map([...matches.map((match): [Found, number] => [match, 0]), ...counted.map(shareOf)])
}

function weightOf(match: Found): number {
  const needsRoom = isNamed(match) && lengthOf(match) > SHORT_DEFINITION_LINES
  const byPlace = needsRoom ? NAMES_A_DEFINITION : innermost(match) ? 1 : OUTSIDE_DEFINITIONS
  return byPlace * (match.file.tier === SOURCE ? 1 : OUTSIDE_SOURCE)
}

/** Of the definitions that have one name in one place, only the longest counts. The others are mostly its stubs. */
function withoutOverloads(matches: Found[]): Found[] {
  const keyOf = ({ path, scopes }: Found): string => [path, ...scopes.map(({ name }) => name)].join('\0')
  const functions = matches.filter(({ defines }) => defines?.definition.kind === 'function')
  const longest = new Map(functions.toSorted((a, b) => lengthOf(a) - lengthOf(b)).map((match) => [keyOf(match), match]))
  return matches.filter((match) => !functions.includes(match) || longest.get(keyOf(match)) === match)
}

/** What could be shown with a match, from the most to the least. */
function extentsOf(match: Found, linesLeft: number): Extent[] {
  const { line, endLine = line, defines } = match
  const scope = defines?.definition ?? innermost(match)
  if (!scope) return [[line - LINES_ELSEWHERE, endLine + LINES_ELSEWHERE]]
  const near = (before: number, after: number): Extent => [
    Math.max(scope.firstLine, line - before),
    Math.min(scope.endLine, endLine + after),
  ]
  if (!defines) return [[scope.firstLine, scope.endLine], near(LINES_IN_DEFINITION, LINES_IN_DEFINITION)]
  const starts = [LINES_OF_DEFINITION, ...(isNamed(match) ? [LINES_OF_NAMED_DEFINITION] : [])]
  return [withComment(scope), ...starts.map((lines) => near(0, Math.min(lines, linesLeft)))]
}

function withComment({ commentLine, firstLine, endLine }: Definition): Extent {
  return [firstLine - commentLine <= COMMENT_LINES ? commentLine : firstLine, endLine]
}

function rowsIn({ before = [], after = [] }: Found, [from, to]: Extent): Row[] {
  return [...before, ...after].filter(({ line }) => line >= from && line <= to).map((line) => rowOf(line, '-'))
}

/** A definition that has some of its body shown must not seem to end there. */
function notesOnCut(sheet: Sheet, matches: Found[]): string[] {
  const cut = matches.filter(({ path, line, endLine = line, defines }) => {
    return (
      defines &&
      defines.closeness >= PART_OF_NAME &&
      sheet.markOf(path, endLine + 1) === '-' &&
      !sheet.markOf(path, defines.definition.endLine)
    )
  })
  const ends = cut
    .slice(0, 3)
    .map(({ path, defines }) => `${defines!.definition.name} ends at ${path}:${defines!.definition.endLine}`)
  return ends.length > 0 ? [`Cut short: ${ends.join('; ')}.`] : []
}
