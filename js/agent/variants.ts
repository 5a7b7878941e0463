// Other patterns that the model may have meant. Nothing here searches.

import { fromBasic, needsCarriageReturn } from './dialect.js'
import { unquoted } from './lists.js'

/** An escape, a class, a count or the opening of a group: where letters are not text. */
const SYNTAX = String.raw`\\[pPxu]\{[^}]{0,40}\}|\\[^]|\[[^\]]{0,200}\]|\{[\d,]{1,20}\}|\(\?P?<\w+>|\(\?[a-zA-Z-]+`
const NAME = new RegExp(String.raw`${SYNTAX}|([A-Za-z][A-Za-z\d]*(?:[-_][A-Za-z\d]+)*)`, 'g')
const BEYOND_ASCII = new RegExp(String.raw`${SYNTAX}|(\P{ASCII}+|\w\p{M}+)`, 'gu')

/** Each undoes a slip that leaves a pattern valid. */
const CORRECTIONS: ((pattern: string) => string)[] = [
  unquoted,
  fromBasic,
  (pattern) => pattern.replaceAll('\\\\', '\\'),
  (pattern) => pattern.replace(/^\/(.+)\/([gimsu]*)$/, (_, body, flags) => (flags.includes('i') ? '(?i)' : '') + body),
  (pattern) => pattern.replace(/\\([<>])/g, '$1'),
  (pattern) => pattern.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
  // Pasted code that is escaped in part, or joined by "|" or ".*". A group of alternatives is meant as one.
  (pattern) =>
    /\||\.\*|\\\W/.test(pattern) && !/(?<!\\)\([^()|]*\w\|\w[^()]*\)/.test(pattern)
      ? pattern.replace(/\\[^][*+?]?|\.[*+]\??|([()[\]*+?])/g, (token, code) => (code ? `\\${code}` : token))
      : pattern,
  // "\b" beside punctuation asks for a letter on its other side.
  (pattern) => pattern.replace(/(?<=\\[^\w\s]|[=:;>,"'])\\b|\\b(?=\\[^\w\s]|[@#<-])/g, ''),
  // JSON reads "\b" as a backspace.
  (pattern) => pattern.replaceAll('\b', '\\b'),
  // A shell's wildcard, where the pattern has no other operator.
  (pattern) => (/^(\\\*)?[\w *]+$/.test(pattern) ? pattern.replace(/^\\\*/, '').replaceAll('*', '.*') : pattern),
  (pattern) => (needsCarriageReturn(pattern) ? pattern.replace(/\\r|\\x0d|\r/gi, '') : pattern),
]

export function withAnySpacing(pattern: string): string {
  return pattern
    .replace(/\\[^]|\[[^\]]{0,200}\]|([ \t]+)[*+?{]?/g, (token, spaces) => (token === spaces ? '\\s+' : token))
    .replace(/^\^(?!\\s)/, '^\\s*')
}

/** The corrected patterns that differ from `patterns`, by the words that lead their note. */
export function corrections(patterns: string[]): [string, string[]][] {
  const text = patterns.join('|')
  const bar = (pattern: string): string => pattern.replaceAll('\\|', '|')
  // Without a backslash before an operator, a pattern is not in grep's basic syntax.
  const fitting = CORRECTIONS.filter(
    (correct) => correct !== fromBasic || /\\[|(){}+?]/.test(text.replaceAll('\\(\\)', '')),
  )
  const found = new Map<string, string[]>()
  for (const correct of [bar, ...fitting]) {
    const others = patterns.map(correct)
    const cause =
      text.includes('\\|') && (correct === bar || correct === fromBasic) ? '\\| is a literal bar here. ' : ''
    if (others.every(Boolean) && others.join('|') !== text) found.set(`${cause}The pattern ${others.join('|')}`, others)
  }
  return [...found]
}

/** With no separator, with each kind, and with one left out, as in `SAMESITE_NONE`. */
function joinings(words: string[]): string[] {
  const fused = words.slice(1, 6).map((word, index) => words.toSpliced(index, 2, words[index] + word).join('_'))
  return [...new Set([words.join(''), words.join('_'), words.join('-'), ...fused])]
}

/**
 * Lets each name have other separators between its words, and is meant to run in any letter case. The spellings are
 * listed, because the cache can filter by whole literals and not by `a_?b`.
 */
export function withAnySeparators(pattern: string): string {
  return pattern.replace(NAME, (token, name: string | undefined) => {
    if (!name || name.length < 5) return token
    const words = name.split(/[-_]|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/)
    if (words.length > 1) return `(?:${joinings(words).join('|')})`
    if (name !== pattern || name.length < 6 || name.length > 24) return token
    // Where the words of `SAMESITE` part is unknown.
    return Array.from(name.slice(4), (_, index) => `${name.slice(0, index + 2)}_${name.slice(index + 2)}`).join('|')
  })
}

/** The two forms look alike, so the characters that differ are written as escapes, which a model can copy. */
export function normalized(pattern: string, form: 'NFC' | 'NFD'): string {
  return pattern.replace(BEYOND_ASCII, (token, text: string | undefined) => {
    if (!text || text.normalize(form) === text) return token
    return text.normalize(form).replace(/\P{ASCII}/gu, (letter) => `\\x{${letter.codePointAt(0)!.toString(16)}}`)
  })
}
