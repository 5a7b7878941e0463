// The grep and glob commands.

import { engineOf } from '../core/internal.js'
import { grepRequest } from '../core/request.js'
import { countsResult, filesResult } from '../core/results.js'
import type { GrepCountsResult, GrepOptions, Match, SearchOptions } from '../index.js'
import { parse, wholeNumber } from './arguments.js'
import { type Style, styleFor } from './print.js'
import { scopesOf } from './scopes.js'
import { type Kind, show } from './show.js'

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

export async function glob(args: string[]): Promise<number> {
  const parsed = parse(args, sharedFlags)
  if (!parsed) return 0
  const [pattern, ...paths] = parsed.positionals
  if (pattern === undefined || paths.length > 1)
    throw new Error('glob takes a PATTERN and one PATH at most; quote the pattern')
  return run(parsed.values, paths, {
    key: 'paths',
    pages: (workspace, options) => workspace.globPages(pattern, options),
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
    return run(values, paths, {
      key: 'files',
      pages: (workspace, options) =>
        engineOf(workspace).pages(() => grepRequest('files', pattern, { ...own, ...options }), filesResult),
      format: pathsIn,
    })
  }
  if (values.count) {
    return run(values, paths, {
      key: 'counts',
      pages: (workspace, options) =>
        engineOf(workspace).pages(() => grepRequest('counts', pattern, { ...own, ...options }), countsResult),
      format: (style, counts: GrepCountsResult['counts'], from, to) => style.counts(counts.slice(from, to)),
    })
  }
  return run(values, paths, {
    key: 'matches',
    pages: (workspace, options) => workspace.grepPages(pattern, { ...own, ...options }),
    format: (style, matches: Match[], from, to) => style.matches(matches, from, to),
  })
}

function pathsIn(style: Style, paths: string[], from: number, to: number): string {
  return style.paths(paths.slice(from, to))
}

function run<Key extends string, Item extends string | { path: string }>(
  values: SharedValues,
  paths: string[],
  kind: Kind<Key, Item>,
): Promise<number> {
  const style = styleFor(values.color)
  const options: SearchOptions = {
    ignoreCase: values['ignore-case'],
    include: values.glob,
    type: values.type,
    includeIgnored: values['no-ignore'],
  }
  return show(kind, scopesOf(paths, values.root), options, values.json ? 'json' : style)
}
