// Makes a `Run` look like a child process. The next page is asked for only when standard output has room for it.

import { EventEmitter } from 'node:events'
import { constants } from 'node:os'
import { Readable, Writable } from 'node:stream'
import { onAbort } from '../core/abort.js'
import { Run, signalOf, spawnRules } from './run.js'
import type { RipgrepProcess, SpawnRipgrepOptions } from './types.js'

/** As much as a pipe gives at once. A reader that kills the search at a limit then sees little more. */
const CHUNK_BYTES = 64 << 10

export class SearchProcess extends EventEmitter implements RipgrepProcess {
  readonly pid = undefined
  killed = false
  exitCode: number | null = null
  signalCode: NodeJS.Signals | null = null
  readonly stdout = new Readable({ highWaterMark: 2 * CHUNK_BYTES, read: () => this.#wake?.() })
  readonly stderr = new Readable({ read() {} })
  readonly stdin = new Writable({
    write: (_chunk, _encoding, done) => done(new Error('spawnRipgrep takes standard input as the option "input"')),
  })
  readonly #run: Run
  #wake: (() => void) | undefined
  #stoppedBy: NodeJS.Signals | undefined
  #hasEnded = false

  constructor(args: readonly string[], options: SpawnRipgrepOptions | undefined) {
    super()
    this.#run = new Run(args, options, { isStreamed: true }, spawnRules)
    this.#run.endWith(this)
    const { stdio, timeout = 0, killSignal } = options ?? {}
    redirect(this.stdout, typeof stdio === 'string' ? stdio : stdio?.[1], 'stdout')
    redirect(this.stderr, typeof stdio === 'string' ? stdio : stdio?.[2], 'stderr')
    this.stdout.on('close', () => this.#stop('SIGPIPE'))

    const signal = signalOf(options)
    const abort = (): void => {
      if (this.kill(killSignal)) this.emit('error', abortError(signal?.reason))
    }
    if (signal?.aborted) process.nextTick(abort)
    const unsubscribe = signal && onAbort(signal, abort)
    const timer = timeout > 0 ? setTimeout(() => this.kill(killSignal), timeout) : undefined
    process.nextTick(() => this.emit('spawn'))
    void this.#pump().then((code) => {
      clearTimeout(timer)
      unsubscribe?.()
      // Outside the promise, so that a listener which throws is an uncaught exception, as with a real process.
      process.nextTick(() => this.#exit(code))
    })
  }

  kill(signal: NodeJS.Signals | number = 'SIGTERM'): boolean {
    if (this.#hasEnded || signal === 0) return !this.#hasEnded
    this.killed = true
    const names = Object.keys(constants.signals) as NodeJS.Signals[]
    this.#stop(names.find((name) => name === signal || constants.signals[name] === signal) ?? 'SIGTERM')
    return true
  }

  #stop(signal: NodeJS.Signals): void {
    if (this.#hasEnded) return
    this.#stoppedBy ??= signal
    this.#run.stop()
    this.#wake?.()
  }

  /** Returns the exit code, or null if the search was stopped. */
  async #pump(): Promise<number | null> {
    while (!this.#stoppedBy) {
      const { stdout, stderr, code } = await this.#run.next()
      if (stderr && !this.#stoppedBy) this.stderr.push(stderr)
      for (const bytes of stdout) {
        for (let start = 0; start < bytes.length && !this.#stoppedBy; start += CHUNK_BYTES) {
          const wanted = new Promise<void>((resolve) => (this.#wake = resolve))
          if (!this.stdout.push(bytes.subarray(start, start + CHUNK_BYTES))) await wanted
        }
      }
      if (code !== undefined && !this.#stoppedBy) return code
    }
    return null
  }

  #exit(code: number | null): void {
    this.#hasEnded = true
    // ripgrep takes a reader that has gone for one that has seen enough.
    const hasLostReader = code === null && !this.killed
    this.exitCode = hasLostReader ? 0 : code
    this.signalCode = this.exitCode === null ? this.#stoppedBy! : null
    const open = new Set([this.stdout, this.stderr].filter((stream) => !stream.closed))
    const close = (): void => void (open.size === 0 && this.emit('close', this.exitCode, this.signalCode))
    for (const stream of open) {
      stream.once('close', () => {
        open.delete(stream)
        close()
      })
      stream.push(null)
    }
    this.stdin.destroy()
    this.emit('exit', this.exitCode, this.signalCode)
    close()
    // As Node does: output that nobody has asked for must not hold up "close".
    process.nextTick(() => {
      for (const stream of open) if (stream.listenerCount('readable') === 0) stream.resume()
    })
  }
}

function redirect(stream: Readable, target: unknown, name: 'stdout' | 'stderr'): void {
  if (target === 'ignore') stream.resume()
  if (target === 'inherit') stream.pipe(process[name], { end: false })
}

function abortError(cause: unknown): Error {
  return Object.assign(new Error('The operation was aborted', { cause }), { name: 'AbortError', code: 'ABORT_ERR' })
}
