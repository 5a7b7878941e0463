// The lines of a rich answer, by file, and their layout: that of `git grep --heading --show-function -n`.

import { marked, visible } from '../../core/format.js'
import type { Line } from '../../index.js'

/** A match, the first line of a definition around one, or any other line. */
export type Mark = ':' | '=' | '-'

export interface Row {
  line: number
  /** Tells apart the rows of one line, if each match has its own. */
  part?: number
  /** Absent from a remark, which is no line of the file. */
  mark?: Mark
  text: string
}

export interface Room {
  chars: number
  lines: number
}

/** A shorter block of code costs less than a remark that it is repeated. */
const MIN_REPEATED_CHARS = 150

const strengthOf = ({ mark }: Row): number => (mark === ':' ? 2 : mark === '=' ? 1 : 0)
const codeOf = (rows: Row[]): Row[] => rows.filter(({ mark }) => mark === '-')
const textOf = (rows: Row[]): string => rows.map(({ text }) => text).join('\n')
const spanOf = (rows: Row[]): string => `${rows[0]!.line}-${rows.at(-1)!.line}`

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
  /** Where each block of code was first shown, by its text. */
  readonly #blocks = new Map<string, { path: string; span: string }>()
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
    for (const row of this.#unlessRepeated(path, rows)) {
      const old = known?.get(keyOf(row))
      if (old && strengthOf(old) >= strengthOf(row)) continue
      cost.chars += old ? row.text.length - old.text.length : row.text.length + this.#prefix(row).length + 1
      cost.lines += old ? 0 : 1
    }
    return cost
  }

  fits(path: string, rows: Row[], room: Room): boolean {
    const cost = this.costOf(path, rows)
    return this.chars + cost.chars <= room.chars && this.lines + cost.lines <= room.lines
  }

  /** Adds them all, or else none. */
  addIfFits(path: string, rows: Row[], room: Room): boolean {
    const fits = this.fits(path, rows, room)
    if (fits) this.add(path, rows)
    return fits
  }

  /** A line that is there already keeps the stronger of its marks. */
  add(path: string, rows: Row[]): void {
    const { chars, lines } = this.costOf(path, rows)
    this.chars += chars
    this.lines += lines
    const known = this.#files.get(path) ?? new Map<string, Row>()
    this.#files.set(path, known)
    for (const row of this.#unlessRepeated(path, rows)) {
      const old = known.get(keyOf(row))
      if (!old || strengthOf(old) < strengthOf(row)) known.set(keyOf(row), row)
    }
    const [code, text] = [codeOf(rows), textOf(codeOf(rows))]
    if (text.length >= MIN_REPEATED_CHARS && !this.#blocks.has(text))
      this.#blocks.set(text, { path, span: spanOf(code) })
  }

  /** Model providers and databases refuse a NUL, so its symbol stands for it. */
  print(paths: string[]): string {
    const block = (path: string): string => {
      const rows = [...this.#files.get(path)!.values()].sort((a, b) => a.line - b.line || (a.part ?? 0) - (b.part ?? 0))
      return [visible(path), ...rows.map((row) => this.#prefix(row) + row.text)].join('\n')
    }
    return paths.map(block).join('\n\n').replaceAll('\0', '␀')
  }

  /** The rows, with a remark in place of their code if another file has shown the same. */
  #unlessRepeated(path: string, rows: Row[]): Row[] {
    const code = codeOf(rows)
    const first = this.#blocks.get(textOf(code))
    if (!first || first.path === path) return rows
    const text = `[The other lines of ${spanOf(code)} are as in ${visible(first.path)}:${first.span}]`
    const line = Math.max(...rows.map((row) => row.line))
    return [...rows.filter(({ mark }) => mark !== '-'), { line, part: 1, text }]
  }

  #prefix({ line, mark }: Row): string {
    return !mark ? '' : this.#hasNumbers ? line + mark : mark
  }
}
