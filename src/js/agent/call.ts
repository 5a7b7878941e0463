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
  const failure = (path: string[]): Promise<unknown> =>
    workspace.glob('*', { path, limit: 0, signal }).then(
      () => undefined,
      (error) => error,
    )
  const parts = splitList(paths[0]!)
  if (!hasCode(await failure(paths), 'NOT_FOUND') || (await failure(parts))) return paths
  notes.push(`path does not exist as written, so it was read as ${JSON.stringify(parts)}.`)
  return parts
}
