import { execFileSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const project = fileURLToPath(new URL('..', import.meta.url))

/** Outside the checkout, and removed on exit. */
export function scratchDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'globgrep-')))
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** `npm run` passes its own project's settings down, and they must not reach another. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile))/.test(name)),
)

export function run(program, args, options) {
  return execFileSync(program, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    env: cleanEnv,
    maxBuffer: 1 << 28,
    ...options,
  })
}

/** Packs what is built in `cwd` into `directory`, and returns the tarball's path. */
export function pack(directory, cwd = project) {
  const name = run('npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', directory], { cwd })
  return join(directory, name.trim().split('\n').at(-1))
}

/** Installs a major version of Node from conda-forge, unless that is the one running, and returns its `bin`. */
export function nodeBin(directory, major) {
  if (process.versions.node.startsWith(`${major}.`)) return join(process.execPath, '..')
  run('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    join(directory, `node${major}`),
    '--channel',
    'conda-forge',
    `nodejs=${major}`,
  ])
  return join(directory, `node${major}`, 'bin')
}
