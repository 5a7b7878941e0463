// One call of the engine, from which pages are taken until it ends.

import { onAbort } from './abort.js'
import { heapRoom, SMALL_BYTES } from './heap.js'
import type { Hints } from './extras.js'
import { native, translate, translating } from './native.js'
import type { GrepOutcome } from './types.js'

export interface Answer {
  /** Whole entries: JSON values joined by commas, or lines of text. */
  pieces: string[]
  /** The same entries, if they are matches. Or the bytes that ripgrep would print. */
  records: Buffer[]
  /** A call of ripgrep has its own, which `js/ripgrep/run.ts` reads. */
  outcome: Omit<GrepOutcome, 'text' | 'complete' | 'nextOffset'> & {
    endOffset: number
    hints?: Hints
  }
  /** Present in a call that ranks. */
  summary?: unknown
  isLast: boolean
  /** The bytes of heap that the page needed before any cut, and those that it could have. */
  heap: { needed: number; room: number }
}

/** Takes the page that has arrived, cut to what the heap can hold now. */
export function takePage(id: number): Answer {
  return translating(() => {
    const needed = native.heapNeeded(id)
    const room = needed > SMALL_BYTES ? heapRoom() : Infinity
    const { pieces, records, outcome, summary, isLast } = native.take(id, room)
    return {
      pieces,
      records,
      outcome: JSON.parse(outcome),
      summary: summary && JSON.parse(summary),
      isLast,
      heap: { needed, room },
    }
  })
}

const abandoned = new FinalizationRegistry<Call>((call) => call.end())

export class Call {
  /** Its last page has been taken. */
  isDrained = false
  readonly #id: number
  readonly #cleanUp: () => void
  #failure: { reason: unknown } | undefined
  #reject: ((reason: unknown) => void) | undefined

  /** It is one of `running` until it ends. */
  constructor(id: number, signal: AbortSignal | undefined, running: Set<Call>) {
    this.#id = id
    const unsubscribe = signal && onAbort(signal, () => this.fail(signal.reason))
    running.add(this)
    this.#cleanUp = () => {
      running.delete(this)
      unsubscribe?.()
    }
  }

  /** `finish` runs at once on the page, so that the heap is not promised to two calls. */
  async next<Result>(finish: (answer: Answer) => Result): Promise<Result> {
    if (!this.#failure) {
      await new Promise<void>((resolve, reject) => {
        this.#reject = reject
        native.wait(this.#id).then(resolve, (error) => reject(translate(error)))
      })
    }
    if (this.#failure) throw this.#failure.reason
    const answer = takePage(this.#id)
    this.isDrained = answer.isLast
    return finish(answer)
  }

  /** For a call of one page. */
  async last<Result>(finish: (answer: Answer) => Result): Promise<Result> {
    try {
      return await this.next(finish)
    } finally {
      this.end()
    }
  }

  /** Adds to ripgrep's standard input. Resolves to true when the search wants more, and to false if it never will. */
  supplyInput(bytes: Uint8Array): Promise<boolean> {
    return native.supplyInput(this.#id, bytes)
  }

  endInput(): void {
    native.endInput(this.#id)
  }

  /** Ends the search if `reader` is dropped part way. */
  endWith(reader: object): void {
    abandoned.register(reader, this, this)
  }

  fail(reason: unknown): void {
    this.#failure ??= { reason }
    this.#reject?.(reason)
    this.end()
  }

  end(): void {
    native.end(this.#id)
    // A failure's stack can refer to the reader, which the registry would then keep for good.
    abandoned.unregister(this)
    this.#cleanUp()
  }
}
