import { pathError } from '../core/internal.js'
import { SearchError, type Workspace } from '../index.js'
import { splitList } from './parameters.js'

/** What the steps of one tool call share. */
export interface Call {
  workspace: Workspace
  maxChars: number
  assist: boolean
  signal: AbortSignal | undefined
  /** What the model has to be told, so far. */
  notes: string[]
}

export function hasCode(error: unknown, code: SearchError['code']): boolean {
  return error instanceof SearchError && error.code === code
}

/** Reads "src lib" as two paths, but only if it does not exist as one and both of those do. */
export async function pathsOf(
  { workspace, signal, notes }: Call,
  paths: string[] | undefined,
): Promise<string[] | undefined> {
  if (paths?.length !== 1 || !/[\s,]/.test(paths[0]!)) return paths
  if ((await pathError(workspace, paths, signal))?.code !== 'NOT_FOUND') return paths
  const parts = splitList(paths[0]!)
  if (parts.length === 0 || (await pathError(workspace, parts, signal))) return paths
  notes.push(`path does not exist as written, so it was read as ${JSON.stringify(parts)}.`)
  return parts
}
