import type { Searcher } from '../core/searcher.js'
import { SearchError } from '../index.js'

/** What the steps of one tool call share. */
export interface ToolCall {
  searcher: Searcher
  maxChars: number
  assist: boolean
  /** Answers are laid out to save the model its next call. */
  rich: boolean
  signal: AbortSignal | undefined
  /** By `performance.now()`. No search for advice runs past it. */
  deadline: number
  /** What the model has to be told, so far. */
  notes: string[]
}

export function hasCode(error: unknown, code: SearchError['code']): error is SearchError {
  return error instanceof SearchError && error.code === code
}

/** For `catch`, where a changed call may not be valid, and then simply finds nothing. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof SearchError)) throw error
}
