import { Engine } from './engine.js'
import { SearchError } from './error.js'
import { formatGaps, messageOf } from './format.js'
import { checkOptions, checkValue, text, toolsRules } from './options.js'
import { joined } from './results.js'
import type { Sandbox, ToolOutput, ToolsOptions } from './types.js'

/** The course stage: synchronous, exact, errors as values. Can be subclassed. */
export class Tools {
  readonly #engine: Engine
  readonly #sandbox: Sandbox
  readonly #seesAll: boolean

  /** Throws a SearchError if the root is not a directory. */
  constructor(sandbox: Sandbox, options?: ToolsOptions) {
    const checked = checkOptions(options, toolsRules)
    this.#engine = new Engine(rootOf(sandbox), checked)
    this.#sandbox = sandbox
    this.#seesAll = !checked.skipIgnored
  }

  /** `file:line:text` for each line that `new RegExp(pattern)` matches. `path` defaults to ".". */
  grep(pattern: string, path: string = '.'): ToolOutput {
    return this.#search('matches', pattern, path)
  }

  /** One file per line. `pattern` is relative to `path`, which defaults to ".". */
  glob(pattern: string, path: string = '.'): ToolOutput {
    return this.#search('paths', pattern, path)
  }

  #search(goal: 'matches' | 'paths', pattern: string, path: string): ToolOutput {
    try {
      checkValue('pattern', pattern, text)
      checkValue('path', path, text)
      const { pieces, outcome, heap } = this.#engine.searchSync(goal === 'paths' ? 'list' : 'grep', {
        goal,
        patterns: pattern,
        path: resolveIn(this.#sandbox, path),
        verbatim: true,
        maxPassedOver: 0,
        syntax: goal === 'matches' ? 'javascript' : undefined,
        includeHidden: true,
        includeIgnored: this.#seesAll,
        includeGit: this.#seesAll,
        includeBinary: this.#seesAll,
      })
      const limit = heap.needed > heap.room ? 'what the heap can hold' : '64 MiB'
      const cause =
        `${outcome.truncated ? `The result is over ${limit}, and was cut there. ` : ''}${formatGaps(outcome)}`.trim()
      return cause ? { content: joined([cause, ...pieces]), isError: true } : { content: joined(pieces) }
    } catch (error) {
      return { content: messageOf(error), isError: true }
    }
  }
}

function rootOf(sandbox: Sandbox): string {
  if (typeof sandbox === 'string') return sandbox
  const { root, resolve } = Object(sandbox)
  if (typeof root === 'string') return root
  if (typeof resolve === 'function') return resolveIn(sandbox, '.')
  throw new SearchError('INVALID_ARGUMENT', 'sandbox must be a path, or an object with `root` or `resolve`', {
    argument: 'sandbox',
  })
}

function resolveIn(sandbox: Sandbox, path: string): string {
  if (typeof sandbox === 'string' || !('resolve' in sandbox) || typeof sandbox.resolve !== 'function') return path
  let cause = ''
  try {
    const resolved = sandbox.resolve(path)
    if (typeof resolved === 'string') return resolved
  } catch (error) {
    cause = `: ${messageOf(error)}`
  }
  throw new SearchError('OUTSIDE_ROOT', `The sandbox refused the path "${path}"${cause}`, { path, argument: 'path' })
}
