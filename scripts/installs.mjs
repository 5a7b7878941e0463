// Installs the package in every supported way, outside the checkout, and searches with each copy.
// Needs a POSIX system, git, Rust, and micromamba for the other versions of Node.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import test from 'node:test'
import { pathToFileURL } from 'node:url'
import { buildSync } from 'esbuild'
import { cleanEnv, nodeBin, pack, project, run, scratchDirectory } from './support.mjs'

const scratch = scratchDirectory()
const tarball = pack(scratch)
const tree = `${scratch}/tree`
mkdirSync(tree)
writeFileSync(`${tree}/notes.txt`, 'first\nneedle\n')

const answers = {
  tools: 'notes.txt:2:needle',
  workspace: 'notes.txt:2:needle',
  repeated: 'notes.txt:1',
  error: 'OUTSIDE_ROOT',
  aborted: 'AbortError',
  agent: 'notes.txt',
  compat: ['notes.txt'],
  plugin: 'search-files-tools',
}

/** A new project with the user's program in it. `command` installs its dependency. */
function userProject(name, [program, ...args], env = cleanEnv) {
  const cwd = `${scratch}/${name}`
  mkdirSync(cwd)
  writeFileSync(`${cwd}/package.json`, '{ "private": true }')
  copyFileSync(`${project}/scripts/installs-program.mjs`, `${cwd}/program.mjs`)
  run(program, args, { cwd, env })
  return cwd
}

const fromTarball = ['npm', 'install', '--silent', '--ignore-scripts', tarball]

function assertAnswers(runtime, file) {
  assert.deepEqual(JSON.parse(run(runtime, [file, tree], { cwd: scratch, timeout: 60_000 })), answers)
}

for (const major of [20, 22, 24]) {
  test(`the tarball, with scripts off, on Node ${major}`, () => {
    const bin = nodeBin(scratch, major)
    const env = { ...cleanEnv, PATH: `${bin}:${cleanEnv.PATH}` }
    const cwd = userProject(`on-node${major}`, fromTarball, env)
    assertAnswers(`${bin}/node`, `${cwd}/program.mjs`)
    const required = `process.versions.node.split('.')[0] + ' ' + new (require('globgrep').Tools)(process.argv[1]).glob('*').content`
    assert.equal(run('node', ['-p', required, tree], { cwd, env }), `${major} notes.txt\n`)
    assert.equal(
      run(`${cwd}/node_modules/.bin/globgrep`, ['grep', 'needle'], { cwd: tree, env }),
      'notes.txt:2:needle\n',
    )
  })
}

test('the tarball, with scripts off, on Bun', () => {
  const bun = `${userProject('bun', ['npm', 'install', '--silent', '--ignore-scripts', bunPackage()])}/node_modules/${bunPackage()}/bin/bun`
  // npm installs it, because Bun does not read all of npm's settings.
  assertAnswers(bun, `${userProject('on-bun', fromTarball)}/program.mjs`)
})

function bunPackage() {
  return `@oven/bun-${process.platform}-${process.arch === 'arm64' ? 'aarch64' : process.arch}`
}

for (const [format, extension] of [
  ['esm', 'mjs'],
  ['cjs', 'cjs'],
]) {
  test(`bundled by esbuild as ${format}`, () => {
    const cwd = userProject(`source-${format}`, fromTarball)
    const outfile = `${scratch}/bundle-${format}/program.${extension}`
    // An ES module has no `require`, and only that loads an addon.
    const js =
      format === 'esm'
        ? "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url)"
        : ''
    buildSync({
      entryPoints: [`${cwd}/program.mjs`],
      outfile,
      format,
      bundle: true,
      platform: 'node',
      loader: { '.node': 'copy' },
      banner: { js },
    })
    rmSync(cwd, { recursive: true })
    assertAnswers(process.execPath, outfile)
  })
}

test('a missing binary names the platform and the remedy', () => {
  const cwd = userProject('no-binary', fromTarball)
  const installed = `${cwd}/node_modules/globgrep`
  for (const name of readdirSync(installed).filter((each) => each.endsWith('.node'))) rmSync(`${installed}/${name}`)
  const { status, stderr } = spawnSync(process.execPath, ['program.mjs', tree], { cwd, encoding: 'utf8' })
  assert.equal(status, 1)
  assert.match(stderr, new RegExp(`no usable binary for ${process.platform}-${process.arch}.*npm pack`))
})

test('a git URL, which builds the last commit', () => {
  const cwd = userProject('from-git', ['npm', 'install', '--silent', `git+${pathToFileURL(project)}`])
  assertAnswers(process.execPath, `${cwd}/program.mjs`)
})
