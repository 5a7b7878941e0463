// The public types. Paths in results are relative to the root, and use "/" on every platform.

/** On success the only key is `content`. */
export interface ToolOutput {
  content: string
  isError?: boolean
}

export interface ToolsOptions extends WorkspaceOptions {
  /** Leave out what a Workspace leaves out: ignored paths, `.git` and, in grep, binary files. Default false. */
  skipIgnored?: boolean
  /** Default "stat". */
  cache?: 'off' | 'stat'
}

/**
 * The root, or your own sandbox object, whose root is `root` or else `resolve(".")`. If it has `resolve`, every call
 * passes `path` through that first, and a throw or anything but a string gives `isError`.
 */
export type Sandbox = string | { root: string } | { resolve(path: string): string | null | undefined }

export interface WorkspaceOptions {
  /**
   * Paths that no call can see, in gitignore syntax, relative to the root, in any letter case. A rule also hides what it
   * names as a path (`./a`, or an absolute one in the root), with its braces expanded, or as plain text (`app/[id]/`).
   * `!` makes an exception, and is read only as git reads it.
   */
  deny?: readonly string[]
  /** Ignore-file names to read besides `.gitignore`, `.ignore` and `.rgignore`. They rank above those. */
  ignoreFiles?: readonly string[]
  /** Rules in gitignore syntax, relative to the root, that rank below every ignore file. */
  ignoreRules?: readonly string[]
  /** Deadline of each call. Default 30000; Infinity for none. */
  timeoutMs?: number
  /** Default "stat". It changes no result, but for the exceptions in docs/cache.md. */
  cache?: 'off' | 'stat' | 'watch'
  /**
   * See the tree as git does: search tracked files that git's rules would ignore, follow the repository's
   * `core.ignoreCase`, `core.precomposeUnicode` and excludes, and leave out its other worktrees and `.hg`, `.svn` and `.jj`.
   * Default false; true in `agentTools`, the MCP server and the OpenClaw plugin.
   */
  git?: boolean
  /** Read the user's global git excludes too. Default: as `git`. With false, two machines give the same result. */
  globalExcludes?: boolean
  /**
   * Keep the cache on disk for later processes: in this directory or, for `true`, in `GLOBGREP_CACHE_DIR` or else the
   * platform's cache directory. Default: `GLOBGREP_CACHE_DIR` if that is set, and otherwise false. It does nothing where
   * the mode is "off".
   */
  persist?: boolean | string
}

export type OneOrMany = string | readonly string[]

/**
 * Several strings are alternatives. A RegExp means its source in the "javascript" syntax: `i` sets `ignoreCase`,
 * `g`, `m` and `d` change nothing, and any other flag gives INVALID_ARGUMENT.
 */
export type Pattern = OneOrMany | RegExp

export interface SearchOptions {
  /** Files or directories to search, relative to the root or absolute inside it. Default ".". */
  path?: OneOrMany
  /**
   * Only these files, named exactly and from the root, as `git diff --name-only` gives them. They count even if they are hidden or
   * ignored. One that is missing, denied or outside is passed over, and an empty list selects nothing.
   */
  only?: readonly string[]
  /** Keep only files that match one of these globs. One without a slash matches the name at any depth. */
  include?: OneOrMany
  /** Leave out files and whole directories that match one of these globs. */
  exclude?: OneOrMany
  /** ripgrep's file types ("py", "rust"), a language's usual name ("javascript") in any letter case, or else a bare extension ("tsx"). */
  type?: OneOrMany
  /** Default true. */
  includeHidden?: boolean
  /** Default false. `.git` stays out even so. */
  includeIgnored?: boolean
  /** Follow links that stay inside the root. Default false. */
  followSymlinks?: boolean
  /** 1 means only the entries directly in `path`. */
  maxDepth?: number
  /** In grep this applies to the pattern, in glob to the glob. Default false. */
  ignoreCase?: boolean
  /** "modified" is newest file first, ties in path order. Default "path". */
  sort?: 'path' | 'modified'
  /** Entries to pass over. Default 0. */
  offset?: number
  /** The most entries to return. The search stops once it has them. Default Infinity. */
  limit?: number
  /** Deadline of this call. The default is the workspace's. */
  timeoutMs?: number
  /** Aborting stops the native work, and the call rejects with the signal's reason. */
  signal?: AbortSignal
}

export interface GrepOptions extends SearchOptions {
  /** Default "regex": ripgrep's, plus lookaround and backreferences. "javascript" is that of `RegExp` without flags. */
  syntax?: 'regex' | 'javascript' | 'literal'
  /** The match must be a whole word (as `rg -w`) or the whole line (as `rg -x`). */
  whole?: 'word' | 'line'
  /** Matches may span lines. "." still stops at a line end unless the pattern sets (?s). Default false. */
  multiline?: boolean
  /** Select the lines that do not match. Default false. */
  invert?: boolean
  /** Context lines on each side. Default 0. */
  context?: number
  /** Context lines before each match. The default is `context`. */
  before?: number
  /** Context lines after each match. The default is `context`. */
  after?: number
  /** The most matches taken from one file; it caps counts too, and does not set `truncated`. */
  maxPerFile?: number
  /** Longer lines are clipped, around the first match. In UTF-16 units. Default 10000; Infinity for none. */
  maxLineLength?: number
  /** Search binary files as text. Default false. */
  includeBinary?: boolean
  /** WHATWG label for files without a byte order mark. Default "utf-8". */
  encoding?: string
  /** Give each match its `scopes`. Default false. */
  scopes?: boolean
}

export interface GlobOptions extends SearchOptions {
  /** Directories are returned with a trailing "/". Default "files". */
  entries?: 'files' | 'directories' | 'all'
}

/** Results are plain data: they survive spreading, JSON.stringify and structuredClone. */
export interface Outcome {
  /** The page as ripgrep prints it, with no final newline: `path:line:text`, `path` or `path:count`. */
  text: string
  /** True unless the page was truncated, the deadline passed or something was skipped. */
  complete: boolean
  /** At least one more entry exists after this page, which ended at `limit`, at 64 MiB or at what the heap can hold. */
  truncated: boolean
  /** The offset of the next page. Present only when truncated. */
  nextOffset?: number
  /** The deadline passed. The entries returned are a prefix of the full page, so a paging loop must check this. */
  timedOut: boolean
  /** What should have been searched and could not be: the first 100, in path order. */
  skipped: Skipped[]
  /** How many were skipped in all. */
  skippedCount: number
  /**
   * Links and worktrees that the filters would have let through and that the walk did not enter: the first 20.
   * Absent if there are none. They do not affect `complete`.
   */
  passedOver?: { path: string; reason: 'link' | 'worktree' }[]
}

export interface Skipped {
  path: string
  /** A file is "undecodable" if it is not UTF-8 and the pattern has a character outside ASCII. Its other matches still come. */
  reason:
    | 'unreadable'
    | 'binary'
    | 'undecodable'
    | 'too-large'
    | 'too-deep'
    | 'too-complex'
    | 'outside-root'
    | 'symlink-loop'
}

export interface GrepOutcome extends Outcome {
  /** Text files that passed the filters, up to where the search stopped. The same with any cache mode. */
  filesSearched: number
  /** Binary files passed over, likewise. */
  binaryFiles: number
}

export interface GrepResult extends GrepOutcome {
  /** In a large result they are made when first read, so a caller who needs only `text` does not pay for them. */
  matches: Match[]
}

export interface GrepFilesResult extends GrepOutcome {
  files: string[]
}

export interface GrepCountsResult extends GrepOutcome {
  counts: { path: string; count: number }[]
}

export interface GlobResult extends Outcome {
  paths: string[]
}

export interface FindResult extends GlobResult {
  /** For each path, the parts that matched, as `path.slice(start, end)`. */
  ranges: [start: number, end: number][][]
}

export interface Line {
  /** From 1. */
  line: number
  /** Without its line ending. */
  text: string
  /** Present only if `text` is part of a longer line: where it starts there, from 0, and that line's length. */
  clipped?: { start: number; lineLength: number }
}

/**
 * One matching line. With `multiline`, all the lines that a match touches, joined by "\n"; if one of them is too
 * long, they are clipped as if they were one line.
 */
export interface Match extends Line {
  path: string
  /** The last line. Present only if the match spans several. */
  endLine?: number
  /** Where the first match starts in the whole line, from 1, in UTF-16 units. 1 when inverted. */
  column: number
  /** Each match as `text.slice(start, end)`, cut to fit a clipped `text`. Empty when inverted. */
  ranges: [start: number, end: number][]
  /** The lines before, whether or not they match. Present only if context was asked for. */
  before?: Line[]
  /** The lines after, likewise. */
  after?: Line[]
  /**
   * The named definitions that hold the line, outermost first. Present only if asked for. Empty in an unknown language,
   * and in a file over 1 MiB.
   */
  scopes?: Scope[]
}

/** `line` has the definition's name, so the match is that definition if its own `line` is the same. */
export interface Scope {
  name: string
  kind: 'function' | 'type' | 'module' | 'variable' | 'section'
  line: number
  endLine: number
}

export interface OutlineResult {
  /** In the order of their first lines. `depth` is how many others hold each. */
  definitions: (Scope & { depth: number })[]
  /** False if only a part of the file could be outlined: it is too large, or the time ran out. */
  complete: boolean
}

/** `text` has a line for each result: `path:line-endLine name`. More results than `limit` make it `truncated`. */
export interface RankedResult extends GrepOutcome {
  results: Passage[]
}

/** A definition or a section, or a run of lines outside any. One file may have several. */
export interface Passage {
  path: string
  line: number
  endLine: number
  name?: string
  /** Comparable only within one result. */
  score: number
  /** Its lines, joined by "\n". A long definition gives the part that matches best, and a long line ends in "…". */
  text: string
}
