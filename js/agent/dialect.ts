// Rewrites the regex syntax of Perl, Python, JavaScript and grep into ripgrep's, token by token.

/** Quoted text, a class, the longer escapes and group openings, a count without a minimum, or one character. */
const TOKEN =
  /\\Q[^]*?(?:\\E|$)|\[\^\](?![^[\]]{0,200}\])|\[\](?=(?:\[\]){0,9}[\w*])|\[\^?\]?(?:\\[^]|\[:[\w<>]{1,6}:\]|[^\]\\]){0,200}\]|\\g\{?\d+\}?|\\0[0-7]{0,2}|\\[^]|\(\?(?:>|#[^)]{0,200}\)|P=\w+\))|\{,\d+\}|[^]/g
const POSIX_CLASS = /^\[:(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]$/

const FOREIGN = new Map([
  ['\\h', '[\\t\\p{Zs}]'],
  ['\\H', '[^\\t\\p{Zs}]'],
  ['\\R', '\\n'],
  ['\\N', '[^\\n]'],
  ['\\Z', '(?=\\n?\\z)'],
  ['\\e', '\\x1b'],
  // Before a name this is a slice or an array, and no class.
  ['[]', '\\[\\]'],
  ['[^]', '[\\s\\S]'],
  // Without its atomicity a group matches whatever it did, and at times more.
  ['(?>', '(?:'],
])

export function escaped(text: string): string {
  return text.replace(/[\\.^$|?*+()[\]{}]/g, '\\$&')
}

/** Rewrites the forms that ripgrep's syntax accepts, but with a meaning that nobody intends. */
export function withoutFalseFriends(pattern: string): string {
  return pattern.replace(TOKEN, (token, at: number) => {
    if (token === '[[:<:]]') return '\\<'
    if (token === '[[:>:]]') return '\\>'
    if (POSIX_CLASS.test(token)) return `[${token}]`
    return at > 0 && /^\{,\d/.test(token) ? `{0${token.slice(1)}` : token
  })
}

/** Rewrites the forms that ripgrep's syntax rejects. What precedes `\K` matters only if matches are shown alone. */
export function fromPerl(pattern: string, onlyMatching: boolean): string {
  const output: string[] = []
  // Where the current alternative starts, in each open group.
  const starts = [0]
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token !== '\\K') output.push(translated(token))
    else if (onlyMatching && starts.length === 1) output.push(`(?<=${output.splice(starts[0]!).join('')})`)
    if (token === '(' || token === '(?>') starts.push(output.length)
    else if (token === ')' && starts.length > 1) starts.pop()
    else if (token === '|') starts[starts.length - 1] = output.length
  }
  return output.join('')
}

function translated(token: string): string {
  const known = FOREIGN.get(token)
  if (known) return known
  if (token.startsWith('\\Q')) return escaped(token.slice(2).replace(/\\E$/, ''))
  if (token.startsWith('\\0')) return `\\x{${parseInt(token.slice(1), 8).toString(16)}}`
  if (token.startsWith('\\g')) return token.replace(/g\{?(\d+)\}?/, '$1')
  if (token.startsWith('(?#')) return ''
  if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`
  if (!token.startsWith('[')) return token
  // Elsewhere a "[" in a class is itself. Here it would open another class.
  return token.replace(/\\[^]|(?<!^)\[(?!:)/g, (part) => (part === '[' ? '\\[' : (FOREIGN.get(part) ?? part)))
}

/** The regex that means what `pattern` does in grep's basic syntax, where operators take a backslash. */
export function fromBasic(pattern: string): string {
  return pattern.replace(/\\[^]|\[\^?\]?[^\]]{0,200}\]|[|(){}+?]/g, (token) => {
    if (token.length === 1) return `\\${token}`
    return /^\\[|(){}+?]$/.test(token) ? token.slice(1) : token
  })
}

/** Escapes each bracket that has no partner, as in `load\w+(|save(`, and a `*` that has nothing to repeat. */
export function withStraysEscaped(pattern: string): string {
  const tokens = pattern.match(TOKEN) ?? ([] as string[])
  const open: number[] = []
  const strays: number[] = []
  tokens.forEach((token, index) => {
    if (token === '(') open.push(index)
    else if (token === ')' && open.pop() === undefined) strays.push(index)
    else if (token === '[' || (token === '*' && (tokens[index - 1] ?? '|') === '|')) strays.push(index)
  })
  for (const index of [...open, ...strays]) tokens[index] = `\\${tokens[index]}`
  return tokens.join('')
}

/** An empty alternative, as in `a || b`, matches every line. */
export function hasEmptyAlternative(pattern: string): boolean {
  const tokens = ['|', ...(pattern.match(TOKEN) ?? []), '|']
  return tokens.some((token, index) => token === '|' && tokens[index - 1] === '|')
}

/** Whether the pattern has a carriage return that is not optional. */
export function needsCarriageReturn(pattern: string): boolean {
  return /(?:\\r|\\x0d|\r)(?![?*]|[^[\]]{0,200}\])/i.test(pattern.replace(/\\[\\R]/g, ''))
}
