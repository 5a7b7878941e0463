// The JavaScript side of `src/binding.rs`: deadlines, aborts, closing and errors.

import { onAbort } from './abort.js'
import addon from './addon.cjs'
import { SearchError } from './error.js'
import { messageOf } from './format.js'
import { checkValue, text } from './options.js'
import { encode, type Request, wellFormed } from './request.js'
import type { GrepOutcome, WorkspaceOptions } from './types.js'

interface NativeEngine {
  readonly root: string
  cacheInfo(): string
  search(request: string, timeoutMs: number): string[]
  start(request: string, timeoutMs: number): { id: number; answer: Promise<string[]> }
}

const native = addon as { Engine: new (settings: string) => NativeEngine; cancel(id: number): void }

export interface Answer {
  /** Whole entries: JSON values joined by commas, or the course's lines. */
  pieces: string[]
  outcome: Omit<GrepOutcome, 'text' | 'complete' | 'nextOffset'>
}

export interface CacheInfo {
  mode: 'off' | 'stat' | 'watch'
  files: number
  bytes: number
}

export class Engine {
  readonly root: string
  readonly timeoutMs: number
  #native: NativeEngine | undefined
  /** For each call under way, the function that ends it early. */
  readonly #running = new Set<(reason: unknown) => void>()

  /** `options` has been checked. */
  constructor(root: string, options: WorkspaceOptions) {
    const { deny = [], ignoreFiles = [], ignoreRules = [], timeoutMs = 30_000, cache = 'stat' } = options
    checkValue('root', root, text)
    const settings = {
      root: wellFormed(root),
      deny: deny.map(wellFormed),
      ignoreFiles: ignoreFiles.map(wellFormed),
      ignoreRules: ignoreRules.map(wellFormed),
      cache,
    }
    this.#native = translating(() => new native.Engine(JSON.stringify(settings)))
    this.root = this.#native.root
    this.timeoutMs = timeoutMs
  }

  cacheInfo(): CacheInfo {
    const engine = this.#ready()
    return JSON.parse(translating(() => engine.cacheInfo()))
  }

  searchSync(request: Request): Answer {
    const engine = this.#ready(request.signal)
    return answerOf(translating(() => engine.search(encode(request), request.timeoutMs ?? this.timeoutMs)))
  }

  async search(request: Request): Promise<Answer> {
    const { signal, timeoutMs = this.timeoutMs } = request
    const engine = this.#ready(signal)
    const { id, answer } = translating(() => engine.start(encode(request), timeoutMs))
    let end!: (reason: unknown) => void
    const settled = new Promise<string[]>((resolve, reject) => {
      answer.then(resolve, (error) => reject(translate(error)))
      end = (reason) => {
        native.cancel(id)
        reject(reason)
      }
    })
    this.#running.add(end)
    const unsubscribe = signal && onAbort(signal, () => end(signal.reason))
    try {
      return answerOf(await settled)
    } finally {
      this.#running.delete(end)
      unsubscribe?.()
    }
  }

  close(): void {
    this.#native = undefined
    for (const end of this.#running) end(closed())
  }

  #ready(signal?: AbortSignal): NativeEngine {
    if (!this.#native) throw closed()
    if (signal?.aborted) throw signal.reason
    return this.#native
  }
}

function closed(): SearchError {
  return new SearchError('CLOSED', 'The workspace is closed')
}

function answerOf(pieces: string[]): Answer {
  return { outcome: JSON.parse(pieces.pop()!), pieces }
}

function translating<Value>(call: () => Value): Value {
  try {
    return call()
  } catch (error) {
    throw translate(error)
  }
}

/** The engine's own errors carry JSON. Any other comes from Node-API, such as a string too long for V8. */
function translate(error: unknown): SearchError {
  const json = messageOf(error)
  if (!json.startsWith('{"code"')) return new SearchError('INTERNAL', `Internal error in globgrep: ${json}`)
  const { code, message, ...where } = JSON.parse(json)
  return new SearchError(code, message, where)
}
