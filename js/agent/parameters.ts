// One table per tool gives both its schema and its forgiving reader.

import { cut } from '../core/budget.js'
import { listIn } from './lists.js'
import type { InputSchema } from './types.js'

export interface Parameter {
  /**
   * A `list` is a string in the schema, and may also arrive as an array, or as one written in JSON.
   * So may `patterns`, but their text is kept as it is.
   */
  type: 'string' | 'list' | 'patterns' | 'integer' | 'boolean'
  /** A parameter without one is understood but not offered, so that the schema stays short. */
  description?: string
  enum?: readonly string[]
  aliases?: readonly string[]
}

type Parameters = Record<string, Parameter>
type Types = { string: string; list: string[]; patterns: string[]; integer: number; boolean: boolean }

export type Values<Table extends Parameters> = { pattern: string[] } & {
  [Name in keyof Table]?: Types[Table[Name]['type']]
}

export function schemaOf(parameters: Parameters): InputSchema {
  const offered = Object.entries(parameters).filter(([, { description }]) => description)
  // Frameworks change the schema that they are given, so each gets a copy.
  const copy = (): Omit<InputSchema, '~standard'> => {
    const properties = offered.map(([name, { type, description, enum: choices }]) => [
      name,
      {
        type: type === 'list' || type === 'patterns' ? 'string' : type,
        description,
        ...(choices && { enum: [...choices] }),
      },
    ])
    return { type: 'object', properties: Object.fromEntries(properties), required: [mainOf(parameters)] }
  }
  const standard: InputSchema['~standard'] = {
    version: 1,
    vendor: 'globgrep',
    // `execute` does the checking, so that the model gets its messages and not a framework's.
    validate: (value) => ({ value: isObject(value) ? value : {} }),
    jsonSchema: { input: copy, output: copy },
  }
  return Object.defineProperty(copy(), '~standard', { value: standard }) as InputSchema
}

/** The first parameter is the one that a call must have. */
function mainOf(parameters: Parameters): string {
  return Object.keys(parameters)[0]!
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Throws an error that names the parameter if a value makes no sense. Adds a note for each key that it passes over. */
export function readInput<Table extends Parameters>(parameters: Table, input: unknown, notes: string[]): Values<Table> {
  const values: Record<string, unknown> = {}
  const unused: string[] = []
  const main = mainOf(parameters)
  // The first value wins, and a guess such as `query` must not displace `pattern`.
  const isMain = ([key]: [string, unknown]): number => Number(key === main || key === 'path')
  const entries = Object.entries(isObject(input) ? input : {}).sort((a, b) => isMain(b) - isMain(a))
  for (const [key, given] of entries) {
    if (given === undefined || given === null || given === '') continue
    const name = nameOf(parameters, key)
    const value = name && coerce(name, parameters[name]!, given)
    if (!name) unused.push(`unknown parameter ${cut(JSON.stringify(key), 40)}`)
    else if (value === undefined) continue
    else if (!(name in values)) values[name] = value
    else if (String(values[name]) !== String(value)) unused.push(`${key}, because ${name} was already given`)
  }
  if (unused.length > 0) notes.push(`Ignored ${unused.join('; ')}.`)
  const patterns = (values[main] ?? []) as string[]
  if (!patterns.some((pattern) => pattern.trim())) throw new Error(`${main} is required, and must not be blank`)
  return values as Values<Table>
}

function nameOf(parameters: Parameters, key: string): string | undefined {
  const snake = key
    .replace(/^--/, '')
    .replace(/(?<=.)-/g, '_')
    .replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  if (Object.hasOwn(parameters, snake)) return snake
  return Object.keys(parameters).find((name) => parameters[name]!.aliases?.includes(snake))
}

function coerce(name: string, parameter: Parameter, given: unknown): unknown {
  const fail = (expected: string): never => {
    throw new Error(`${name} must be ${expected}, not ${cut(JSON.stringify(given) ?? typeof given, 100)}`)
  }
  const word = typeof given === 'object' ? '' : String(given).trim().toLowerCase()
  if (parameter.enum) return parameter.enum.includes(word) ? word : fail(`one of ${parameter.enum.join(', ')}`)
  switch (parameter.type) {
    case 'boolean':
      return word === 'true' || (word === 'false' ? false : fail('true or false'))
    case 'integer':
      return /^\d+(\.0+)?$/.test(word) ? Number(word) : fail('a whole number of 0 or more')
    case 'string':
      return typeof given === 'string' || typeof given === 'number' ? String(given) : fail('a string')
    case 'list':
    case 'patterns': {
      const items = [given].flat().filter((item) => item !== null && item !== '')
      if (!items.every((item) => typeof item === 'string' || typeof item === 'number')) fail('a string')
      const texts = items.map(String).flatMap((text) => (parameter.type === 'list' && listIn(text)) || text)
      return texts.length > 0 ? texts : undefined
    }
  }
}

export const scopeParameters = {
  path: {
    type: 'list',
    description: 'File or directory to search. Default: the whole project.',
    aliases: ['paths', 'file_path', 'file', 'files', 'directory', 'dir', 'dir_path', 'target_directory', 'cwd'],
  },
  include_ignored: {
    type: 'boolean',
    description: 'Also search ignored files, such as build output and dependencies.',
    aliases: ['no_ignore'],
  },
  follow_links: {
    type: 'boolean',
    description: 'Follow symbolic links that stay inside the root.',
    aliases: ['follow', 'follow_symlinks', '-L'],
  },
  exclude: { type: 'list', aliases: ['excludes', 'exclude_pattern', 'exclude_dir', 'exclude_dirs'] },
  max_depth: { type: 'integer' },
} as const satisfies Parameters
