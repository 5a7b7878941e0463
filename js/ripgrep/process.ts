// Makes a `Run` look like a child process. The next page is asked for only when standard output has room for it.

import { EventEmitter } from 'node:events'
import { constants } from 'node:os'
import { Readable, Writable } from 'node:stream'
import { onAbort } from '../core/abort.js'
import { messageOf } from '../core/format.js'
import { Run, signalOf } from './run.js'
import { argumentsOf, searchOptionsOf } from './spawn-options.js'
import { entriesOf, openSink, openSource, type Sink, type Source } from './stdio.js'
import type { RipgrepProcess, SpawnRipgrepOptions } from './types.js'

/** As much as a pipe gives at once. A reader that kills the search at a limit then sees little more. */
const CHUNK_BYTES = 64 << 10
const UNREAD_INPUT = 'rg: stdin was written to, but is read only if it is a pipe and the path "-" names it\n'

export class SearchProcess extends EventEmitter implements RipgrepProcess {
  readonly pid = undefined
  killed = false
  exitCode: number | null = null
  signalCode: NodeJS.Signals | null = null
  readonly stdout = new Readable({ highWaterMark: 2 * CHUNK_BYTES, read: () => this.#onRoom?.() })
  readonly stderr = new Readable({ read() {} })
  readonly stdin = new Writable({
    write: (bytes: Buffer, _encoding, done) => {
      this.#wasWrittenTo ||= bytes.length > 0
      if (this.#readsPipe) void this.#run.supplyInput(bytes).then(() => done())
      else done()
    },
    final: (done) => {
      if (this.#readsPipe) this.#run.endInput()
      done()
    },
  })
  readonly stdio = [this.stdin, this.stdout, this.stderr] as const
  readonly #run: Run
  /** Each is undefined for a pipe. */
  readonly #redirected: { stdin?: Source; stdout?: Sink; stderr?: Sink } = {}
  readonly #readsPipe: boolean
  #wasWrittenTo = false
  #onRoom: (() => void) | undefined
  #onStop: (() => void) | undefined
  #stoppedBy: NodeJS.Signals | undefined
  #hasEnded = false

  constructor(args: readonly (string | number)[], options: SpawnRipgrepOptions | undefined) {
    super()
    const { stdio, timeout, input } = options ?? {}
    const killSignal = options?.killSignal ?? undefined
    const redirected = this.#redirected
    this.#run = new Run(() => {
      const [stdin, stdout, stderr] = entriesOf(stdio)
      // Standard error is first, so that it takes the message if another is refused.
      redirected.stderr = openSink(stderr, 2)
      redirected.stdout = openSink(stdout, 1)
      redirected.stdin = openSource(input === undefined ? stdin : 'ignore')
      const streams = { isStreamed: true, hasInput: redirected.stdin?.isSearchable, ownOutput: redirected.stdout?.file }
      return { args: argumentsOf(args), options: searchOptionsOf(options), streams }
    })
    this.#run.endWith(this)
    this.#readsPipe = !redirected.stdin
    if (redirected.stdin) void this.#run.readInput(redirected.stdin)
    this.stdin.on('pipe', () => (this.#wasWrittenTo = true))
    this.stdout.on('close', () => redirected.stdout || this.#stop('SIGPIPE'))

    const signal = signalOf(options)
    const abort = (): void => {
      if (this.kill(killSignal)) this.emit('error', abortError(signal?.reason))
    }
    if (signal?.aborted) process.nextTick(abort)
    const unsubscribe = signal && onAbort(signal, abort)
    const timer = timeout && timeout > 0 ? setTimeout(() => this.kill(killSignal), timeout) : undefined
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

  /** The search cannot outlive the process as a child would. So it keeps the process alive, and no output is lost. */
  unref(): void {}

  ref(): void {}

  [Symbol.dispose](): void {
    if (!this.killed) this.kill()
  }

  #stop(signal: NodeJS.Signals): void {
    if (this.#hasEnded) return
    this.#stoppedBy ??= signal
    this.#run.stop()
    this.#onStop?.()
  }

  /** Returns the exit code, or null if the search was stopped. */
  async #pump(): Promise<number | null> {
    try {
      for (;;) {
        const { stdout, stderr, code, ignoresInput } = await this.#run.next()
        if (this.#wasWrittenTo && (ignoresInput || !this.#readsPipe)) return await this.#fail(UNREAD_INPUT)
        await this.#warn(stderr)
        for (const bytes of stdout) await this.#print(bytes)
        if (this.#stoppedBy) return null
        if (code !== undefined) return code
      }
    } catch (error) {
      const hasLostReader = messageOf(error).includes('EPIPE')
      return hasLostReader ? null : this.#fail(`rg: the output cannot be written: ${messageOf(error)}\n`)
    } finally {
      this.#run.stop()
    }
  }

  async #fail(message: string): Promise<2 | null> {
    await this.#warn(message)
    return this.#stoppedBy ? null : 2
  }

  /** A message that cannot be written costs no output. */
  async #warn(text: string): Promise<void> {
    const sink = this.#redirected.stderr
    if (!text || this.#stoppedBy) return
    if (sink) await this.#unlessStopped(sink.write(Buffer.from(text))).catch(() => {})
    else this.stderr.push(text)
  }

  async #print(bytes: Buffer): Promise<void> {
    const sink = this.#redirected.stdout
    if (sink) return this.#stoppedBy ? undefined : this.#unlessStopped(sink.write(bytes))
    for (let start = 0; start < bytes.length && !this.#stoppedBy; start += CHUNK_BYTES) {
      const room = new Promise<void>((resolve) => (this.#onRoom = resolve))
      if (!this.stdout.push(bytes.subarray(start, start + CHUNK_BYTES))) await this.#unlessStopped(room)
    }
  }

  #unlessStopped(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#onStop = resolve
      work.then(() => resolve(), reject)
      if (this.#stoppedBy) resolve()
    })
  }

  #exit(code: number | null): void {
    this.#hasEnded = true
    for (const end of Object.values(this.#redirected)) end?.close()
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

function abortError(cause: unknown): Error {
  return Object.assign(new Error('The operation was aborted', { cause }), { name: 'AbortError', code: 'ABORT_ERR' })
}
