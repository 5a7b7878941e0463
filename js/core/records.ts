// Makes matches from the engine's records. `src/page/record.rs` has their layout.

import type { Line, Match } from './types.js'

const STARTS_FILE = 1
const HAS_CONTEXT = 2

export function matchesIn(buffers: readonly Buffer[]): Match[] {
  const matches: Match[] = []
  for (const buffer of buffers) {
    const reader = new RecordReader(buffer)
    while (!reader.isAtEnd()) matches.push(reader.match())
  }
  return matches
}

class RecordReader {
  readonly #buffer: Buffer
  readonly #view: DataView
  #at = 0
  /** The matches of one file share one string. */
  #path: string | undefined

  constructor(buffer: Buffer) {
    this.#buffer = buffer
    this.#view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length)
  }

  isAtEnd(): boolean {
    return this.#at === this.#buffer.length
  }

  /** Each shape is one literal, which V8 makes faster and smaller than an object that grows. */
  match(): Match {
    const flags = this.#number()
    const path = this.#nextPath(flags)
    const line = this.#lineNumber()
    const endLine = line + this.#number()
    const column = this.#number()
    const clipped = this.#clipped()
    const text = this.#text()
    const ranges = this.#list((): [number, number] => [this.#number(), this.#number()])
    const before = this.#list((index, count) => this.#line(line - count + index))
    const after = this.#list((index) => this.#line(endLine + 1 + index))
    const more = this.#text()
    if (endLine > line || clipped || more) {
      return {
        path,
        line,
        ...(endLine > line && { endLine }),
        column,
        text,
        ...(clipped && { clipped }),
        ranges,
        ...(flags & HAS_CONTEXT ? { before, after } : {}),
        ...(more && JSON.parse(more)),
      }
    }
    return flags & HAS_CONTEXT
      ? { path, line, column, text, ranges, before, after }
      : { path, line, column, text, ranges }
  }

  #nextPath(flags: number): string {
    if (flags & STARTS_FILE || this.#path === undefined) return (this.#path = this.#text())
    const length = this.#number()
    this.#at += length
    return this.#path
  }

  #line(line: number): Line {
    const clipped = this.#clipped()
    const text = this.#text()
    return clipped ? { line, text, clipped } : { line, text }
  }

  #list<Item>(read: (index: number, count: number) => Item): Item[] {
    const count = this.#number()
    if (count <= 1) return count === 0 ? [] : [read(0, 1)]
    // oxlint-disable-next-line unicorn/no-new-array -- `push` would leave room for sixteen more in every array.
    const items = new Array<Item>(count)
    for (let index = 0; index < count; index++) items[index] = read(index, count)
    return items
  }

  #clipped(): Line['clipped'] {
    const start = this.#number()
    const lineLength = this.#number()
    return lineLength === 0 ? undefined : { start, lineLength }
  }

  #text(): string {
    const length = this.#number()
    this.#at += length
    return length === 0 ? '' : this.#buffer.toString(undefined, this.#at - length, this.#at)
  }

  #lineNumber(): number {
    this.#at += 8
    const line = this.#view.getFloat64(this.#at - 8, true)
    // As a small integer, it needs no box of its own in the heap.
    return line < 2 ** 30 ? line | 0 : line
  }

  #number(): number {
    this.#at += 4
    return this.#view.getUint32(this.#at - 4, true)
  }
}
