// The near miss for a name: the line that defines it, wherever that is and whichever keyword it has.

import type { ToolCall } from './call.js'
import type { TextProbe } from './text-probes.js'

const KEYWORDS = 'func|function|def|fn|fun|class|struct|interface|enum|trait|type|module|record|define'
const BINDINGS = 'const|let|var|val|static'
const MODIFIERS = 'export|default|pub|public|private|protected|internal|async|abstract|final|static|unsafe|typedef'
const IS_KEYWORD = new RegExp(`^(?:${KEYWORDS}|${BINDINGS}|${MODIFIERS})$`)
const MAX_NAMES = 5

export interface Sought {
  names: string[]
  /** The pattern says more than the name, and that may be what is wrong: `func save`, `store\.Save`. */
  isSpecific: boolean
}

/** The names of the alternatives that are about one name only, as `save\(` and `func.*Save` are. */
export function soughtBy(regexes: string[]): Sought {
  const names = new Set<string>()
  let isSpecific = false
  for (const alternative of regexes.flatMap((regex) => regex.split('|'))) {
    const head = alternative
      .replace(/^\(\?\w+\)/, '')
      .replace(/func ?\\\(.*?\\\)/, 'func ')
      .split('\\(')[0]!
    const member = head.replace(/^\w+\\\.(?=\w*[A-Z_])/, '')
    const words = member.replace(/\\\w|\[[^\]]*\]/g, ' ').match(/\w+/g) ?? []
    const [name, ...others] = words.filter((word) => !IS_KEYWORD.test(word))
    // `json\.` looks for the uses of a package, and a name beside a wildcard or a bracket may be only part of one.
    if (!name || others.length > 0 || !/^[a-z_]\w{2}/i.test(name) || /\\\.$|\\w|["'()[]/.test(head)) continue
    names.add(name)
    isSpecific ||= words.length > 1 || member !== head
  }
  return { names: names.size <= MAX_NAMES ? [...names] : [], isSpecific }
}

export function definitionProbe({ searcher }: ToolCall, names: string[]): TextProbe {
  const name = `(?:${names.join('|')})`
  // ASCII classes compile many times faster than `\w` and `\s`.
  const end = '(?:[^A-Za-z0-9_]|$)'
  const patterns = [
    String.raw`^[ \t]*#?(?:(?:${MODIFIERS})(?:\([a-z]+\))? )*(?:${KEYWORDS})\*? (?:\([^()]*\) |self\.)?${name}(?:[(<\[:]| *$| [^*]*[{=(<][^;]*$| [A-Za-z0-9]+$)`,
    String.raw`^(?:(?:${MODIFIERS}) )*(?:${BINDINGS}) ${name}${end}`,
    // C's functions start in the first column, and Java's methods with their visibility.
    String.raw`^(?:[a-z]|[ \t]+(?:public|private|protected) )[A-Za-z0-9_ *&:<>,]*[ *]${name}\([^;]*[{,)]$`,
  ]
  return {
    change: 'Defined',
    patterns,
    clues: names,
    changed: { syntax: 'regex', ignoreCase: false, whole: undefined, multiline: false },
    async look(options) {
      const { matches, truncated, timedOut } = await searcher.grep(patterns, { ...options, maxLineLength: 300 })
      const defined = names.filter((each) => matches.some(({ text }) => text.split(/\W+/).includes(each)))
      const change = `${defined.join(', ')} ${defined.length > 1 ? 'are' : 'is'} defined at`
      return { change, paths: matches.map(({ path, line }) => `${path}:${line}`), truncated, timedOut }
    },
  }
}
