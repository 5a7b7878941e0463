// Checks the type and range of what callers pass. An unknown option is an error, never ignored.

import { SearchError } from './error.js'

/** `accepts` tests a value, and `expected` completes "must be". */
export interface Rule {
  expected: string
  accepts(value: unknown): boolean
}

export type Rules = Record<string, Rule>

const isText = (value: unknown): value is string => typeof value === 'string'
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && Array.from(value).every(isText)

export const text: Rule = { expected: 'a string', accepts: isText }
export const someTexts: Rule = {
  expected: 'a string or a non-empty array of strings',
  accepts: (value) => isText(value) || (isTexts(value) && value.length > 0),
}
export const anyTexts: Rule = {
  expected: 'a string or an array of strings',
  accepts: (value) => isText(value) || isTexts(value),
}
const lines: Rule = { expected: 'an array of strings', accepts: isTexts }
export const fileNames: Rule = {
  expected: 'an array of file names',
  accepts: (value) => isTexts(value) && value.every((name) => !/^\.{0,2}$|[/\\]/.test(name) && !name.includes('\0')),
}
export const flag: Rule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' }
const timeoutMs: Rule = {
  expected: 'a number of 0 or more',
  accepts: (value) => typeof value === 'number' && value >= 0,
}
// Not `instanceof`, which fails for a signal from another realm, as under Jest.
const signal: Rule = {
  expected: 'an AbortSignal',
  accepts: (value) =>
    typeof Object(value).aborted === 'boolean' && typeof Object(value).addEventListener === 'function',
}

export function count(least: number): Rule {
  return {
    expected: `a whole number of ${least} or more`,
    accepts: (value) => value === Infinity || (Number.isInteger(value) && (value as number) >= least),
  }
}

export function oneOf(...choices: string[]): Rule {
  return { expected: `one of "${choices.join('", "')}"`, accepts: (value) => choices.includes(value as string) }
}

export const workspaceRules: Rules = {
  deny: lines,
  ignoreFiles: fileNames,
  ignoreRules: lines,
  git: flag,
  globalExcludes: flag,
  persist: {
    expected: 'true, false or the path of a directory',
    accepts: (value) => typeof value === 'boolean' || (isText(value) && value !== '' && !value.includes('\0')),
  },
  timeoutMs,
  cache: oneOf('off', 'stat', 'watch'),
}

export const toolsRules: Rules = { ...workspaceRules, skipIgnored: flag, cache: oneOf('off', 'stat') }

export const warmRules: Rules = { signal }

export const outlineRules: Rules = { signal, timeoutMs }

const searchRules: Rules = {
  path: someTexts,
  only: lines,
  include: anyTexts,
  exclude: anyTexts,
  type: anyTexts,
  includeHidden: flag,
  includeIgnored: flag,
  followSymlinks: flag,
  maxDepth: count(1),
  ignoreCase: flag,
  sort: oneOf('path', 'modified'),
  offset: count(0),
  limit: count(0),
  timeoutMs,
  signal,
}

export const globRules: Rules = { ...searchRules, entries: oneOf('files', 'directories', 'all') }

const { sort: _sort, ignoreCase: _ignoreCase, ...unsortedRules } = globRules
export const findRules: Rules = unsortedRules

const { entries: _entries, ...rankedRules } = unsortedRules
export const questionRules: Rules = rankedRules

export const nameOrPath: Rule = {
  expected: 'a string of 4096 characters at most',
  accepts: (value) => isText(value) && value.length <= 4096,
}

export const grepRules: Rules = {
  ...searchRules,
  syntax: oneOf('regex', 'javascript', 'literal'),
  whole: oneOf('word', 'line'),
  multiline: flag,
  invert: flag,
  context: count(0),
  before: count(0),
  after: count(0),
  maxPerFile: count(1),
  maxLineLength: count(1),
  includeBinary: flag,
  encoding: text,
  scopes: flag,
}

export function checkValue(name: string, value: unknown, rule: Rule): void {
  if (!rule.accepts(value))
    throw new SearchError('INVALID_ARGUMENT', `${name} must be ${rule.expected}, not ${describe(value)}`, {
      argument: name,
    })
}

/** An adapter's options may hold `Extras`. No user sets those, so their types are all the checking that they need. */
export type Source = 'user' | 'adapter'

/** Returns a copy without the undefined options, so that each is read once and defaults can be spread under it. */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  rules: Rules,
  source: Source = 'user',
): Partial<Options> {
  if (options === undefined) return {}
  checkValue('options', options, { expected: 'an object', accepts: (value) => describe(value) === 'an object' })
  const checked: Partial<Options> = {}
  for (const name in options) {
    const value = options[name]
    const isKnown = Object.hasOwn(rules, name)
    if (!isKnown && source === 'user') {
      throw new SearchError(
        'INVALID_ARGUMENT',
        `Unknown option ${describe(name)}. The options are ${Object.keys(rules).join(', ')}`,
        { argument: name },
      )
    }
    if (value === undefined) continue
    if (isKnown) checkValue(name, value, rules[name]!)
    checked[name] = value
  }
  return checked
}

function describe(value: unknown): string {
  if (isText(value)) return JSON.stringify(value.slice(0, 100))
  if (Array.isArray(value)) return value.length > 0 ? 'this array' : 'an empty array'
  if (typeof value === 'function') return 'a function'
  return typeof value === 'object' && value !== null ? 'an object' : String(value)
}
