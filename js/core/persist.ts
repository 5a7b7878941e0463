// Where the saved cache goes.

import { isAbsolute, join, resolve } from 'node:path'
import type { WorkspaceOptions } from './types.js'

export interface Persist {
  directory: string
  /** The user named it, so it may lie in the searched tree. */
  isChosen: boolean
  maxBytes: number
}

const DEFAULT_MAX_MIB = 1024

export function persistOf(option: WorkspaceOptions['persist']): Persist | undefined {
  const { GLOBGREP_CACHE_DIR: variable, GLOBGREP_SAVED_MB: limit } = process.env
  const chosen = option === undefined || option === true ? variable : option
  const directory = chosen || (option === true && platformDirectory())
  const maxBytes = (/^\d{1,9}$/.test(limit ?? '') ? Number(limit) : DEFAULT_MAX_MIB) * 2 ** 20
  return directory ? { directory: resolve(directory).toWellFormed(), isChosen: Boolean(chosen), maxBytes } : undefined
}

function platformDirectory(): string | undefined {
  const { XDG_CACHE_HOME: xdg, HOME: home } = process.env
  if (process.platform !== 'darwin' && xdg && isAbsolute(xdg)) return join(xdg, 'globgrep')
  return home && join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'globgrep')
}
