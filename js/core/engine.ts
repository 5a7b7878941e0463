// A root in the engine, and the calls that are under way there.

import { type Answer, Call, takePage } from './call.js'
import { SearchError } from './error.js'
import { type Method, native, type NativeEngine, translating } from './native.js'
import { checkValue, someTexts } from './options.js'
import { persistOf } from './persist.js'
import { encode, type Request, wellFormed } from './request.js'
import type { OneOrMany, WorkspaceOptions } from './types.js'

export interface CacheInfo {
  mode: 'off' | 'stat' | 'watch'
  files: number
  bytes: number
}

/** The variables are read at the first call, so a program may still set them after its imports. */
let isTuned = false

export class Engine {
  readonly root: string
  readonly roots: string[]
  readonly timeoutMs: number
  readonly hasDeny: boolean
  #native: NativeEngine | undefined
  readonly #running = new Set<Call>()

  /** `options` has been checked. */
  constructor(root: OneOrMany, options: WorkspaceOptions) {
    const {
      deny = [],
      ignoreFiles = [],
      ignoreRules = [],
      timeoutMs = 30_000,
      cache = 'stat',
      git,
      globalExcludes = git,
    } = options
    checkValue('root', root, someTexts)
    const settings = {
      roots: [root].flat().map(wellFormed),
      deny: deny.map(wellFormed),
      ignoreFiles: ignoreFiles.map(wellFormed),
      ignoreRules: ignoreRules.map(wellFormed),
      git,
      globalExcludes,
      environment: gitEnvironment(),
      cache,
      persist: persistOf(options.persist),
    }
    this.#native = translating(() => new native.Engine(JSON.stringify(settings)))
    this.root = this.#native.root
    this.roots = this.#native.roots
    this.timeoutMs = timeoutMs
    this.hasDeny = deny.length > 0
  }

  cacheInfo(): CacheInfo {
    const engine = this.#ready()
    return JSON.parse(translating(() => engine.cacheInfo()))
  }

  searchSync(method: Method, request: Request): Answer {
    const engine = this.#ready(request.signal)
    const id = translating(() => engine[method](encode(request), request.timeoutMs ?? this.timeoutMs, true))
    try {
      translating(() => native.waitSync(id))
      return takePage(id)
    } finally {
      native.end(id)
    }
  }

  search<Result>(method: Method, request: Request, finish: (answer: Answer) => Result): Promise<Result> {
    return this.#startSearch(method, request).last(finish)
  }

  /** Each loop over it is a search of its own. `request` is asked for when the loop starts, so it may throw. */
  pages<Result>(method: Method, request: () => Request, finish: (answer: Answer) => Result): AsyncIterable<Result> {
    return {
      [Symbol.asyncIterator]: () => {
        const start = (): Call => {
          const call = this.#startSearch(method, { ...request(), streamed: true })
          call.endWith(pages)
          return call
        }
        const pages: AsyncGenerator<Result> = stream(start, finish)
        return pages
      },
    }
  }

  /** `method` starts the call in the addon, and returns its number. */
  start(method: (engine: NativeEngine) => number, signal?: AbortSignal): Call {
    const engine = this.#ready(signal)
    const id = translating(() => method(engine))
    return new Call(id, signal, this.#running)
  }

  close(): void {
    this.#native = undefined
    for (const call of this.#running) call.fail(closed())
  }

  #startSearch(method: Method, request: Request): Call {
    const timeoutMs = request.timeoutMs ?? this.timeoutMs
    return this.start((engine) => engine[method](encode(request), timeoutMs, false), request.signal)
  }

  #ready(signal?: AbortSignal): NativeEngine {
    if (!this.#native) throw closed()
    if (signal?.aborted) throw signal.reason
    if (!isTuned) native.tune(process.env.GLOBGREP_THREADS, process.env.GLOBGREP_CACHE_MB)
    isTuned = true
    return this.#native
  }
}

async function* stream<Result>(start: () => Call, finish: (answer: Answer) => Result): AsyncGenerator<Result> {
  const call = start()
  try {
    while (!call.isDrained) yield await call.next(finish)
  } finally {
    call.end()
  }
}

/** Read here, because the engine's threads must not touch the environment while JavaScript may change it. */
function gitEnvironment(): object {
  const read = (name: string): string | undefined => process.env[name]?.toWellFormed() || undefined
  return {
    home: read('HOME') ?? read('USERPROFILE'),
    configHome: read('XDG_CONFIG_HOME'),
    globalConfig: read('GIT_CONFIG_GLOBAL'),
    sudoUser: /^\d{1,9}$/.test(read('SUDO_UID') ?? '') ? Number(read('SUDO_UID')) : undefined,
  }
}

function closed(): SearchError {
  return new SearchError('CLOSED', 'The workspace is closed')
}
