// Where a call may search, and the workspace through which it reaches its root.

import { realpathSync, statSync } from 'node:fs'
import { isAbsolute, parse, relative, sep } from 'node:path'
import { pathError } from '../core/internal.js'
import { type SearchError, Workspace, type WorkspaceOptions } from '../index.js'
import { type ToolContext, toolError } from './host.js'

export interface Place {
  workspace: Workspace
  /** The real path of the call's root, which lies in the workspace. */
  root: string
  /** Makes a result's path relative to `root`. */
  rebase(path: string): string
}

function isConfined(context: ToolContext): boolean {
  if (context.sandboxed || context.fsPolicy) return Boolean(context.sandboxed || context.fsPolicy?.workspaceOnly)
  // `/tools/invoke` passes no policy, so it is worked out here as the host does elsewhere.
  const config = context.getRuntimeConfig?.() ?? context.runtimeConfig ?? context.config
  const { entries, list = [] } = config?.agents ?? {}
  const agents = entries ? Object.entries(entries) : list.map((agent) => [agent.id, agent] as const)
  const normal = (id?: string): string => id?.toLowerCase().match(/\w+/g)?.join('-') ?? 'main'
  const agent = context.agentId ? agents.find(([id]) => normal(id) === normal(context.agentId))?.[1] : undefined
  return Boolean(agent?.tools?.fs?.workspaceOnly ?? config?.tools?.fs?.workspaceOnly)
}

function realDirectory(path: string | undefined): string | undefined {
  try {
    return path && statSync(path).isDirectory() ? realpathSync.native(path) : undefined
  } catch {
    return undefined
  }
}

/** The way down from `directory` to `path`, with a final slash unless it is empty. */
function wayDown(directory: string, path: string): string | undefined {
  const way = relative(directory, path)
  if (way.split(sep)[0] === '..' || isAbsolute(way)) return undefined
  return way && `${way.replaceAll(sep, '/')}/`
}

async function allRefuse(workspaces: Workspace[], path: string, code: SearchError['code']): Promise<boolean> {
  const errors = await Promise.all(workspaces.map((workspace) => pathError(workspace, path)))
  return errors.every((error) => error?.code === code)
}

/** Comparing paths only picks the workspace. Its handle is what confines the search, should a link be swapped in. */
export async function placeOf(
  given: string,
  context: ToolContext,
  options: WorkspaceOptions & { deny: readonly string[] },
): Promise<Place> {
  const confined = isConfined(context)
  const home = context.fsPolicy?.root ?? context.workspaceDir
  // A workspace anchors `deny` even where it confines nothing.
  const allowed =
    home && (confined || options.deny.length > 0) ? [home, ...(context.fsPolicy?.readOnlyRoots ?? [])] : []
  const workspaces = allowed.filter(realDirectory).map((directory) => new Workspace(directory, options))
  const root = realDirectory(given)
  const workspace = root === undefined ? undefined : workspaces.find((each) => wayDown(each.root, root) !== undefined)
  if (root && workspace) {
    const { length } = wayDown(workspace.root, root)!
    return { workspace, root, rebase: (path) => path.slice(length) || '.' }
  }
  // Outside the policy the answer is the same whether or not the directory exists.
  if (confined && (root || (await allRefuse(workspaces, given, 'OUTSIDE_ROOT')))) {
    const where = workspaces.map((each) => each.root).join(', ')
    throw toolError(
      'ToolAuthorizationError',
      where ? `root must lie inside ${where}` : 'Searches are confined to the workspace, and there is none',
    )
  }
  if (options.deny.length > 0 && (await allRefuse([new Workspace(parse(given).root, options)], given, 'DENIED'))) {
    throw toolError('ToolAuthorizationError', 'root is denied')
  }
  if (!root) throw toolError('ToolInputError', `root is not a directory: ${given}`)
  const deny = [...options.deny, ...workspaces.flatMap((each) => anchoredAt(wayDown(root, each.root), options.deny))]
  return { workspace: new Workspace(root, { ...options, deny }), root, rebase: (path) => path }
}

/** The rules as a root above the workspace must spell them, so that searching from there gets round none. */
function anchoredAt(way: string | undefined, rules: readonly string[]): string[] {
  if (!way) return []
  const prefix = way.replace(/[\\*?[]/g, '\\$&')
  return rules.map((rule) => rule.replace(/^(!?)(?=.*\/.|\/)\/?/, (_, negation) => `${negation}/${prefix}`))
}
