// The lines of a rich answer, by file, and their layout: that of `git grep --heading --show-function -n`.

import { marked, visible } from '../../core/format.js'
import type { Line } from '../../index.js'

/** A match, the first line of a definition around one, or any other line. */
export type Mark = ':' | '=' | '-'

export interface Row {
  line: number
  /** Tells apart the rows of one line, if each match has its own. */
  part?: number
  mark: Mark
  text: string
}

const STRENGTH: Record<Mark, number> = { ':': 2, '=': 1, '-': 0 }

const keyOf = ({ line, part = 0 }: Pick<Row, 'line' | 'part'>): string => `${line}:${part}`

export function rowOf(line: Line, mark: Mark): Row {
  return { line: line.line, mark, text: marked(line) }
}

export class Sheet {
  /** The length of the text. */
  chars = 0
  /** Its rows, without the paths. */
  lines = 0
  readonly #files = new Map<string, Map<string, Row>>()
  readonly #hasNumbers: boolean

  constructor(hasNumbers: boolean) {
    this.#hasNumbers = hasNumbers
  }

  markOf(path: string, line: number): Mark | undefined {
    return this.#files.get(path)?.get(keyOf({ line }))?.mark
  }

  /** What adding the rows would add to `chars` and to `lines`. */
  costOf(path: string, rows: Row[]): { chars: number; lines: number } {
    const known = this.#files.get(path)
    const cost = { chars: known ? 0 : visible(path).length + 2, lines: 0 }
    for (const row of rows) {
      const old = known?.get(keyOf(row))
      if (old && STRENGTH[old.mark] >= STRENGTH[row.mark]) continue
      cost.chars += old ? row.text.length - old.text.length : row.text.length + this.#prefix(row).length + 1
      cost.lines += old ? 0 : 1
    }
    return cost
  }

  /** A line that is there already keeps the stronger of its marks. */
  add(path: string, rows: Row[]): void {
    const { chars, lines } = this.costOf(path, rows)
    this.chars += chars
    this.lines += lines
    const known = this.#files.get(path) ?? new Map<string, Row>()
    this.#files.set(path, known)
    for (const row of rows) {
      const old = known.get(keyOf(row))
      if (!old || STRENGTH[old.mark] < STRENGTH[row.mark]) known.set(keyOf(row), row)
    }
  }

  /** Model providers and databases refuse a NUL, so its symbol stands for it. */
  print(paths: string[]): string {
    const block = (path: string): string => {
      const rows = [...this.#files.get(path)!.values()].sort((a, b) => a.line - b.line || a.part! - b.part!)
      return [visible(path), ...rows.map((row) => this.#prefix(row) + row.text)].join('\n')
    }
    return paths.map(block).join('\n\n').replaceAll('\0', '␀')
  }

  #prefix({ line, mark }: Row): string {
    return this.#hasNumbers ? line + mark : mark
  }
}
