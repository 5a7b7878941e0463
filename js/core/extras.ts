// The options that adapters have beyond those of `Workspace`, and what they add to a result.

export interface Extras {
  /** Lowers the limit on the size of the result. */
  maxBytes?: number
  /** As `maxLineLength`, for all the lines of a multiline match together. */
  maxEntryLength?: number
  /** Each match is an entry of its own, without the rest of its line. */
  onlyMatching?: boolean
  /** Files whose paths mark them as tests, prose or the like are passed over. */
  onlySource?: boolean
  /** Only the files that `includeIgnored` would add. */
  onlyIgnored?: boolean
  /** For `find`: the query is no abbreviation. */
  wholeNames?: boolean
  /** Raises the limit on `passedOver`. */
  maxPassedOver?: number
  /** Each link in `passedOver` gets a `target`, unless that cannot be read. */
  linkTargets?: boolean
  /** The outcome gets `hints`. */
  hints?: boolean
  /** Only the first file of each directory. */
  firstFiles?: boolean
  /** For `rankFiles`: if the files are over the limit, or their paths this long together, all come in path order. */
  mapAboveChars?: number
  /** The device and the inode of a file to pass over, because the results are written to it. */
  ownOutput?: [string, string]
}

/** A path inside is a real one, from the root. That of a directory ends in "/", or is empty. */
export type LinkTarget = { inside: string } | 'outside' | 'loop'

/** What may explain an empty result. Each list holds the first few. */
export interface Hints {
  /** What git knows of, and the disk lacks. */
  absent: { path: string; reason: 'sparse' | 'submodule' | 'repository' }[]
  binaryFiles: string[]
}

export function hintsOf(outcome: object): Hints {
  return (outcome as { hints?: Hints }).hints ?? { absent: [], binaryFiles: [] }
}
