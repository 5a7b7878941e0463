// The grep and glob commands.

import { once } from 'node:events'
import { formatGaps } from '../core/format.js'
import type { GrepOptions, GrepOutcome, Outcome, SearchOptions, Workspace } from '../index.js'
import { parse, wholeNumber } from './arguments.js'
import { plain, type Style, styleFor } from './print.js'
import { type Scope, scopesOf } from './scopes.js'

const sharedFlags = {
  'ignore-case': { type: 'boolean', short: 'i' },
  glob: { type: 'string', short: 'g', multiple: true },
  type: { type: 'string', short: 't', multiple: true },
  'no-ignore': { type: 'boolean' },
  root: { type: 'string' },
  json: { type: 'boolean' },
  color: { type: 'string' },
} as const

const grepFlags = {
  ...sharedFlags,
  regexp: { type: 'string', short: 'e', multiple: true },
  'fixed-strings': { type: 'boolean', short: 'F' },
  'word-regexp': { type: 'boolean', short: 'w' },
  'line-regexp': { type: 'boolean', short: 'x' },
  'invert-match': { type: 'boolean', short: 'v' },
  multiline: { type: 'boolean', short: 'U' },
  'files-with-matches': { type: 'boolean', short: 'l' },
  count: { type: 'boolean', short: 'c' },
  'max-count': { type: 'string', short: 'm' },
  'after-context': { type: 'string', short: 'A' },
  'before-context': { type: 'string', short: 'B' },
  context: { type: 'string', short: 'C' },
  'line-number': { type: 'boolean', short: 'n' },
} as const

type SharedValues = NonNullable<ReturnType<typeof parse<typeof sharedFlags>>>['values']
type Entry = string | { path: string }

/** One kind of result: `key` names its entries. */
interface Kind<Key extends string, Item extends Entry> {
  key: Key
  search(workspace: Workspace, options: SearchOptions): Promise<Outcome & Record<Key, Item[]>>
  format(style: Style, entries: Item[]): string
  hasContext?: boolean
}

export async function glob(args: string[]): Promise<number> {
  const parsed = parse(args, sharedFlags)
  if (!parsed) return 0
  const [pattern, ...paths] = parsed.positionals
  if (pattern === undefined || paths.length > 1)
    throw new Error('glob takes a PATTERN and one PATH at most; quote the pattern')
  return show(parsed.values, paths, {
    key: 'paths',
    search: (workspace, options) => workspace.glob(pattern, options),
    format: pathsIn,
  })
}

export async function grep(args: string[]): Promise<number> {
  const parsed = parse(args, grepFlags)
  if (!parsed) return 0
  const { values, positionals: paths } = parsed
  const pattern = values.regexp ?? paths.shift()
  if (pattern === undefined) throw new Error('grep takes a PATTERN; see globgrep --help')
  const context = wholeNumber('-C', values.context)
  const own = {
    syntax: values['fixed-strings'] ? 'literal' : 'regex',
    whole: values['line-regexp'] ? 'line' : values['word-regexp'] ? 'word' : undefined,
    invert: values['invert-match'],
    multiline: values.multiline,
    maxPerFile: wholeNumber('-m', values['max-count']),
    before: wholeNumber('-B', values['before-context']) ?? context,
    after: wholeNumber('-A', values['after-context']) ?? context,
    maxLineLength: Infinity,
  } satisfies GrepOptions
  if (values['files-with-matches']) {
    return show(values, paths, {
      key: 'files',
      search: (workspace, options) => workspace.grepFiles(pattern, { ...own, ...options }),
      format: pathsIn,
    })
  }
  if (values.count) {
    return show(values, paths, {
      key: 'counts',
      search: (workspace, options) => workspace.grepCounts(pattern, { ...own, ...options }),
      format: (style, counts: Parameters<Style['counts']>[0]) => style.counts(counts),
    })
  }
  return show(values, paths, {
    key: 'matches',
    search: (workspace, options) => workspace.grep(pattern, { ...own, ...options }),
    format: (style, matches: Parameters<Style['matches']>[0]) => style.matches(matches),
    hasContext: Boolean(own.before || own.after),
  })
}

function pathsIn(style: Style, paths: string[]): string {
  return style.paths(paths)
}

const pathOf = (entry: Entry): string => (typeof entry === 'string' ? entry : entry.path)

/** Prints every page of every scope, and returns the exit code. */
async function show<Key extends string, Item extends Entry>(
  values: SharedValues,
  paths: string[],
  kind: Kind<Key, Item>,
): Promise<number> {
  const style = styleFor(values.color)
  const options = {
    ignoreCase: values['ignore-case'],
    include: values.glob,
    type: values.type,
    includeIgnored: values['no-ignore'],
  }
  const outcomes: Partial<GrepOutcome>[] = []
  let held: Item[] = []
  let printed = 0
  for (const scope of scopesOf(paths, values.root)) {
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const page: Outcome & Record<Key, Item[]> = await kind.search(scope.workspace, {
        ...options,
        path: scope.path,
        offset,
      })
      held = held.concat(page[kind.key].map((entry) => respell(entry, scope)))
      offset = page.nextOffset
      // Each page counts from the start of the search, so the last one has the totals.
      if (offset === undefined) outcomes.push({ ...page, skipped: page.skipped.map((entry) => respell(entry, scope)) })
      if (values.json) continue
      // Context merges within a file, so the last file waits for its next page.
      const ready = held.splice(
        0,
        kind.hasContext && page.truncated
          ? held.findIndex((entry) => pathOf(entry) === pathOf(held.at(-1)!))
          : Infinity,
      )
      if (ready.length > 0) await write(`${printed > 0 && kind.hasContext ? '--\n' : ''}${kind.format(style, ready)}\n`)
      printed += ready.length
    }
  }
  const outcome = merge(outcomes)
  if (values.json) await write(`${JSON.stringify({ text: kind.format(plain, held), [kind.key]: held, ...outcome })}\n`)
  if (!outcome.complete) throw new Error(formatGaps(outcome, 100))
  return printed + held.length > 0 ? 0 : 1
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
  return {
    complete: skipped.length === 0,
    truncated: false,
    timedOut: false,
    skipped,
    skippedCount: sum('skippedCount'),
    ...searched,
  }
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain')
}
