// Standard input. The engine searches files, so `-` is copied to a private temporary one that goes when the process does.

import { createWriteStream, fstatSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'

/** Whether a shell gave us `… |` or `< file`. On Windows, a pipe cannot be told from what `spawn` gives every child. */
export function isPiped(): boolean {
  const stats = fstatSync(0)
  return (stats.isFIFO() && process.platform !== 'win32') || (stats.isFile() && stats.size > 0)
}

/** Makes an empty file for `copyInput`. */
export function temporaryFile(): string {
  let directory: string | undefined
  const remove = (): void => {
    if (directory) rmSync(directory, { recursive: true, force: true })
  }
  process.on('exit', remove)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) {
    process.once(signal, () => {
      remove()
      process.kill(process.pid, signal)
    })
  }
  directory = mkdtempSync(join(tmpdir(), 'globgrep-'))
  const file = join(directory, 'input')
  writeFileSync(file, '')
  return file
}

export async function copyInput(file: string): Promise<void> {
  // Node would read a directory as empty input.
  if (fstatSync(0).isDirectory()) throw new Error('standard input is a directory')
  await pipeline(process.stdin, createWriteStream(file))
}
