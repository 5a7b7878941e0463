// The addon's face, as `src/binding/` defines it, and its errors.

import addon from './addon.cjs'
import { SearchError } from './error.js'
import { messageOf } from './format.js'

/** The methods that take a `Request`. */
export type Method = 'grep' | 'list' | 'rank' | 'search' | 'checkPattern'

/** Each method that returns a number starts a call. */
export interface NativeEngine extends Record<
  Method,
  (request: string, timeoutMs: number, isBlocked: boolean) => number
> {
  readonly root: string
  readonly roots: string[]
  cacheInfo(): string
  checkPaths(paths: string[], timeoutMs: number): number
  outline(path: string, timeoutMs: number): number
  warm(request: string): number
  save(): number
  ripgrep(request: string): number
}

export interface NativeDescriptor {
  /** No bytes mean the end. */
  read(): Promise<Buffer>
  write(bytes: Uint8Array): Promise<unknown>
  close(): void
}

interface Native {
  Engine: new (settings: string) => NativeEngine
  Descriptor: new (number: number) => NativeDescriptor
  tune(threads: string | undefined, cacheMib: string | undefined): void
  now(): number
  holdsSource(directory: string): boolean
  supplyInput(call: number, bytes: Uint8Array): Promise<boolean>
  endInput(call: number): void
  wait(call: number): Promise<void>
  waitSync(call: number): void
  heapNeeded(call: number): number
  take(
    call: number,
    room: number,
  ): { pieces: string[]; records: Buffer[]; outcome: string; summary?: string; isLast: boolean }
  end(call: number): void
}

export const native = addon as Native

export function translating<Value>(call: () => Value): Value {
  try {
    return call()
  } catch (error) {
    throw translate(error)
  }
}

/** The engine's own errors carry JSON. Any other comes from Node-API, such as a string too long for V8. */
export function translate(error: unknown): SearchError {
  const json = messageOf(error)
  if (!json.startsWith('{"code"')) return new SearchError('INTERNAL', `Internal error in globgrep: ${json}`)
  const { code, message, ...where } = JSON.parse(json)
  return new SearchError(code, message, where)
}
