// One command line of ripgrep's in the engine, as pages of output. Every failure becomes a message and the code 2.

import { resolve } from 'node:path'
import { isUint8Array } from 'node:util/types'
import type { Answer, Call } from '../core/call.js'
import { messageOf } from '../core/format.js'
import { engineOf } from '../core/internal.js'
import { checkOptions, checkValue, type Rule, text, warmRules, workspaceRules } from '../core/options.js'
import { wellFormed } from '../core/request.js'
import { Workspace } from '../index.js'
import type { RipgrepOptions } from './types.js'

export interface Page {
  stdout: Buffer[]
  stderr: string
  /** Present on the last page. */
  code?: 0 | 1 | 2
}

/** The fields of `Request` in `src/query/ripgrep/mod.rs` that the options do not decide. */
export interface Manner {
  isStreamed?: boolean
  hasInput?: boolean
  ownsInput?: boolean
  isTerminal?: boolean
  prefersColor?: boolean
  ownOutput?: [string, string]
}

const anything: Rule = { expected: 'anything', accepts: () => true }
const spawnOnly = 'stdio timeout killSignal argv0 detached env windowsHide windowsVerbatimArguments'.split(' ')
const rules: Record<string, Rule> = {
  cwd: text,
  root: text,
  deny: workspaceRules.deny!,
  cache: anything,
  persist: anything,
  input: { expected: 'a string or bytes', accepts: (value) => typeof value === 'string' || isUint8Array(value) },
  ...warmRules,
}
export const spawnRules: Record<string, Rule> = {
  ...rules,
  ...Object.fromEntries(spawnOnly.map((name) => [name, anything])),
  shell: { expected: 'false, since no shell reads the arguments', accepts: (value) => value === false },
}

export class Run {
  #call: Call | undefined
  #failure: unknown

  constructor(args: readonly string[], options: RipgrepOptions | undefined, manner: Manner, known = rules) {
    try {
      checkValue('args', args, workspaceRules.deny!)
      const { cwd = '.', root, deny, cache, persist, input } = checkOptions(options, known)
      if (deny?.length && root === undefined) throw new Error('deny needs a root')
      const request = {
        args: args.map(wellFormed),
        cwd: wellFormed(resolve(cwd)),
        isConfined: root !== undefined,
        hasInput: input !== undefined,
        ...manner,
      }
      const engine = engineOf(new Workspace(root ?? request.cwd, { deny, cache, persist }))
      this.#call = engine.ripgrep(request, typeof input === 'string' ? Buffer.from(input) : input)
    } catch (error) {
      this.#failure = error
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

function pageOf({ records, outcome, isLast }: Answer): Page {
  const { stderr, code } = outcome.ripgrep!
  return { stdout: records, stderr, code: isLast ? code : undefined }
}

/** The signal of a call, if it is one. `Run` reports one that is not. */
export function signalOf(options: RipgrepOptions | undefined): AbortSignal | undefined {
  return warmRules.signal!.accepts(options?.signal) ? options?.signal : undefined
}
