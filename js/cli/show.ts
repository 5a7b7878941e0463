// Prints the result of a search as its pages arrive, so that one of any size takes little memory.

import { once } from 'node:events'
import { fstatSync } from 'node:fs'
import { formatGaps } from '../core/format.js'
import type { Extras } from '../core/extras.js'
import type { GrepOutcome, Outcome, SearchOptions } from '../index.js'
import { plain, type Style, warn } from './print.js'
import type { Missing, Plan, Scope } from './scopes.js'

type Entry = string | { path: string }
type Page<Key extends string, Item> = Outcome & Record<Key, Item[]>

/** One kind of result: `key` names its entries. */
export interface Kind<Key extends string, Item extends Entry> {
  key: Key
  pages(scope: Scope, options: SearchOptions & Extras): AsyncIterable<Page<Key, Item>>
  /** The entries from `from` up to `to`. Their neighbours only decide how context merges. */
  format(style: Style, entries: Item[], from: number, to: number): string
}

/** Gets every page, and then the outcome of the whole. */
interface Writer<Key extends string, Item> {
  page(page: Page<Key, Item>, scope: Scope): Promise<void>
  end(outcome: Omit<Outcome, 'text'>): Promise<void>
}

/** Returns the exit code. */
export async function show<Key extends string, Item extends Entry>(
  kind: Kind<Key, Item>,
  { scopes, missing }: Plan,
  optionsFor: (scope: Scope) => Promise<SearchOptions>,
  style: Style | 'json',
): Promise<number> {
  const isAsPrinted = style === plain && scopes.length === 1 && scopes[0]!.spell('') === ''
  const writer = style === 'json' ? jsonWriter(kind) : isAsPrinted ? pageWriter : textWriter(kind, style, writeLines)
  const outcomes: Partial<GrepOutcome>[] = []
  let hasResults = false
  for (const scope of scopes) {
    for await (const page of kind.pages(scope, { ...(await optionsFor(scope)), ...ownOutput() })) {
      hasResults ||= page.text !== ''
      await writer.page(page, scope)
      if (page.truncated) continue
      const skipped = page.skipped.map((entry) => respell(entry, scope))
      outcomes.push({ ...page, skipped, passedOver: page.passedOver?.map((entry) => respell(entry, scope)) })
    }
  }
  const outcome = merge(outcomes)
  await writer.end(withMissing(outcome, missing))
  if (!hasResults && outcome.passedOver) {
    const links = outcome.passedOver.map(({ path }) => JSON.stringify(path))
    warn(`links were passed over, such as ${links.join(', ')}; -L follows them`)
  }
  if (!outcome.complete) throw new Error(formatGaps(outcome, 100))
  if (missing.length > 0) return 2
  return hasResults ? 0 : 1
}

/** A program that reads only the JSON must not take the result for whole. */
function withMissing(outcome: Omit<Outcome, 'text'>, missing: Missing[]): Omit<Outcome, 'text'> {
  const skipped = [...missing.map(({ path }) => ({ path, reason: 'unreadable' as const })), ...outcome.skipped]
  return {
    ...outcome,
    complete: skipped.length === 0,
    skipped: skipped.slice(0, 100),
    skippedCount: outcome.skippedCount + missing.length,
  }
}

function ownOutput(): Extras {
  const stats = fstatSync(process.stdout.fd, { bigint: true })
  return stats.isFile() ? { ownOutput: [String(stats.dev), String(stats.ino)] } : {}
}

const pageWriter: Writer<never, never> = { page: ({ text }) => writeLines(text), end: async () => {} }

function textWriter<Key extends string, Item extends Entry>(
  kind: Kind<Key, Item>,
  style: Style,
  emit: (lines: string) => Promise<void> | void,
): Writer<Key, Item> {
  // How an entry prints depends on the next, so the last one waits, together with the one before it.
  let held: Item[] = []
  const emitUpTo = (entries: Item[], end: number): Promise<void> | void =>
    emit(kind.format(style, entries, Math.max(0, held.length - 1), end))
  return {
    async page(page, scope) {
      const entries = [...held, ...page[kind.key].map((entry) => respell(entry, scope))]
      await emitUpTo(entries, entries.length - 1)
      held = entries.slice(-2)
    },
    end: async () => emitUpTo(held, held.length),
  }
}

/** One object. Its entries go out as they come, and its text waits outside the heap. */
function jsonWriter<Key extends string, Item extends Entry>(kind: Kind<Key, Item>): Writer<Key, Item> {
  const inside = (value: unknown): string => JSON.stringify(value).slice(1, -1)
  const texts: Buffer[] = []
  const text = textWriter(kind, plain, (lines) => {
    if (lines) texts.push(Buffer.from(inside(texts.length > 0 ? `\n${lines}` : lines)))
  })
  const opening = `{"${kind.key}":[`
  let isOpen = false
  return {
    async page(page, scope) {
      await text.page(page, scope)
      if (page[kind.key].length === 0) return
      await write((isOpen ? ',' : opening) + inside(page[kind.key].map((entry) => respell(entry, scope))))
      isOpen = true
    },
    async end(outcome) {
      await text.end(outcome)
      for (const part of [`${isOpen ? '' : opening}],"text":"`, ...texts, `",${inside(outcome)}}\n`]) await write(part)
    },
  }
}

function respell<Item extends Entry>(entry: Item, { spell }: Scope): Item {
  return (typeof entry === 'string' ? spell(entry) : { ...(entry as object), path: spell(entry.path) }) as Item
}

function merge(outcomes: Partial<GrepOutcome>[]): Omit<Outcome, 'text'> {
  const sum = (key: 'skippedCount' | 'filesSearched' | 'binaryFiles'): number =>
    outcomes.reduce((total, outcome) => total + outcome[key]!, 0)
  const searched = 'filesSearched' in outcomes[0]! && {
    filesSearched: sum('filesSearched'),
    binaryFiles: sum('binaryFiles'),
  }
  const skipped = outcomes.flatMap((outcome) => outcome.skipped!).slice(0, 100)
  const passedOver = outcomes.flatMap((outcome) => outcome.passedOver ?? []).slice(0, 20)
  return {
    complete: skipped.length === 0,
    truncated: false,
    timedOut: false,
    skipped,
    skippedCount: sum('skippedCount'),
    ...searched,
    ...(passedOver.length > 0 && { passedOver }),
  }
}

async function writeLines(lines: string): Promise<void> {
  if (lines) await write(`${lines}\n`)
}

async function write(text: string | Buffer): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain')
}
