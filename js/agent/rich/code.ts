// Spends the spare room of a page on the code that the model would otherwise read next.

import { type Found, PART_OF_NAME } from './ranking.js'
import { type Row, rowOf, type Sheet } from './sheet.js'

/** The most code for the definition that matches best, for all definitions together, and around other matches. */
const BEST_DEFINITION_CHARS = 8000
const DEFINITIONS_CHARS = 4500
const SURROUNDINGS_CHARS = 4500
/** With more of them than this, the model wants the list, and not the code of each. */
const FEW_MATCHES = 4
const FEW_DEFINITIONS = 4
const LINES_IN_FUNCTION = 15
const LINES_ELSEWHERE = 4
/** A longer comment above a definition is left out. */
const COMMENT_LINES = 3

export interface Room {
  chars: number
  lines: number
}

/** `matches` are in order of interest. Returns a note if a matched definition is shown only in part. */
export function addCode(sheet: Sheet, matches: Found[], room: Room, hasContext: boolean): string[] {
  const start = sheet.chars
  const upTo = (chars: number): Room => ({ ...room, chars: Math.min(start + chars, room.chars) })
  const [best, ...more] = definitionsToShow(matches)
  if (best) {
    if (!addLines(sheet, best, extentOf(best), upTo(BEST_DEFINITION_CHARS)))
      addStart(sheet, best, upTo(DEFINITIONS_CHARS))
    for (const match of more) addLines(sheet, match, extentOf(match), upTo(DEFINITIONS_CHARS))
  }
  const others = matches.filter((match) => !match.defines)
  // A model that asked for context has said how much it wants, unless there turns out to be only one place.
  if (!best && others.length <= (hasContext ? 1 : FEW_MATCHES)) {
    for (const match of others) {
      surroundingsOf(match).some((extent) => addLines(sheet, match, extent, upTo(SURROUNDINGS_CHARS)))
    }
  }
  return notesOnCut(sheet, matches)
}

/** Those that match most closely, unless there are so many that the model is after a list. */
function definitionsToShow(matches: Found[]): Found[] {
  const closeness = ({ defines }: Found): number => defines?.closeness ?? 0
  const most = Math.max(1, ...matches.map(closeness))
  const closest = matches.filter((match) => closeness(match) === most)
  const inBestTier = closest.filter(({ file }) => file.tier === closest[0]!.file.tier)
  return [closest, inBestTier].find(({ length }) => length <= FEW_DEFINITIONS) ?? []
}

type Extent = [from: number, to: number]

function extentOf({ defines }: Found): Extent {
  const { commentLine, firstLine, endLine } = defines!.definition
  return [firstLine - commentLine <= COMMENT_LINES ? commentLine : firstLine, endLine]
}

/** What to show around a match that is no definition, from the most to the least. */
function surroundingsOf({ line, endLine = line, scopes }: Found): Extent[] {
  const scope = scopes.findLast(({ kind }) => kind !== 'module')
  if (!scope) return [[line - LINES_ELSEWHERE, endLine + LINES_ELSEWHERE]]
  const near = (lines: number): Extent => [
    Math.max(scope.firstLine, line - lines),
    Math.min(scope.endLine, endLine + lines),
  ]
  return [[scope.firstLine, scope.endLine], near(LINES_IN_FUNCTION)]
}

function rowsIn({ before = [], after = [] }: Found, [from, to]: Extent): Row[] {
  return [...before, ...after].filter(({ line }) => line >= from && line <= to).map((line) => rowOf(line, '-'))
}

/** Adds them all, or else none. */
function addLines(sheet: Sheet, match: Found, extent: Extent, room: Room): boolean {
  const rows = rowsIn(match, extent)
  const cost = sheet.costOf(match.path, rows)
  const fits = sheet.chars + cost.chars <= room.chars && sheet.lines + cost.lines <= room.lines
  if (fits) sheet.add(match.path, rows)
  return fits
}

/** As much of a definition as fits. */
function addStart(sheet: Sheet, match: Found, room: Room): void {
  const { firstLine, endLine } = match.defines!.definition
  for (const { line } of rowsIn(match, [firstLine, endLine])) if (!addLines(sheet, match, [line, line], room)) return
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
