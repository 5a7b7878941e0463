// Where a call may search, and the workspace through which it reaches its root.

import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, parse, relative, resolve, sep, toNamespacedPath } from 'node:path'
import { searcherOf } from '../core/internal.js'
import type { Searcher } from '../core/searcher.js'
import { type SearchError, secretFiles, Workspace, type WorkspaceOptions } from '../index.js'
import { type AgentConfig, type HostConfig, type ToolContext, toolError } from './host.js'

export interface Place {
  searcher: Searcher
  /** The real path of the call's root, which lies in the workspace. */
  root: string
  /** Makes a result's path relative to `root`. */
  rebase(path: string): string
}

/** What the host's configuration says of the calling agent. */
interface Settings {
  config: HostConfig | undefined
  agent: AgentConfig | undefined
  sandbox: NonNullable<AgentConfig['sandbox']>
}

const normalId = (id?: string): string => id?.toLowerCase().match(/\w+/g)?.join('-') ?? 'main'

/** As in the host, each of the agent's own settings overrides the default. */
function settingsOf(context: ToolContext): Settings {
  const config = context.getRuntimeConfig?.() ?? context.runtimeConfig ?? context.config
  const { defaults, entries, list = [] } = config?.agents ?? {}
  const agents = entries ? Object.entries(entries) : list.map((agent) => [agent.id, agent] as const)
  const agent = context.agentId ? agents.find(([id]) => normalId(id) === normalId(context.agentId))?.[1] : undefined
  return { config, agent, sandbox: { ...defaults?.sandbox, ...agent?.sandbox } }
}

/** The host's word comes first, because a session can have a setting of its own. */
function isSandboxed(context: ToolContext, { config, sandbox: { mode = 'off' } }: Settings): boolean {
  if (context.sandboxed !== undefined) return context.sandboxed
  if (mode !== 'non-main') return mode !== 'off'
  const names = ['main', config?.session?.mainKey?.trim().toLowerCase() || 'main']
  const mainKeys = names.flatMap((name) => [name, `agent:main:${name}`, `agent:${normalId(context.agentId)}:${name}`])
  if (config?.session?.scope === 'global') mainKeys.push('global')
  return !mainKeys.includes(context.sessionKey?.trim() ?? '')
}

function isWorkspaceOnly({ fsPolicy }: ToolContext, { config, agent }: Settings): boolean {
  // `/tools/invoke` passes no policy, so it is worked out here as the host does elsewhere.
  return Boolean(
    fsPolicy ? fsPolicy.workspaceOnly : (agent?.tools?.fs?.workspaceOnly ?? config?.tools?.fs?.workspaceOnly),
  )
}

/** Whether `directory`, which the host gave a sandboxed agent as its workspace, is one that the sandbox withholds. */
function isWithheld(directory: string, context: ToolContext, { config, agent, sandbox }: Settings): boolean {
  if (!config || sandbox.workspaceAccess === 'ro' || sandbox.workspaceAccess === 'rw') return false
  const real = (path: string): string => {
    const expanded = resolve(path.trim().replace(/^~(?=$|[/\\])/, () => homedir()))
    return realDirectory(expanded) ?? expanded
  }
  const holds = (outer: string, inner: string): boolean => wayDown(real(outer), real(inner)) !== undefined
  const state = process.env.OPENCLAW_STATE_DIR || '~/.openclaw'
  const implicit = ['workspace', `workspace-${normalId(context.agentId)}`].map((name) => join(state, name))
  const hosts = [agent?.workspace, config.agents?.defaults?.workspace, ...implicit].flatMap((path) => path || [])
  if (hosts.some((host) => holds(directory, host))) return true
  const sandboxes = sandbox.workspaceRoot ?? join(state, 'sandboxes')
  const containing = hosts.filter((host) => holds(host, directory))
  if (holds(sandboxes, directory)) return containing.some((host) => holds(sandboxes, host))
  // The routes that pass no policy always name a directory of the host.
  return !context.fsPolicy || containing.length > 0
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
  // On Windows, either may have `\\?\` or `\\?\UNC\` already.
  const way = relative(toNamespacedPath(directory), toNamespacedPath(path))
  if (way.split(sep)[0] === '..' || isAbsolute(way)) return undefined
  return way && `${way.replaceAll(sep, '/')}/`
}

async function allRefuse(workspaces: Workspace[], path: string, code: SearchError['code']): Promise<boolean> {
  const errors = await Promise.all(workspaces.map((workspace) => searcherOf(workspace).pathError(path)))
  return errors.every((error) => error?.code === code)
}

/** Comparing paths only picks the workspace. Its handle is what confines the search, should a link be swapped in. */
export async function placeOf(
  given: string,
  context: ToolContext,
  options: WorkspaceOptions & { deny: readonly string[] },
): Promise<Place> {
  const settings = settingsOf(context)
  const sandboxed = isSandboxed(context, settings)
  const confined = sandboxed || isWorkspaceOnly(context, settings)
  const home = context.fsPolicy?.root ?? context.workspaceDir
  const withheld = sandboxed && home !== undefined && isWithheld(home, context, settings)
  // A workspace anchors `deny` even where it confines nothing.
  const allowed =
    home && (confined || options.deny.length > 0)
      ? [...(withheld ? [] : [home]), ...(context.fsPolicy?.readOnlyRoots ?? [])].filter(realDirectory)
      : []
  if (withheld && allowed.length === 0) {
    throw toolError('ToolAuthorizationError', 'The sandbox gives this agent no access to the workspace')
  }
  const workspaces = allowed.map(
    (directory) => new Workspace(directory, { ...options, deny: [...secretFiles, ...options.deny] }),
  )
  const root = realDirectory(given)
  const workspace = root === undefined ? undefined : workspaces.find((each) => wayDown(each.root, root) !== undefined)
  if (root && workspace) {
    const { length } = wayDown(workspace.root, root)!
    return { searcher: searcherOf(workspace), root, rebase: (path) => path.slice(length) || '.' }
  }
  // Outside the policy the answer is the same whether or not the directory exists.
  if (confined && (root || (await allRefuse(workspaces, given, 'OUTSIDE_ROOT')))) {
    const where = workspaces.map((each) => each.root).join(', ')
    throw toolError(
      'ToolAuthorizationError',
      where ? `root must lie inside ${where}` : 'Searches are confined to the workspace, and there is none',
    )
  }
  const from = (top: string): Workspace =>
    new Workspace(top, { ...options, deny: [...secretsFrom(top), ...denyFrom(top, given, allowed, options.deny)] })
  if (await allRefuse([from(parse(given).root)], given, 'DENIED')) {
    throw toolError('ToolAuthorizationError', 'root is denied')
  }
  if (!root) throw toolError('ToolInputError', `root is not a directory: ${given}`)
  return { searcher: searcherOf(from(root)), root, rebase: (path) => path }
}

const escaped = (path: string): string => path.replaceAll(sep, '/').replace(/[\\*?[{},(]/g, '\\$&')

/** A rule that names a directory, such as the one for `.aws/credentials`, must hold from inside that directory too. */
function secretsFrom(top: string): string[] {
  const path = `${top.replaceAll(sep, '/')}/`
  const endsWith = (names: string[]): boolean => {
    const regexes = names.map((name) =>
      name === '**' ? '(.*/)?' : `${name.replaceAll('.', '\\.').replaceAll('*', '[^/]*')}/`,
    )
    return new RegExp(`/${regexes.join('')}$`, 'i').test(path)
  }
  return secretFiles.flatMap((rule) => {
    const [, negation, body] = /^(!?)\*\*\/(.*)$/.exec(rule) ?? []
    const names = body?.split(/\/(?!$)/) ?? []
    const fromInside = names
      .slice(1)
      .flatMap((_, last) =>
        endsWith(names.slice(0, last + 1))
          ? `${negation}/${names.slice(names[last] === '**' ? last : last + 1).join('/')}`
          : [],
      )
    return [rule, ...fromInside]
  })
}

/** The rules as `top`, which lies in none of the `homes`, must spell them, so that searching from there gets round none. */
function denyFrom(top: string, given: string, homes: string[], rules: readonly string[]): string[] {
  const realHomes = homes.flatMap((home) => realDirectory(home) ?? [])
  const bases = [...new Set([...realHomes, ...homes.map((home) => resolve(home))])]
  const respellings = [...homes, given].flatMap((directory) => {
    const real = realDirectory(directory)
    if (!real || real === parse(real).root) return []
    const spellings = [resolve(directory), real].flatMap((path) => [path, escaped(path)])
    return spellings.map((spelling) => [spelling.toLowerCase(), escaped(real)] as const)
  })
  const respelt = (line: string): string[] =>
    respellings
      .filter(([spelling]) => line.toLowerCase().includes(spelling))
      .map(([spelling, real]) => line.toLowerCase().split(spelling).join(real))
  /** The rule with real, absolute paths, which mean the same from any root. An exception gains no new reading. */
  const absolute = (rule: string): string[] => {
    const lines = [rule, ...rule.split('\n')].filter((line) => line.trim() && !line.startsWith('!'))
    const spelt = lines.flatMap((line) => {
      const fromHomes = bases.flatMap((home) => [line, line.trim()].map((text) => `${escaped(home)}/${text}`))
      // `..` may lead back in through a link, so such a path is respelt as well.
      const climbed = line.includes('..') ? bases.map((home) => resolve(home, line.trim())) : []
      return [...fromHomes, ...[line, ...climbed].flatMap(respelt)]
    })
    // The lines of a rule that holds an exception must not bring it in again.
    return [...new Set(spelt)].filter((text) => !text.includes('\n!'))
  }
  // A rule such as `.` names the workspace, and not every root.
  const asWritten = (rule: string): string[] => (homes.length > 0 && /^[\s./]+$/.test(rule) ? [] : [rule])
  const anchored = realHomes.flatMap((home) => {
    const way = wayDown(top, home)
    if (!way) return []
    return rules
      .flatMap((rule) => [
        rule.replace(/^(!?)(?=.*\/.|\/)\/?/, (_, negation) => `${negation}/${escaped(way)}`),
        ...absolute(rule),
      ])
      .flatMap(asWritten)
  })
  return [...rules.flatMap((rule) => [...asWritten(rule), ...absolute(rule)]), ...anchored]
}
