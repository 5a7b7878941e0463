// The places that `stdio` can name in place of a pipe. A descriptor is copied at once, as for a child process, because the
// caller may close its own straight away.

import { fstatSync } from 'node:fs'
import { PassThrough, type Readable, type Writable } from 'node:stream'
import { native } from '../core/native.js'

export interface Source {
  /** It is a file or a pipe, which ripgrep searches when it is given no path. */
  isSearchable: boolean
  /** Undefined at the end. */
  read(): Promise<Uint8Array | undefined>
  close(): void
}

export interface Sink {
  /** The device and the inode, if it is a regular file. */
  file?: [string, string]
  write(bytes: Uint8Array): Promise<unknown>
  close(): void
}

/** The fields by which Node's own streams show their descriptor. */
interface WithDescriptor {
  fd?: unknown
  _handle?: { fd?: unknown }
}

const isDescriptor = (value: unknown): value is number => Number.isInteger(value) && (value as number) >= 0
const isPipe = (entry: unknown): boolean => [undefined, null, 'pipe', 'overlapped'].includes(entry as string)

/** The entries for the three standard streams. */
export function entriesOf(stdio: unknown): unknown[] {
  if (!Array.isArray(stdio)) return [stdio, stdio, stdio]
  if (stdio.includes('ipc')) throw new Error('stdio cannot be "ipc", since there is no process to talk to')
  return stdio
}

/** Undefined for a pipe. */
export function openSource(entry: unknown): Source | undefined {
  if (isPipe(entry)) return undefined
  if (entry === 'ignore') return { isSearchable: false, read: async () => undefined, close() {} }
  const number = entry === 'inherit' ? 0 : ((entry as WithDescriptor).fd ?? entry)
  if (isDescriptor(number)) return descriptorSource(number)
  if (typeof (entry as Readable).pipe === 'function') return streamSource(entry as Readable)
  throw refusal(0)
}

/** Undefined for a pipe. */
export function openSink(entry: unknown, index: 1 | 2): Sink | undefined {
  if (isPipe(entry)) return undefined
  if (entry === 'ignore') return { write: async () => {}, close() {} }
  const { fd, _handle: handle } = entry as WithDescriptor
  const number = entry === 'inherit' ? index : (fd ?? handle?.fd ?? entry)
  if (isDescriptor(number)) return descriptorSink(number)
  if (typeof (entry as Writable).end === 'function') return streamSink(entry as Writable)
  throw refusal(index)
}

export function descriptorSource(number: number): Source {
  const stats = fstatSync(number)
  const copy = new native.Descriptor(number)
  return {
    isSearchable: stats.isFile() || stats.isFIFO() || stats.isSocket(),
    read: () => copy.read().then((bytes) => (bytes.length > 0 ? bytes : undefined)),
    close: () => copy.close(),
  }
}

/** It is piped at once, since Node drops the output of a child that nobody reads. */
function streamSource(stream: Readable): Source {
  const buffer = stream.pipe(new PassThrough())
  const pieces = buffer[Symbol.asyncIterator]()
  const fail = (error: Error): void => void buffer.destroy(error)
  const failIfCut = (): void => void (buffer.writableEnded || fail(new Error('the stream closed before its end')))
  // A failure is reported by the next read.
  buffer.on('error', () => {})
  stream.on('error', fail).on('close', failIfCut)
  if (stream.destroyed && !stream.readableEnded) failIfCut()
  return {
    isSearchable: true,
    read: async () => (await pieces.next()).value,
    close() {
      stream.off('error', fail).off('close', failIfCut).unpipe(buffer)
      buffer.destroy()
    },
  }
}

function descriptorSink(number: number): Sink {
  const stats = fstatSync(number, { bigint: true })
  // A console on Windows takes no UTF-8. Node's own stream converts it.
  if (process.platform === 'win32' && stats.isCharacterDevice() && (number === 1 || number === 2)) {
    return streamSink(number === 1 ? process.stdout : process.stderr)
  }
  const copy = new native.Descriptor(number)
  return {
    file: stats.isFile() ? [String(stats.dev), String(stats.ino)] : undefined,
    write: (bytes) => copy.write(bytes),
    close: () => copy.close(),
  }
}

/** The stream stays open, as its descriptor would after a child had ended. */
function streamSink(stream: Writable): Sink {
  return {
    write: (bytes) => new Promise<void>((done, fail) => stream.write(bytes, (error) => (error ? fail(error) : done()))),
    close() {},
  }
}

function refusal(index: number): Error {
  return new Error(`stdio[${index}] must be "pipe", "ignore", "inherit", a descriptor or a stream`)
}
