export interface GlobParameters {
  pattern: string
  /** Default ".". */
  cwd?: string
  /** Include dotfiles. Default false. */
  dot?: boolean
  /** Default false. */
  absolute?: boolean
  /** Default true. */
  onlyFiles?: boolean
  /** Default 1000. */
  maxResults?: number
}

export interface GlobOutput {
  pattern: string
  /** Relative to `cwd`, and sorted as whole strings. */
  matches: string[]
  count: number
  truncated: boolean
  /** Relative to the root, and "" at the root; or absolute with `absolute`. */
  cwd: string
  /** Present only if some paths could not be searched: a sentence that names them. */
  incomplete?: string
}

export interface GrepParameters {
  pattern: string
  /** Default false. */
  isRegex?: boolean
  includePatterns?: readonly string[]
  /** Replaces the default, which leaves out `node_modules`, `.git`, `dist` and `.turbo`. */
  excludePatterns?: readonly string[]
  /** Default 2. */
  contextLines?: number
  /** Default 100. */
  maxResults?: number
  /** Default ".". */
  searchPath?: string
}

export interface GrepOutput {
  pattern: string
  isRegex: boolean
  filesSearched: number
  truncated: boolean
  /** `filePath` is relative to the root. Lines have no white space at their ends. */
  matches: { filePath: string; lineNumber: number; content: string; contextBefore: string[]; contextAfter: string[] }[]
  /** Present only if some paths could not be searched: a sentence that names them. */
  incomplete?: string
}

/**
 * Unless it was aborted, a call rejects with an `Error` whose `_tag` is `EmptyPattern` (with `pattern`),
 * `FileAccessDenied` (with `path`) or `SearchFailed` (with `cause`).
 */
export interface SearchTools {
  glob(parameters: GlobParameters, options?: { signal?: AbortSignal }): Promise<GlobOutput>
  grep(parameters: GrepParameters, options?: { signal?: AbortSignal }): Promise<GrepOutput>
}
