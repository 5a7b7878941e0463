// `globgrep/ripgrep`: ripgrep's flags, output and exit codes, without a process.

import { constants } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { onAbort } from '../core/abort.js'
import { heapRoom, SMALL_BYTES } from '../core/heap.js'
import { SearchProcess } from './process.js'
import { Run, signalOf } from './run.js'
import type { RipgrepOptions, RipgrepProcess, RipgrepResult, SpawnRipgrepOptions } from './types.js'

export type { RipgrepOptions, RipgrepProcess, RipgrepResult, SpawnRipgrepOptions }

/** What `rg ...args` would print and exit with. Rejects only when aborted. */
export async function ripgrep(args: readonly string[], options?: RipgrepOptions): Promise<RipgrepResult> {
  const signal = signalOf(options)
  if (signal?.aborted) throw signal.reason
  const run = new Run(() => ({ args, options, streams: {} }))
  run.endInput()
  const unsubscribe = signal && onAbort(signal, () => run.stop())
  // Each page is decoded while the engine makes the next.
  const decoder = new StringDecoder()
  const stdout: string[] = []
  let [stderr, bytes] = ['', 0]
  try {
    for (;;) {
      const page = await run.next()
      if (signal?.aborted) throw signal.reason
      bytes += page.stdout.reduce((sum, { length }) => sum + length, page.stderr.length)
      if (!fitsInString(bytes)) {
        run.stop()
        return {
          code: 2,
          stdout: '',
          stderr: 'rg: the output is too long for a string, or for the heap; use spawnRipgrep\n',
        }
      }
      stdout.push(...page.stdout.map((piece) => decoder.write(piece)))
      stderr += page.stderr
      if (page.code !== undefined) return { code: page.code, stdout: [...stdout, decoder.end()].join(''), stderr }
    }
  } finally {
    unsubscribe?.()
  }
}

/** One character beyond Latin-1 makes V8 spend two bytes on each. */
function fitsInString(bytes: number): boolean {
  return bytes <= constants.MAX_STRING_LENGTH && (2 * bytes <= SMALL_BYTES || 2 * bytes <= heapRoom())
}

/** In place of `spawn(rgPath, args, options)`. Its output streams have back pressure, and `kill()` ends the work. */
export function spawnRipgrep(args: readonly (string | number)[], options?: SpawnRipgrepOptions): RipgrepProcess {
  return new SearchProcess(args, options)
}
