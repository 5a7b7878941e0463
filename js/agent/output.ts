// Builds the text that the model reads, never longer than the cap.

import { cut, mostThatFit } from '../core/budget.js'
import { absenceNotes } from '../core/absent.js'
import { formatGaps, plural, visible } from '../core/format.js'
import { hintsOf } from '../core/extras.js'
import type { Outcome } from '../index.js'
import type { ToolCall } from './call.js'

/** Kept free for the notes on the next page and on a clipped entry. */
const PAGING_CHARS = 220

export interface Listing {
  /** The entries at hand, which start at `offset`. */
  count: number
  offset: number
  /** More entries follow those at hand. */
  truncated: boolean
  noun: 'matches' | 'files'
  maxLines: number
  /** The first `count` entries as text. */
  render(count: number): string
  /** The lines of context that were asked for, on the longer side. */
  context?: number
  /** The first entry with at most `lines` on each side, which is 1 or more. */
  renderWithContext?(lines: number): string
  /** The first entry without context, with about `chars` of text at most. */
  renderAlone?(chars: number): string
  /** Further notes, which take time to work out. `next` is the offset of the next page, if there is one. */
  advise?(next: number | undefined): Promise<string[]>
  /** `advise` may have something to say about a complete answer too. */
  alwaysAdvises?: boolean
}

/** Ends the page after a whole entry, and says how to go on. */
export async function page(call: ToolCall, listing: Listing): Promise<string> {
  const notes = notesWithin(call.notes, call.maxChars * 0.35)
  // Advice gets a fixed share, so the page does not depend on what it found in time.
  const adviceChars = listing.advise ? Math.min(600, Math.floor(call.maxChars / 5)) : 0
  const free = call.maxChars - notes.length - 1
  const fits = (body: string, chars: number): boolean =>
    body.length <= chars && body.split('\n').length <= listing.maxLines

  let { count } = listing
  let body = listing.render(count)
  const paging: string[] = []
  if (listing.truncated || !fits(body, free - (listing.alwaysAdvises ? adviceChars : 0))) {
    const room = free - adviceChars - PAGING_CHARS
    count = mostThatFit(count, (some) => fits(listing.render(some), room))
    const { context = 0, renderWithContext } = listing
    const lines =
      count === 0 && renderWithContext ? mostThatFit(context, (some) => fits(renderWithContext(some), room)) : 0
    if (count > 0) {
      body = listing.render(count)
    } else if (renderWithContext && lines > 0) {
      count = 1
      body = renderWithContext(lines)
      const isLineBound = renderWithContext(lines + 1).length <= room
      paging.push(`Context was cut to ${plural(lines, 'line')} to fit${isLineBound ? ' head_limit' : ''}.`)
    } else {
      count = 1
      const alone = listing.renderAlone?.(room) ?? listing.render(1)
      body = cut(alone.split('\n', Math.min(listing.maxLines, room)).join('\n'), room)
      paging.push('This entry was too large: it is shown without context, and clipped if need be.')
    }
  }
  const next = listing.truncated || count < listing.count ? listing.offset + count : undefined
  if (next !== undefined) {
    paging.push(`Showing ${listing.noun} ${listing.offset + 1}-${next}. For more, repeat the call with offset=${next}.`)
  }
  const advice = (await listing.advise?.(next)) ?? []
  return withNotes(body, notes + notesWithin(paging, PAGING_CHARS * 2) + notesWithin(advice, adviceChars))
}

/** An answer without entries. */
export function sentence(call: ToolCall, text: string, advice: string[] = []): string {
  const notes = notesWithin(call.notes, call.maxChars * 0.45)
  return withNotes(text, notes + notesWithin(advice, call.maxChars - text.length - notes.length - 1))
}

/** Notes what a time-out or a skip left out, and returns whether anything was. */
export function noteGaps(call: ToolCall, outcome: Outcome): boolean {
  const gaps = formatGaps(outcome)
  const advice = [
    outcome.timedOut ? ' Narrow it with path.' : '',
    outcome.skipped.some(({ reason }) => reason === 'undecodable')
      ? ' An undecodable file is not UTF-8, and needs encoding.'
      : '',
  ]
  if (gaps) call.notes.push(`Incomplete: ${gaps}${advice.join('')}`)
  return gaps !== ''
}

/** Notes what is out of the search's sight. The words on denied files are fixed, so they do not tell whether there are any. */
export function noteUnseen(call: ToolCall, outcome: Outcome, isEmpty: boolean): void {
  call.notes.push(...absenceNotes(hintsOf(outcome).absent, isEmpty))
  if (isEmpty && call.searcher.hasDeny) call.notes.push('Secret and denied files are never searched.')
}

export const UNFINISHED = 'The search is incomplete, and found nothing in the part that it covered.'

export function pastTheEnd(offset: number, total: string): string {
  return `offset=${offset} is past the end: the result has ${total}. Use a smaller offset.`
}

export function withNotes(body: string, notes: string): string {
  return (notes ? `${body}\n${notes}` : body).toWellFormed()
}

/** Each note on a line of its own. The longest are cut until all fit, but for `uncut`. */
export function notesWithin(notes: string[], chars: number, uncut?: string): string {
  const texts = notes.map(visible)
  const joined = (length: number): string =>
    texts.map((text) => `\n[${text === uncut ? text : cut(text, length)}]`).join('')
  const longest = Math.max(0, ...texts.map(({ length }) => length))
  return joined(mostThatFit(longest, (length) => joined(length).length <= chars))
}
