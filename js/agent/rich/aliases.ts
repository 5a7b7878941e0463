// A name that is imported as another has uses that the pattern cannot find.

import { type Found, innermost } from './ranking.js'

const MAX_NAMED = 3
const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`
/** The words that start an import, or an export of another module's name. */
const IMPORT = /^\s*((import|from|(pub(\(\w+\))?\s+)?use|alias)[\s{]|export\s+(type\s+)?\{)/
/** One name of an import that spans lines. Inside a function, the same text is a cast. */
const ITEM = new RegExp(String.raw`^\s*(type\s+)?${NAME} as ${NAME},?\s*$`, 'u')
const RENAMING = new RegExp(String.raw`(${NAME})(?:\s+as\s+|, as: |\s*=>\s*)(${NAME})`, 'dgu')
const DESTRUCTURING = new RegExp(String.raw`(${NAME}):\s*(${NAME})(?=.*\}\s*=\s*(require|await import)\()`, 'dgu')

export function aliasNotes(matches: Found[]): string[] {
  const aliases = new Map(matches.flatMap(aliasesIn))
  const named = [...aliases.values()].slice(0, MAX_NAMED).join(', ')
  return aliases.size > 0
    ? [`Uses under another name are not shown: ${named}${aliases.size > MAX_NAMED ? ' and more' : ''}.`]
    : []
}

/** Each other name, with the words for it. */
function aliasesIn(match: Found): [string, string][] {
  const { path, text, ranges } = match
  const isImport = IMPORT.test(text) || (ITEM.test(text) && !innermost(match))
  const isMatched = ([from, to]: [number, number]): boolean => ranges.some(([start, end]) => start < to && end > from)
  return [...text.matchAll(isImport ? RENAMING : DESTRUCTURING)].flatMap(({ 1: name, 2: alias, indices }) => {
    const hidesUses = isMatched(indices![1]!) && !isMatched(indices![2]!) && !/^(_|default)$/.test(alias!)
    return hidesUses ? [[alias!, `${name} is ${alias} in ${path}`]] : []
  })
}
