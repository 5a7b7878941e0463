// Which directories the MCP server searches: those that it was given, the client's, or the one that it was started in.

import { existsSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { agentTools, type AgentTools, type AgentToolsOptions } from '../agent/index.js'
import { messageOf } from '../core/format.js'
import type { WorkspaceOptions } from '../index.js'

export type ToolOptions = AgentToolsOptions & WorkspaceOptions

export interface Served {
  tools: AgentTools
  instructions: string
  /** If present, it is the answer to every call. */
  refusal?: string
}

/** No shell reads a client's configuration, so a leading "~" arrives as it was written. */
export function withHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir())
}

export function servedAt(roots: string[], options: ToolOptions): Served {
  const tools = agentTools(roots, options)
  const real = roots.map((root) => JSON.stringify(realpathSync.native(root)))
  const instructions =
    real.length === 1
      ? `These tools search the directory ${real}, which is their root. Paths are relative to it, and nothing outside it can be searched.`
      : `These tools search the directories ${real.join(', ')}, and nothing else. Paths are relative to the nearest directory that holds them all.`
  return { tools, instructions }
}

/** Clients start servers at home or at the top of a drive, whatever project is open. */
export function servedHere(options: ToolOptions): Served {
  const [served, here] = [servedAt(['.'], options), realpathSync.native('.')]
  const refusal =
    `globgrep was started in ${JSON.stringify(here)} with no ROOT, and searches so wide a directory only if it is named. ` +
    `Add the project's directory to the server's arguments in the client's configuration: globgrep mcp /path/to/project`
  return holdsHome(here) ? { ...served, instructions: refusal, refusal } : served
}

function holdsHome(directory: string): boolean {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir()
  const way = relative(directory, home)
  return dirname(directory) === directory || !(way.split(sep)[0] === '..' || isAbsolute(way))
}

/** A root that is no directory here is passed over. If that leaves none, calls fail, and do not search somewhere else. */
export function servedForClient(roots: { uri: string }[], otherwise: Served, options: ToolOptions): Served {
  if (roots.length === 0) return otherwise
  try {
    const directories = roots.flatMap(({ uri }) => directoryOf(uri) ?? [])
    if (directories.length === 0) throw new Error(`none is a directory: ${roots.map(({ uri }) => uri).join(', ')}`)
    return servedAt(directories, options)
  } catch (error) {
    return { ...otherwise, refusal: `The client's roots cannot be searched: ${messageOf(error)}` }
  }
}

function directoryOf(uri: string): string | undefined {
  try {
    return statSync(fileURLToPath(uri)).isDirectory() ? fileURLToPath(uri) : undefined
  } catch {
    return undefined
  }
}
