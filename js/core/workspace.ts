/// <reference lib="esnext.disposable" preserve="true" />

import { Engine } from './engine.js'
import { SEARCHER } from './internal.js'
import { checkOptions, warmRules, workspaceRules } from './options.js'
import { findRequest, globRequest, grepRequest, questionRequest } from './request.js'
import { countsResult, filesResult, findResult, matchesResult, pathsResult, rankedResult } from './results.js'
import { Searcher } from './searcher.js'
import type {
  FindResult,
  GlobOptions,
  GlobResult,
  GrepCountsResult,
  GrepFilesResult,
  GrepOptions,
  GrepResult,
  OneOrMany,
  OutlineResult,
  Pattern,
  RankedResult,
  SearchOptions,
  WorkspaceOptions,
} from './types.js'

/**
 * The full search API, confined to one directory or a few. Constructing one reads no tree and starts no thread.
 * A mistake in a call gives a `SearchError`.
 */
export class Workspace {
  /** The real path of the root, or of the nearest directory that holds all the roots. Paths in results start there. */
  readonly root: string
  readonly #engine: Engine

  /**
   * Several roots are each searched as they would be alone, with `deny` and `ignoreRules` anchored at each, and nothing between them
   * can be seen. A root inside another counts once. Throws a SearchError if a root is not a directory.
   */
  constructor(root: OneOrMany, options?: WorkspaceOptions) {
    this.#engine = new Engine(root, checkOptions(options, workspaceRules))
    this.root = this.#engine.root
  }

  /** The matching lines. */
  async grep(pattern: Pattern, options?: GrepOptions): Promise<GrepResult> {
    return this.#engine.search('grep', grepRequest('matches', pattern, options), matchesResult)
  }

  /** As `grep`, but it blocks the calling thread. */
  grepSync(pattern: Pattern, options?: GrepOptions): GrepResult {
    return matchesResult(this.#engine.searchSync('grep', grepRequest('matches', pattern, options)))
  }

  /**
   * As `grep`, for a result of any size: one search, as consecutive pages of about 1 MiB at most. The search runs only a
   * little ahead of the reader, and leaving the loop stops it. Time that the reader takes does not count toward the
   * deadline. Each page but the last is `truncated`. The last, which may be empty, has the outcome of the whole.
   */
  grepPages(pattern: Pattern, options?: GrepOptions): AsyncIterable<GrepResult> {
    return this.#engine.pages('grep', () => grepRequest('matches', pattern, options), matchesResult)
  }

  /** The files with a match, as `rg -l`. Context and clipping options have no effect here or on counts. */
  async grepFiles(pattern: Pattern, options?: GrepOptions): Promise<GrepFilesResult> {
    return this.#engine.search('grep', grepRequest('files', pattern, options), filesResult)
  }

  /** As `grepFiles`, but it blocks the calling thread. */
  grepFilesSync(pattern: Pattern, options?: GrepOptions): GrepFilesResult {
    return filesResult(this.#engine.searchSync('grep', grepRequest('files', pattern, options)))
  }

  /** How many matches `grep` would give in each file that has any, as `rg -c`. */
  async grepCounts(pattern: Pattern, options?: GrepOptions): Promise<GrepCountsResult> {
    return this.#engine.search('grep', grepRequest('counts', pattern, options), countsResult)
  }

  /** As `grepCounts`, but it blocks the calling thread. */
  grepCountsSync(pattern: Pattern, options?: GrepOptions): GrepCountsResult {
    return countsResult(this.#engine.searchSync('grep', grepRequest('counts', pattern, options)))
  }

  /** The paths that match. Several patterns are alternatives; one that starts with "!" subtracts. */
  async glob(pattern: OneOrMany, options?: GlobOptions): Promise<GlobResult> {
    return this.#engine.search('list', globRequest(pattern, options), pathsResult)
  }

  /** As `glob`, but it blocks the calling thread. */
  globSync(pattern: OneOrMany, options?: GlobOptions): GlobResult {
    return pathsResult(this.#engine.searchSync('list', globRequest(pattern, options)))
  }

  /** As `glob`, in pages like those of `grepPages`. */
  globPages(pattern: OneOrMany, options?: GlobOptions): AsyncIterable<GlobResult> {
    return this.#engine.pages('list', () => globRequest(pattern, options), pathsResult)
  }

  /**
   * Files whose paths resemble `query`, best first, as for a picker. It takes abbreviations, and forgives letter case, separators and
   * a typo. A query that ends in "/" lists that directory, and an empty one the shallowest files. `limit` defaults to 20.
   */
  async find(query: string, options?: Omit<GlobOptions, 'sort' | 'ignoreCase'>): Promise<FindResult> {
    return this.#engine.search('list', findRequest(query, options), findResult)
  }

  /**
   * The passages that best answer a question, a few words, a symbol or a bug report. It matches words and not meanings, and needs
   * no index. `limit` defaults to 10.
   */
  async search(question: string, options?: Omit<SearchOptions, 'sort' | 'ignoreCase'>): Promise<RankedResult> {
    return this.#engine.search('search', questionRequest(question, options), rankedResult)
  }

  /** The definitions of one file, in order. */
  async outline(path: string, options?: Pick<SearchOptions, 'signal' | 'timeoutMs'>): Promise<OutlineResult> {
    return this[SEARCHER].outline(path, options)
  }

  /** Fills the cache now, for the files that a default grep would search, and saves it if it is to persist. It has no deadline. */
  async warm(options?: { signal?: AbortSignal }): Promise<void> {
    const { signal } = checkOptions(options, warmRules)
    await this[SEARCHER].warm({ includeHidden: true, signal })
    // A cache that cannot be saved costs a later process time, and this one nothing.
    await this[SEARCHER].save(signal)
  }

  /** `mode` is the one in effect for this workspace, after any fallback. `files` counts those with a filter, however small. */
  cacheInfo(): { mode: 'off' | 'stat' | 'watch'; files: number; bytes: number } {
    return this.#engine.cacheInfo()
  }

  /** Releases the root. Running and later calls fail with CLOSED. Optional: garbage collection releases it too. */
  close(): void {
    this.#engine.close()
  }

  [Symbol.dispose](): void {
    this.close()
  }

  /** @internal */
  get [SEARCHER](): Searcher {
    return new Searcher(this.#engine)
  }
}
