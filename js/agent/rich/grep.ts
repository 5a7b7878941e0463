// A rich answer with lines. Its room goes to the matches, then to the definitions that hold them, and then to code.

import { cut, mostThatFit, narrowed } from '../../core/budget.js'
import { marked, plural } from '../../core/format.js'
import type { Line } from '../../index.js'
import type { ToolCall } from '../call.js'
import type { View } from '../grep-input.js'
import { notesWithin, UNFINISHED, sentence, withNotes } from '../output.js'
import { aliasNotes } from './aliases.js'
import { addCode } from './code.js'
import type { Definition, Found, Ranking } from './ranking.js'
import { restNotes } from './rest.js'
import { type Room, type Row, rowOf, Sheet } from './sheet.js'

/** Kept free for the notes on the next page, and on what was cut. */
const OWN_NOTES_CHARS = 700
/** In a list of more than `FEW_MATCHES`, a heading longer than this ends after its name. */
const SHORT_HEADING_CHARS = 48
const HEADING_CHARS = 160
const FEW_MATCHES = 4
/** A result that needs more than one page is mostly narrowed and not read through, so its pages are shorter. */
const PARTIAL_PAGE_CHARS = 4500

/** `ranking` has a match at the view's offset. `advice` depends on a time limit, so the body does not depend on it. */
export function richPage(
  call: ToolCall,
  ranking: Ranking,
  view: View & { maxLines: number },
  advice: string[],
): string {
  const [{ maxLines }, { found, outcome }] = [view, ranking]
  const context = { before: Math.min(view.before, maxLines), after: Math.min(view.after, maxLines) }
  noteLost(call, ranking)

  const notes = notesWithin(call.notes, call.maxChars * 0.3)
  const ownNotesChars = Math.min(OWN_NOTES_CHARS, call.maxChars * 0.3)
  const room = { chars: call.maxChars - notes.length - ownNotesChars, lines: maxLines }
  let page = layOut(found, view.lineNumbers, context, room)
  const isPartial = page.count < found.length || (found.length === maxLines && view.offset + maxLines < ranking.matches)
  if (isPartial && view.headLimit === undefined && view.limit === Infinity && page.count > 1) {
    page = layOut(found, view.lineNumbers, context, { ...room, chars: Math.min(room.chars, PARTIAL_PAGE_CHARS) })
  }
  const { sheet, count, ownNotes } = page
  const shown = inOrder(found.slice(0, count))
  if (shown.length === 0)
    return sentence(
      call,
      outcome.timedOut ? UNFINISHED : 'The matching files changed during the search. Repeat the call.',
    )

  const rest = restNotes(ranking, view.offset, count)
  // Only a limit that the model gave holds for code that it did not ask for.
  const codeRoom = { ...room, lines: view.headLimit === undefined ? Infinity : maxLines }
  if (!view.onlyMatching) {
    for (const match of shown)
      sheet.addIfFits(match.path, headingsOf(match, shown.length), { ...room, lines: Infinity })
    for (const match of shown) sheet.addIfFits(match.path, restOfCall(match), codeRoom)
    ownNotes.push(...addCode(sheet, shown, codeRoom, Math.max(context.before, context.after)), ...aliasNotes(shown))
  }
  const body = sheet.print([...new Set(shown.map(({ path }) => path))])
  return withNotes(
    cut(body, room.chars),
    notes + notesWithin([...ownNotes, ...advice, ...rest], ownNotesChars - 1, rest[0]),
  )
}

function noteLost({ notes }: ToolCall, { found, candidates }: Ranking): void {
  const paths = [...new Set(found.flatMap((match, index) => (match ? [] : candidates[index]!.path)))]
  if (paths.length === 0) return
  const named = `${paths.slice(0, 3).join(', ')}${paths.length > 3 ? ' and more' : ''}`
  notes.push(
    `Incomplete: matches are missing from ${named}, which changed or became unreadable during the search. Repeat the call.`,
  )
}

function layOut(found: (Found | undefined)[], hasNumbers: boolean, context: Context, room: Room): Layout {
  const [sheet, ownNotes] = [new Sheet(hasNumbers), []]
  return { sheet, ownNotes, count: addMatches(sheet, found, context, room, ownNotes) }
}

interface Layout {
  sheet: Sheet
  /** How many of the hits it got past. */
  count: number
  ownNotes: string[]
}

/** Adds whole matches, with the context that was asked for, until one does not fit. Returns how many it got past. */
function addMatches(sheet: Sheet, found: (Found | undefined)[], context: Context, room: Room, notes: string[]): number {
  const count = found.findIndex((match) => match && !sheet.addIfFits(match.path, rowsOf(match, context), room))
  if (count < 0) return found.length
  if (sheet.lines > 0) return count

  // A page without a match would never advance.
  const match = found[count]!
  const within = (lines: number): Context => ({
    before: Math.min(context.before, lines),
    after: Math.min(context.after, lines),
  })
  const lines = mostThatFit(Math.max(context.before, context.after), (some) =>
    sheet.fits(match.path, rowsOf(match, within(some)), room),
  )
  if (sheet.addIfFits(match.path, rowsOf(match, within(lines)), room)) {
    notes.push(`Context was cut to ${plural(lines, 'line')} to fit.`)
  } else {
    const rows = rowsOf(narrowed(match, Math.max(40, room.chars - match.path.length - 24)), within(0))
    sheet.add(
      match.path,
      rows.slice(
        0,
        Math.max(
          1,
          mostThatFit(rows.length, (some) => sheet.fits(match.path, rows.slice(0, some), room)),
        ),
      ),
    )
    notes.push('This match was too large: it is shown without context, and clipped.')
  }
  return count + 1
}

interface Context {
  before: number
  after: number
}

function rowsOf(match: Line & Pick<Found, 'before' | 'after'> & { part?: number }, context: Context): Row[] {
  const { before = [], after = [] } = match
  const around = [...before.slice(Math.max(0, before.length - context.before)), ...after.slice(0, context.after)]
  const own = marked(match)
    .split('\n')
    .map((text, index): Row => ({ line: match.line + index, part: match.part, mark: ':', text }))
  return [...own, ...around.map((line) => rowOf(line, '-'))]
}

/** The arguments of a call, if the match is what is called. */
function restOfCall({ text, ranges, defines, after = [], callLines = 0 }: Found): Row[] {
  const isCallee = ([start, end]: [number, number]): boolean =>
    text.slice(start, end).includes('(') || /^\w*(<.*>|!)?\(/.test(text.slice(end))
  return !defines && ranges.some(isCallee) ? after.slice(0, callLines).map((line) => rowOf(line, '-')) : []
}

/**
 * The two innermost definitions around a match, such as its method and its class. A namespace says too little. One heading
 * of a document is enough, but keys repeat, so configuration gets three.
 */
function headingsOf({ scopes, line, path }: Found, matches: number): Row[] {
  const around = scopes.filter((scope) => scope.line < line && scope.kind !== 'module')
  const innermost = around.slice(around.at(-1)?.kind === 'section' ? (/\.(mdx?|markdown)$/i.test(path) ? -1 : -3) : -2)
  return innermost.map((scope) => ({ line: scope.line, mark: '=', text: headingOf(scope, matches > FEW_MATCHES) }))
}

/** It says where its definition ends, since a later match may lie outside it. */
function headingOf({ heading, name, endLine }: Definition, isInList: boolean): string {
  const parameters = heading.indexOf(`${name}(`)
  const isShortened = isInList && parameters >= 0 && heading.length > SHORT_HEADING_CHARS
  const text = isShortened ? `${heading.slice(0, parameters + name.length)}(…` : heading
  return `${cut(text, HEADING_CHARS)} [to ${endLine}]`
}

/** The files by their most interesting match, and then by line. */
function inOrder(found: (Found | undefined)[]): Found[] {
  const matches = found.filter((match) => match !== undefined)
  const best = new Map<string, number>()
  for (const { path, interest } of matches) best.set(path, Math.min(interest, best.get(path) ?? interest))
  return matches.sort((a, b) => best.get(a.path)! - best.get(b.path)! || a.file.order - b.file.order || a.line - b.line)
}
