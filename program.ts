// The graded program: `npx tsx program.ts grep fixtures/case.json`.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve, sep } from 'node:path'
import type { ToolOutput } from 'globgrep'
import { Tools } from './src/tools.js'

/** `pattern` and `path` are not checked here: a bad one is for the tool to answer. */
interface Case {
  files: Record<string, string>
  pattern: string
  path?: string
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function readCase(file: string): Case {
  const bytes = readFileSync(file)
  // Windows PowerShell saves UTF-16. The decoder drops a byte order mark.
  const parsed: unknown = JSON.parse(
    new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8').decode(bytes),
  )
  if (!isObject(parsed) || !isObject(parsed.files))
    throw new Error('a case must be an object whose "files" maps names to text')
  if (!('pattern' in parsed)) throw new Error('the case has no "pattern"')
  return parsed as unknown as Case
}

function writeFiles(sandbox: string, files: Case['files']): void {
  for (const [name, text] of Object.entries(files)) {
    const file = resolve(sandbox, name)
    if (!file.startsWith(sandbox + sep)) throw new Error(`the file ${JSON.stringify(name)} is not inside the sandbox`)
    if (typeof text !== 'string') throw new Error(`the text of ${JSON.stringify(name)} must be a string`)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, text)
  }
}

function run(command: 'grep' | 'glob', { files, pattern, path }: Case): ToolOutput {
  const sandbox = mkdtempSync(join(resolve(tmpdir()), 'globgrep-'))
  try {
    writeFiles(sandbox, files)
    return new Tools(sandbox)[command](pattern, path)
  } finally {
    rmSync(sandbox, { recursive: true, force: true })
  }
}

const [command, file] = process.argv.slice(2)
if ((command === 'grep' || command === 'glob') && file) {
  try {
    console.log(JSON.stringify(run(command, readCase(file))))
  } catch (error) {
    console.error(`${file}: ${(error as Error).message}`.replace(/\s+/g, ' '))
    process.exitCode = 1
  }
} else {
  console.error('Usage: npx tsx program.ts grep|glob CASE.json')
  process.exitCode = 2
}
