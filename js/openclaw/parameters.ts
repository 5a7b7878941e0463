// The tools' schemas, and the check of arguments against them: `/tools/invoke` does none.

import { isAbsolute } from 'node:path'
import type { OneOrMany } from '../index.js'
import { anyTexts, checkOptions, checkValue, count, flag, oneOf, type Rule, someTexts } from '../core/options.js'

export interface Arguments {
  root: string
  patterns: OneOrMany
  exclude?: OneOrMany
  includeHidden?: boolean
  followSymlinks?: boolean
  offset?: number
  matchMode?: 'regex' | 'fixed' | 'word' | 'line'
  outputMode?: 'matches' | 'files' | 'counts'
  include?: OneOrMany
  ignoreCase?: boolean
  beforeContext?: number
  afterContext?: number
  maxMatchesPerFile?: number
  maxResults?: number
}

type Parameter = [schema: object, rule: Rule]
export type Parameters = { [Name in keyof Arguments]?: Parameter }

const strings = (description: string, rule: Rule = anyTexts): Parameter => [
  { anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }], description },
  rule,
]
const boolean = (description: string): Parameter => [{ type: 'boolean', description }, flag]
const integer = (minimum: number, description: string): Parameter => [
  { type: 'integer', minimum, description },
  count(minimum),
]
const choice = (choices: string[], description: string): Parameter => [
  { type: 'string', enum: choices, description },
  oneOf(...choices),
]

const absolute: Rule = {
  expected: 'the absolute path of a directory',
  accepts: (value) => typeof value === 'string' && isAbsolute(value),
}
const notBlank: Rule = {
  expected: 'a string or an array of strings, none of them blank',
  accepts: (value) => someTexts.accepts(value) && [value as OneOrMany].flat().every((pattern) => pattern.trim()),
}

const shared: Parameters = {
  root: [{ type: 'string', description: 'Absolute path of the directory to search.' }, absolute],
  exclude: strings('Globs of files and directories to leave out.'),
  includeHidden: boolean('Include dotfiles. Default false.'),
  followSymlinks: boolean('Follow symbolic links. Default false.'),
  offset: integer(0, 'Entries to skip. Pass nextOffset to get the next page.'),
}

export const searchParameters: Parameters = {
  ...shared,
  patterns: strings("Regexes in ripgrep's syntax. A line matches if any of them does.", notBlank),
  matchMode: choice(
    ['regex', 'fixed', 'word', 'line'],
    'Default regex. fixed is plain text; word and line are regexes for a whole word or line.',
  ),
  outputMode: choice(['matches', 'files', 'counts'], 'Default matches.'),
  include: strings('Globs of the files to search, such as "*.ts".'),
  ignoreCase: boolean('Match any letter case. Default false.'),
  beforeContext: integer(0, 'Lines before each match. Default 2.'),
  afterContext: integer(0, 'Lines after each match. Default 2.'),
  maxMatchesPerFile: integer(1, 'The most matches to take from one file.'),
}

export const globParameters: Parameters = {
  ...shared,
  patterns: strings('Globs. One without a slash, such as "*.ts", matches at any depth.', notBlank),
  maxResults: integer(1, 'The most files to return.'),
}

function column<Index extends 0 | 1>(parameters: Parameters, index: Index): Record<string, Parameter[Index]> {
  return Object.fromEntries(Object.entries(parameters).map(([name, parameter]) => [name, parameter[index]]))
}

export function schemaOf(parameters: Parameters): object {
  return {
    type: 'object',
    properties: column(parameters, 0),
    required: ['root', 'patterns'],
    additionalProperties: false,
  }
}

/** A model in strict mode sends null for what it leaves out. */
export function readArguments(parameters: Parameters, args: unknown): Arguments {
  const given = Object.fromEntries(Object.entries(Object(args)).filter(([, value]) => value !== null))
  checkValue('root', given.root, absolute)
  checkValue('patterns', given.patterns, notBlank)
  return checkOptions(given, column(parameters, 1)) as unknown as Arguments
}
