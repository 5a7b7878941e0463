/** Why a call failed. A search that ran but could not finish is no error: see `Outcome`. */
export class SearchError extends Error {
  readonly code:
    /** A wrong type or range, an unknown option, a special file as `path`, or a call over a limit. */
    | 'INVALID_ARGUMENT'
    | 'INVALID_PATTERN'
    | 'INVALID_GLOB'
    | 'NOT_FOUND'
    | 'OUTSIDE_ROOT'
    | 'DENIED'
    | 'CLOSED'
    /** A fault in globgrep. The next call works. */
    | 'INTERNAL'
  /** The path at fault, as the caller wrote it. */
  declare readonly path?: string
  /** Where a pattern or glob went wrong, from 0, in UTF-16 units. */
  declare readonly position?: number
  /** The option or parameter at fault. */
  declare readonly argument?: string
  /** The corrected path, if one is close. */
  declare readonly suggestion?: string

  /** @internal */
  constructor(
    code: SearchError['code'],
    message: string,
    where?: Pick<SearchError, 'path' | 'position' | 'argument' | 'suggestion'>,
  ) {
    super(message)
    this.code = code
    Object.assign(this, where)
  }
}

SearchError.prototype.name = 'SearchError'
