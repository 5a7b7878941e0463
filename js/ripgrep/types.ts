import type { EventEmitter } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import type { WorkspaceOptions } from '../index.js'

export interface RipgrepOptions extends Pick<WorkspaceOptions, 'cache' | 'persist' | 'deny'> {
  /** Default: the process's. */
  cwd?: string
  /** Refuse to leave this directory. Default: no confinement, as with ripgrep. `deny` needs it, and is relative to it. */
  root?: string
  /** All of standard input. */
  input?: string | Uint8Array
  signal?: AbortSignal
}

/** As with Node's `spawn`, an option that is null or unknown is ignored. `shell`, `uid` and `gid` are refused. */
export interface SpawnRipgrepOptions extends Omit<RipgrepOptions, 'cwd'> {
  /** Default: the process's. */
  cwd?: string | URL | null
  /** For each standard stream: "pipe", "ignore", "inherit", a descriptor or a stream. */
  stdio?: string | readonly unknown[]
  /** Kills the search after this many milliseconds. */
  timeout?: number
  /** The `signalCode` after `timeout` or `signal`. Default "SIGTERM". */
  killSignal?: NodeJS.Signals | number
  argv0?: string
  detached?: boolean
  env?: Record<string, string | undefined>
  shell?: false
  windowsHide?: boolean
  windowsVerbatimArguments?: boolean
}

export interface RipgrepResult {
  /** 0 after a match, 1 after none, and 2 after an error. */
  code: 0 | 1 | 2
  stdout: string
  stderr: string
}

type Ended = (code: number | null, signal: NodeJS.Signals | null) => void

/** The parts of a `ChildProcess` that a search has. */
export interface RipgrepProcess extends EventEmitter {
  /** It is read if the path "-" or `-f -` names it. With no path at all, a write ends the search with code 2. */
  readonly stdin: Writable
  readonly stdout: Readable
  readonly stderr: Readable
  readonly stdio: readonly [Writable, Readable, Readable]
  /** There is no process. */
  readonly pid: undefined
  readonly killed: boolean
  /** Null until the search ends, and after `kill`. */
  readonly exitCode: number | null
  readonly signalCode: NodeJS.Signals | null
  /** Ends the search, whatever the signal. Returns false if it has already ended. */
  kill(signal?: NodeJS.Signals | number): boolean
  /** They do nothing: the search keeps the process alive until it ends. */
  ref(): void
  unref(): void
  /** Kills the search. */
  [Symbol.dispose](): void
  on(event: 'exit' | 'close', listener: Ended): this
  on(event: 'error', listener: (error: Error) => void): this
  on(event: 'spawn', listener: () => void): this
  once(event: 'exit' | 'close', listener: Ended): this
  once(event: 'error', listener: (error: Error) => void): this
  once(event: 'spawn', listener: () => void): this
}
