// The grep, glob and search commands.

import { parseArgs } from 'node:util'
import { visible } from '../core/format.js'
import type { GrepCountsResult, GrepOptions, Match, Passage, SearchOptions } from '../index.js'
import { Run } from '../ripgrep/run.js'
import { parse, wholeNumber } from './arguments.js'
import { type Style, styleFor, warn } from './print.js'
import { globsIn, inputScope, type Plan, planOf, type Scope } from './scopes.js'
import { type Kind, show } from './show.js'
import { copyInput, isPiped, temporaryFile } from './stdin.js'

const sharedFlags = {
  'ignore-case': { type: 'boolean', short: 'i' },
  glob: { type: 'string', short: 'g', multiple: true },
  type: { type: 'string', short: 't', multiple: true },
  follow: { type: 'boolean', short: 'L' },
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

export async function glob(args: string[]): Promise<number> {
  const parsed = parse(args, sharedFlags)
  if (!parsed) return 0
  const [pattern, ...paths] = parsed.positionals
  if (pattern === undefined || paths.length > 1)
    throw new Error('glob takes a PATTERN and one PATH at most; quote the pattern')
  return run(parsed.values, paths, {
    key: 'paths',
    async *pages(scope, options) {
      yield* scope.searcher.globPages(await globsIn(scope, [pattern]), options)
    },
    format: pathsIn,
  })
}

export async function search(args: string[]): Promise<number> {
  const { 'ignore-case': _, ...flags } = sharedFlags
  const parsed = parse(args, { ...flags, limit: { type: 'string' } })
  if (!parsed) return 0
  const [question, ...paths] = parsed.positionals
  if (question === undefined || paths.length > 1)
    throw new Error('search takes a QUESTION and one PATH at most; quote the question')
  const limit = wholeNumber('--limit', parsed.values.limit)
  const placeOf = (style: Style, { path, line, endLine, name }: Passage): string =>
    `${style.paths([path])}:${line}-${endLine}${name ? ` ${visible(name)}` : ''}`
  return run(parsed.values, paths, {
    key: 'results',
    async *pages({ searcher }, { ignoreCase: _unused, ...options }) {
      // The limit is what was asked for, so the page is the whole.
      yield { ...(await searcher.search(question, { ...options, limit })), truncated: false }
    },
    format: (style, passages: Passage[], from, to) =>
      passages
        .slice(from, to)
        .map((passage) => placeOf(style, passage))
        .join('\n'),
  })
}

export async function grep(args: string[]): Promise<number> {
  await pointToRg(args)
  const parsed = parse(args, grepFlags)
  if (!parsed) return 0
  const { values, positionals: paths } = parsed
  const pattern = values.regexp ?? paths.shift()
  if (pattern === undefined) throw new Error('grep takes a PATTERN; see globgrep --help')
  if (paths.length === 0 && isPiped()) warn('searching the directory; to search standard input, give - as the PATH')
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
    return run(values, paths, {
      key: 'files',
      pages: ({ searcher }, options) => searcher.filePages(pattern, { ...own, ...options }),
      format: pathsIn,
    })
  }
  if (values.count) {
    return run(values, paths, {
      key: 'counts',
      pages: ({ searcher }, options) => searcher.countPages(pattern, { ...own, ...options }),
      format: (style, counts: GrepCountsResult['counts'], from, to) => style.counts(counts.slice(from, to)),
    })
  }
  return run(values, paths, {
    key: 'matches',
    pages: ({ searcher }, options) => searcher.grepPages(pattern, { ...own, ...options }),
    format: (style, matches: Match[], from, to) => style.matches(matches, from, to),
  })
}

/** Throws at the first flag that grep lacks, if the rg command takes it. */
async function pointToRg(args: string[]): Promise<void> {
  const { tokens } = parseArgs({ args, options: grepFlags, strict: false, tokens: true })
  const unknown = tokens.find((token) => token.kind === 'option' && !Object.hasOwn(grepFlags, token.name))
  if (unknown?.kind !== 'option' || ['-h', '--help'].includes(unknown.rawName)) return
  const help = await new Run(() => ({ args: ['--help'], options: { cache: 'off' }, streams: {} })).next()
  if (help.stdout.join('').split(/\s+/).includes(unknown.rawName))
    throw new Error(`grep does not take ${unknown.rawName}; for ripgrep's flags, use globgrep rg`)
}

function pathsIn(style: Style, paths: string[], from: number, to: number): string {
  return style.paths(paths.slice(from, to))
}

async function run<Key extends string, Item extends string | { path: string }>(
  values: SharedValues,
  paths: string[],
  kind: Kind<Key, Item>,
): Promise<number> {
  const style = styleFor(values.color)
  const optionsFor = async (scope: Scope): Promise<SearchOptions> => ({
    path: scope.path,
    ignoreCase: values['ignore-case'],
    includeIgnored: values['no-ignore'],
    followSymlinks: values.follow,
    ...(!scope.isInput && { include: await globsIn(scope, values.glob ?? []), type: values.type }),
  })
  const readsInput = kind.key !== 'paths' && kind.key !== 'results' && paths.includes('-')
  const named = readsInput ? paths.filter((path) => path !== '-') : paths
  const plan: Plan = readsInput && named.length === 0 ? { scopes: [], missing: [] } : await planOf(named, values.root)
  for (const { message } of plan.missing) warn(message)
  if (readsInput) {
    const file = temporaryFile()
    const scope = inputScope(file)
    // Searching the empty file reports a bad pattern now, and not when the input ends.
    for await (const _ of kind.pages(scope, await optionsFor(scope)));
    await copyInput(file)
    plan.scopes.unshift(scope)
  }
  return plan.scopes.length === 0 ? 2 : show(kind, plan, optionsFor, values.json ? 'json' : style)
}
