import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { SearchError, Workspace } from 'globgrep'
import { peakMemory } from './memory.mjs'

export const project = fileURLToPath(new URL('../..', import.meta.url))

/** Test options for what needs FIFOs, permissions or odd names, and for what needs /proc. */
export const posix = { skip: process.platform === 'win32' }
export const linux = { skip: process.platform !== 'linux' }

/** Nothing is cached on a tmpfs, so the trees then go to the temporary directory that is on disk. */
const TMPFS = 0x01021994
const temporary = !linux.skip && fs.statfsSync(os.tmpdir()).type === TMPFS ? '/var/tmp' : os.tmpdir()

/** Holds every tree, and is removed when the process ends. */
export const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(temporary, 'globgrep-test-')))
fs.chmodSync(scratch, 0o755)
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }))
let trees = 0

export const symlink = (target) => (file) => fs.symlinkSync(target, file)
export const pipe = (file) => execFileSync('mkfifo', [file])

/** Values are contents, or functions that make the entry. A name that ends in "/" is a directory. */
export function write(root, entries) {
  for (const [name, value] of Object.entries(entries)) {
    const target = path.join(root, name)
    const isDirectory = name.endsWith('/')
    fs.mkdirSync(isDirectory ? target : path.dirname(target), { recursive: true })
    if (typeof value === 'function') value(target)
    else if (!isDirectory) fs.writeFileSync(target, value)
  }
  return root
}

/** Each tree has a parent of its own, so a name may start with "../". */
export const tree = (entries = {}) => write(path.join(scratch, `t${trees++}`, 'root'), { './': '', ...entries })

/** One file per word of `names`, each holding the line "hit". */
export const hits = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'hit\n']))

export const open = (entries, options) => new Workspace(tree(entries), options)
export const filesWithHit = (workspace, options) => workspace.grepFilesSync('hit', options).files.join(' ')
export const globbed = (workspace, pattern, options) => workspace.globSync(pattern, options).paths.join(' ')

export function assertFails(call, expected) {
  assert.throws(call, SearchError)
  assert.throws(call, typeof expected === 'string' ? { code: expected } : expected)
}

/** Takes the flags of the shell's `ulimit`. */
export const limited = (flags) => ['sh', '-c', `ulimit ${flags} && exec "$@"`, 'sh']

/** Nothing younger than 2 s is cached. */
export const settle = () => sleep(2100)

/**
 * Runs `script`, an async function, in a new Node process and returns its result. It gets the package's exports,
 * `require`, `peakMemory` and `input`. `under` is a command that starts Node, such as `limited(…)`. Without `loads`, it
 * gets no exports.
 */
export function inNewProcess(script, input, { env, flags = [], under = [], loads = true } = {}) {
  const given = `require, peakMemory: ${peakMemory}, input: ${JSON.stringify(input)}`
  const call = `(${script})({ ...(${loads} && require('globgrep')), ${given} })`
  const [program, ...args] = [
    ...under,
    process.execPath,
    ...flags,
    '-e',
    `${call}.then((result) => console.log(JSON.stringify(result)))`,
  ]
  const options = {
    cwd: project,
    encoding: 'utf8',
    timeout: 120_000,
    maxBuffer: 1 << 28,
    env: { ...process.env, ...env },
  }
  return JSON.parse(execFileSync(program, args, options))
}
