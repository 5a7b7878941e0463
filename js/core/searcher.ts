// The interface of the adapters: the methods of `Workspace` with `Extras` among their options, and a few more.

import type { Answer, Call } from './call.js'
import type { Engine } from './engine.js'
import { SearchError } from './error.js'
import type { Extras } from './extras.js'
import { type Method, native } from './native.js'
import { checkOptions, checkValue, outlineRules, text } from './options.js'
import { matchesIn } from './records.js'
import {
  findRequest,
  globRequest,
  type Goal,
  grepRequest,
  questionRequest,
  type Request,
  wellFormed,
} from './request.js'
import {
  countsResult,
  filesResult,
  findResult,
  grepOutcomeOf,
  matchesResult,
  outlineResult,
  pathsResult,
  rankedResult,
  withLineBreaks,
} from './results.js'
import type {
  GlobOptions,
  GlobResult,
  GrepCountsResult,
  GrepFilesResult,
  GrepOptions,
  GrepOutcome,
  GrepResult,
  Match,
  OneOrMany,
  OutlineResult,
  Pattern,
  RankedResult,
  SearchOptions,
} from './types.js'

export type GrepArguments = GrepOptions & Extras
export type GlobArguments = GlobOptions & Extras

/** `js/agent/rich/ranking.ts` has the fields that the engine adds to each match, and those of the summary. */
export interface Ranked extends Omit<GrepOutcome, 'text'> {
  matches: Match[]
  summary: unknown
}

/** How far the results of a ranked search can be trusted. */
export interface Confidence {
  /** The question's words that no searched file has. */
  absent: string[]
  /** The largest share of its words that one of the first passages has, from 0 to 1. */
  coverage: number
}

export class Searcher {
  /** The real path of the root. */
  readonly root: string
  /** If there are several roots, their paths from `root`, each with a final slash. */
  readonly roots: string[]
  readonly hasDeny: boolean
  readonly timeoutMs: number
  readonly #engine: Engine
  readonly #asOf: number | undefined

  constructor(engine: Engine, asOf?: number) {
    this.#engine = engine
    this.#asOf = asOf
    this.root = engine.root
    this.roots = engine.roots
    this.hasDeny = engine.hasDeny
    this.timeoutMs = engine.timeoutMs
  }

  /**
   * For the searches of one tool call. Each sees the writes that finished before now, and may miss later ones. So the cache
   * compares each file's stamp once for them all.
   */
  asOfNow(): Searcher {
    return new Searcher(this.#engine, native.now())
  }

  async grep(pattern: Pattern, options: GrepArguments): Promise<GrepResult> {
    return this.#search('grep', grepOf('matches', pattern, options), matchesResult)
  }

  async grepFiles(pattern: Pattern, options: GrepArguments): Promise<GrepFilesResult> {
    return this.#search('grep', grepOf('files', pattern, options), filesResult)
  }

  async grepCounts(pattern: Pattern, options: GrepArguments): Promise<GrepCountsResult> {
    return this.#search('grep', grepOf('counts', pattern, options), countsResult)
  }

  async glob(pattern: OneOrMany, options: GlobArguments): Promise<GlobResult> {
    return this.#search('list', globRequest(pattern, options, 'adapter'), pathsResult)
  }

  async find(query: string, options: GlobArguments): Promise<GlobResult> {
    return this.#search('list', findRequest(query, options, 'adapter'), findResult)
  }

  grepPages(pattern: Pattern, options: GrepArguments): AsyncIterable<GrepResult> {
    return this.#pages('grep', () => grepOf('matches', pattern, options), matchesResult)
  }

  filePages(pattern: Pattern, options: GrepArguments): AsyncIterable<GrepFilesResult> {
    return this.#pages('grep', () => grepOf('files', pattern, options), filesResult)
  }

  countPages(pattern: Pattern, options: GrepArguments): AsyncIterable<GrepCountsResult> {
    return this.#pages('grep', () => grepOf('counts', pattern, options), countsResult)
  }

  globPages(pattern: OneOrMany, options: GlobArguments): AsyncIterable<GlobResult> {
    return this.#pages('list', () => globRequest(pattern, options, 'adapter'), pathsResult)
  }

  /** The matches that the page of a rich answer may show. `offset` and `limit` count in the order of interest. */
  async rank(pattern: Pattern, options: GrepArguments): Promise<Ranked> {
    return this.#search('rank', grepOf('matches', pattern, options), (answer) => ({
      ...grepOutcomeOf(answer),
      matches: matchesIn(answer.records),
      summary: answer.summary,
    }))
  }

  /** The matching files in order of interest, unless they are too many for a list and `isMap`. */
  rankFiles(pattern: Pattern, options: GrepArguments): AsyncIterable<GrepFilesResult & { isMap: boolean }> {
    const finish = (answer: Answer): GrepFilesResult & { isMap: boolean } => ({
      ...filesResult(answer),
      isMap: (answer.summary as { isMap: boolean } | undefined)?.isMap === true,
    })
    return this.#pages('rank', () => grepOf('files', pattern, options), finish)
  }

  async search(question: string, options: SearchOptions & Extras): Promise<RankedResult & Confidence> {
    const finish = (answer: Answer): RankedResult & Confidence => ({
      ...rankedResult(answer),
      absent: [],
      coverage: 0,
      ...(answer.summary as Confidence | undefined),
    })
    return this.#search('search', questionRequest(question, options, 'adapter'), finish)
  }

  async outline(
    path: string,
    options: Pick<SearchOptions, 'signal' | 'timeoutMs'> | undefined,
  ): Promise<OutlineResult> {
    checkValue('path', path, text)
    const { signal, timeoutMs = this.timeoutMs } = checkOptions(options, outlineRules)
    return this.#engine.start((engine) => engine.outline(wellFormed(path), timeoutMs), signal).last(outlineResult)
  }

  /** Rejects as a grep would for its patterns. Nothing is searched. */
  async checkPattern(pattern: Pattern, options: GrepArguments): Promise<void> {
    await this.#search('checkPattern', grepOf('matches', pattern, options), () => {})
  }

  /** The error that a search of `path` would give, if any. Nothing is searched. */
  async pathError(path: OneOrMany, signal?: AbortSignal): Promise<SearchError | undefined> {
    try {
      await this.#checkPaths(path, signal)
      return undefined
    } catch (error) {
      if (signal?.aborted) throw error
      return error as SearchError
    }
  }

  /** `path` as results spell it: from the root, which is "", and as the disk has its names. Nothing, if it is refused. */
  async spelledPath(path: string, signal?: AbortSignal): Promise<string | undefined> {
    try {
      const { pieces } = await this.#checkPaths(path, signal)
      return withLineBreaks(pieces[0]!).replace(/\/$/, '')
    } catch (error) {
      if (signal?.aborted) throw error
      return undefined
    }
  }

  /** Whether a directory, whose path ends in "/", is not named as one of tests, docs, examples or others' code. */
  holdsSource(directory: string): boolean {
    return native.holdsSource(directory)
  }

  /** Gives a filter to each file that a grep with these options would search. It has no deadline. */
  async warm({ signal, ...view }: Pick<SearchOptions, 'includeHidden' | 'includeIgnored' | 'signal'>): Promise<void> {
    const request = JSON.stringify({ ...view, maxPassedOver: 0 })
    await this.#engine.start((engine) => engine.warm(request), signal).last(() => {})
  }

  /** Writes the cache to disk. Resolves to the reason if it was not. */
  async save(signal?: AbortSignal): Promise<string | undefined> {
    try {
      return await this.#engine.start((engine) => engine.save(), signal).last(() => undefined)
    } catch (error) {
      if (error instanceof SearchError && error.argument === 'persist') return error.message
      throw error
    }
  }

  /** Starts a call of `globgrep/ripgrep`, which has no deadline. The caller ends it. */
  ripgrep(request: object): Call {
    return this.#engine.start((engine) => engine.ripgrep(JSON.stringify(request)))
  }

  #search<Result>(method: Method, request: Request, finish: (answer: Answer) => Result): Promise<Result> {
    return this.#engine.search(method, { ...request, asOf: this.#asOf }, finish)
  }

  #pages<Result>(method: Method, request: () => Request, finish: (answer: Answer) => Result): AsyncIterable<Result> {
    return this.#engine.pages(method, () => ({ ...request(), asOf: this.#asOf }), finish)
  }

  #checkPaths(path: OneOrMany, signal: AbortSignal | undefined): Promise<Answer> {
    const paths = [path].flat().map(wellFormed)
    return this.#engine.start((engine) => engine.checkPaths(paths, this.timeoutMs), signal).last((answer) => answer)
  }
}

function grepOf(goal: Goal, pattern: Pattern, options: GrepArguments): Request {
  return grepRequest(goal, pattern, options, 'adapter')
}
