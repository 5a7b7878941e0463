// The ways in which models write several values as one string.

const CLOSERS: Record<string, string> = { '{': '}', '(': ')' }

/** Splits at white space, commas and bars, or else at `separator`, outside braces, groups and classes. */
export function splitList(text: string, separator: RegExp = /[\s,|]/): string[] {
  const parts = ['']
  const open: string[] = []
  for (const token of text.match(/\\[^]|\[[^\]/]{1,64}\]|[^]/g) ?? []) {
    if (CLOSERS[token]) open.push(CLOSERS[token])
    else if (token === open.at(-1)) open.pop()
    if (open.length === 0 && token.length === 1 && separator.test(token)) parts.push('')
    else parts[parts.length - 1] += token
  }
  return parts.map(unquoted).filter(Boolean)
}

/** The strings of a list that is written as JSON or as Python prints it. */
export function listIn(text: string): string[] | undefined {
  if (!/^\s*\[\s*["'\]]/.test(text)) return undefined
  try {
    const list: unknown[] = JSON.parse(text.includes('"') ? text : text.replaceAll("'", '"'))
    return list.every((item) => typeof item === 'string') ? list.filter(Boolean) : undefined
  } catch {
    return undefined
  }
}

/** Without the white space and the quotes around it. */
export function unquoted(text: string): string {
  return text.trim().replace(/^(["'`])(.+)\1$/, '$2')
}

/** The items as a note shows them. */
export function quoted(items: readonly string[]): string {
  return JSON.stringify(items.length === 1 ? items[0] : items)
}
