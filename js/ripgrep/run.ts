// One command line of ripgrep's in the engine, as pages of output. Every failure becomes a message and the code 2.

import { resolve } from 'node:path'
import { isUint8Array } from 'node:util/types'
import type { Answer, Call } from '../core/call.js'
import { messageOf } from '../core/format.js'
import { searcherOf } from '../core/internal.js'
import { checkOptions, checkValue, type Rule, text, warmRules, workspaceRules } from '../core/options.js'
import { wellFormed } from '../core/request.js'
import { Workspace } from '../index.js'
import type { Source } from './stdio.js'
import type { RipgrepOptions } from './types.js'

export interface Page {
  stdout: Buffer[]
  stderr: string
  /** Present on the last page. */
  code?: 0 | 1 | 2
  /** The working directory is searched, where ripgrep would have searched a pipe on its standard input. */
  ignoresInput?: boolean
}

/** What ripgrep would find out about its standard streams. These are fields of `Request` in `src/rg/command/mod.rs`. */
export interface Streams {
  isStreamed?: boolean
  /** With no path, standard input is searched. */
  hasInput?: boolean
  isTerminal?: boolean
  prefersColor?: boolean
  /** The device and the inode of the file that takes the output, which is not searched. */
  ownOutput?: [string, string]
}

export interface Invocation {
  args: readonly string[]
  options: RipgrepOptions | undefined
  streams: Streams
}

const anything: Rule = { expected: 'anything', accepts: () => true }
export const rules: Record<string, Rule> = {
  cwd: text,
  root: text,
  deny: workspaceRules.deny!,
  cache: anything,
  persist: anything,
  input: { expected: 'a string or bytes', accepts: (value) => typeof value === 'string' || isUint8Array(value) },
  ...warmRules,
}

export class Run {
  #call: Call | undefined
  #failure: unknown

  /** What `invocation` throws is reported like any other failure. Without the option `input`, the caller supplies that. */
  constructor(invocation: () => Invocation) {
    try {
      const { args, options, streams } = invocation()
      checkValue('args', args, workspaceRules.deny!)
      const { cwd = '.', root, deny, cache, persist, input } = checkOptions(options, rules)
      if (deny?.length && root === undefined) throw new Error('deny needs a root')
      const request = {
        ...streams,
        args: args.map(wellFormed),
        cwd: wellFormed(resolve(cwd)),
        isConfined: root !== undefined,
        hasInput: input !== undefined || streams.hasInput,
      }
      this.#call = searcherOf(new Workspace(root ?? request.cwd, { deny, cache, persist })).ripgrep(request)
      if (input === undefined) return
      void this.supplyInput(typeof input === 'string' ? Buffer.from(input) : input)
      this.endInput()
    } catch (error) {
      this.#failure = error
    }
  }

  /** Resolves to true when the search wants more, and to false if it never will. */
  async supplyInput(bytes: Uint8Array): Promise<boolean> {
    return (await this.#call?.supplyInput(bytes)) ?? false
  }

  endInput(): void {
    this.#call?.endInput()
  }

  /** Makes `source` the standard input. It is read only as far as the search asks. */
  async readInput(source: Source): Promise<void> {
    try {
      let piece: Uint8Array | undefined = new Uint8Array()
      while (piece && (await this.supplyInput(piece))) piece = await source.read()
      this.endInput()
    } catch (error) {
      this.#call?.fail(new Error(`<stdin>: ${messageOf(error)}`))
    }
  }

  async next(): Promise<Page> {
    try {
      if (!this.#call) throw this.#failure
      const page = await this.#call.next(pageOf)
      if (page.code !== undefined) this.#call.end()
      return page
    } catch (error) {
      this.#call?.end()
      return { stdout: [], stderr: `rg: ${messageOf(error)}\n`, code: 2 }
    }
  }

  /** Ends the work if `reader` is dropped part way. */
  endWith(reader: object): void {
    this.#call?.endWith(reader)
  }

  /** Ends the work. A page that is awaited comes at once, and is the last. */
  stop(): void {
    this.#call?.fail(new Error('stopped'))
  }
}

function pageOf({ records, outcome }: Answer): Page {
  return { stdout: records, ...(outcome as unknown as Omit<Page, 'stdout'>) }
}

/** The signal of a call, if it is one. `Run` reports one that is not. */
export function signalOf(options: Pick<RipgrepOptions, 'signal'> | undefined): AbortSignal | undefined {
  return warmRules.signal!.accepts(options?.signal) ? options?.signal : undefined
}
