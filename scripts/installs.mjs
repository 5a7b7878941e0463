// Installs the package in every supported way, outside the checkout, and searches with each copy.
// Needs git, Rust, and what `cross/tools.mjs` needs.

import assert from 'node:assert/strict'
import { execFile, spawnSync } from 'node:child_process'
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import test from 'node:test'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { build } from './cross/build.mjs'
import { modulesFor } from './cross/checkout.mjs'
import { mainPackage, platformPackage } from './cross/packages.mjs'
import { binaryName, chooseTargets, targets } from './cross/targets.mjs'
import { windowsNode } from './cross/wine.mjs'
import { serveRegistry } from './installs-registry.mjs'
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

/** A new project with the user's program in it. */
function emptyProject(name) {
  const cwd = `${scratch}/${name}`
  mkdirSync(cwd)
  writeFileSync(`${cwd}/package.json`, '{ "private": true }')
  copyFileSync(`${project}/scripts/installs-program.mjs`, `${cwd}/program.mjs`)
  return cwd
}

/** The same, after `command` has installed its dependency. */
function userProject(name, [program, ...args], env = cleanEnv) {
  const cwd = emptyProject(name)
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

const tools = userProject('tools', ['npm', 'install', '--silent', '--ignore-scripts', bunPackage(), 'postject'])
const bunBin = `${tools}/node_modules/${bunPackage()}/bin`

// npm installs it, because Bun does not read all of npm's settings.
test('the tarball, with scripts off, on Bun', () =>
  assertAnswers(`${bunBin}/bun`, `${userProject('on-bun', fromTarball)}/program.mjs`))

function bunPackage() {
  return `@oven/bun-${process.platform}-${process.arch === 'arm64' ? 'aarch64' : process.arch}`
}

const manual = readFileSync(`${project}/docs/installing.md`, 'utf8')
const blockWith = (text) => manual.split(/^```\w*\n/m).find((block, index) => index % 2 === 1 && block.includes(text))

/** Runs commands in a project of ES modules, and returns what they `made`, moved away from it. */
function bundled(name, commands, made, config = blockWith('"assets"')) {
  const cwd = userProject(name, fromTarball)
  writeFileSync(`${cwd}/package.json`, '{ "type": "module" }')
  writeFileSync(`${cwd}/sea.json`, config)
  copyFileSync(`${cwd}/program.mjs`, `${cwd}/app.mjs`)
  const PATH = [`${project}/node_modules/.bin`, `${tools}/node_modules/.bin`, bunBin, cleanEnv.PATH].join(':')
  run('sh', ['-ec', commands], { cwd, env: { ...cleanEnv, PATH } })
  renameSync(`${cwd}/${made}`, `${cwd}-made`)
  rmSync(cwd, { recursive: true })
  return `${cwd}-made`
}

const failureOf = (program, args = []) => spawnSync(program, [...args, tree], { encoding: 'utf8' }).stderr

test("the manual's command for esbuild", () =>
  assertAnswers(process.execPath, `${bundled('esm', blockWith('--format=esm'), 'out')}/app.mjs`))

test('a CommonJS bundle', () => {
  const command = 'esbuild app.mjs --bundle --platform=node --loader:.node=copy --outfile=out/app.cjs'
  assertAnswers(process.execPath, `${bundled('cjs', command, 'out')}/app.cjs`)
})

test('a bundle without require says so, whether that throws or is not defined', () => {
  const command = blockWith('--format=esm').replace(/--banner.*/, '')
  const file = `${bundled('no-require', command, 'out')}/app.mjs`
  assert.match(failureOf(process.execPath, [file]), /Error: .*createRequire/)
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('return __require(', 'return require('))
  assert.match(failureOf(process.execPath, [file]), /Error: .*createRequire/)
})

for (const [name, text] of [
  ['Bun', 'bun build'],
  ['Node', 'postject'],
]) {
  test(`the manual's single executable for ${name}`, () => {
    const TMPDIR = mkdtempSync(`${scratch}/temporary-`)
    const output = run(bundled(`single-${name}`, blockWith(text), 'app'), [tree], { env: { TMPDIR }, timeout: 60_000 })
    assert.deepEqual(JSON.parse(output), answers)
    if (name === 'Node') assert.deepEqual(readdirSync(TMPDIR), [])
  })
}

test("Node's single executable without the asset says how to add it", () => {
  const config = JSON.stringify({ ...JSON.parse(blockWith('"assets"')), assets: {} })
  assert.match(
    failureOf(bundled('no-asset', blockWith('postject'), 'app', config)),
    /Error: .*"assets".*"globgrep.node"/,
  )
})

const [linux, windows] = chooseTargets(['linux-x64-gnu', 'win32-x64-msvc'])
const unfetched = `${scratch}/unfetched.node`
writeFileSync(unfetched, '')

function released(directory) {
  return {
    manifest: JSON.parse(readFileSync(`${directory}/package.json`, 'utf8')),
    tarball: pack(directory, directory),
  }
}

const main = released(mainPackage(`${scratch}/main`))
const forPlatform = (target, library) => released(platformPackage(mkdtempSync(`${scratch}/package-`), target, library))
const forLinux = forPlatform(linux, `${project}/${binaryName(linux)}`)

/** Installs from a registry that has every platform's package. Only `real` holds a binary, as no other may be fetched. */
async function fromRegistry(context, name, real, flags = []) {
  const others = targets.filter((target) => !real.manifest.name.endsWith(target.name))
  const elsewhere = others.map((target) => forPlatform(target, unfetched))
  const { url, fetched } = await serveRegistry(context, [main, real, ...elsewhere])
  const cwd = emptyProject(name)
  const isolated = [`--registry=${url}`, '--noproxy=127.0.0.1', `--cache=${cwd}/cache`, '--no-update-notifier']
  const install = ['install', '--ignore-scripts', '--no-audit', ...isolated, ...flags, 'globgrep']
  await promisify(execFile)('npm', install, { cwd, env: cleanEnv })
  assert.deepEqual(fetched.toSorted(), ['globgrep', real.manifest.name])
  return cwd
}

test("a registry gives only this platform's binary", async (context) => {
  assertAnswers(process.execPath, `${await fromRegistry(context, 'from-registry', forLinux)}/program.mjs`)
})

const offline = ['npm', 'install', '--silent', '--ignore-scripts', '--offline', `--cache=${scratch}/empty-cache`]

test('two tarballs, with no registry', () => {
  const cwd = userProject('two-tarballs', [...offline, main.tarball, forLinux.tarball])
  assertAnswers(process.execPath, `${cwd}/program.mjs`)
})

test('a Windows install runs program.ts under Wine', async (context) => {
  const cwd = await fromRegistry(context, 'on-windows', forPlatform(windows, build(windows)), ['--os=win32'])
  for (const file of ['program.ts', 'src/tools.ts', 'fixtures']) {
    cpSync(`${project}/${file}`, `${cwd}/${file}`, { recursive: true })
  }
  writeFileSync(`${cwd}/package.json`, '{ "type": "module" }')
  const args = ['program.ts', 'grep', 'fixtures/case.json']
  const tsx = `file:///Z:${modulesFor(windows)}/tsx/dist/loader.mjs`
  assert.deepEqual(windowsNode(['--import', tsx, ...args], { cwd, timeout: 120_000 }), {
    status: 0,
    output: run(process.execPath, ['--import', 'tsx', ...args], { cwd: project }),
  })
})

function loadError(cwd) {
  const { status, stderr } = spawnSync(process.execPath, ['program.mjs', tree], { cwd, encoding: 'utf8' })
  assert.equal(status, 1)
  return stderr
}

test('a missing binary names the platform and the remedy', () => {
  const cwd = userProject('no-binary', [...offline, main.tarball])
  assert.match(
    loadError(cwd),
    /for linux-x64\. None is installed\.\nInstall the package globgrep-linux-x64-gnu.*npm pack/,
  )
})

test('a binary that does not load gives the cause', () => {
  const cwd = userProject('bad-binary', [...offline, main.tarball, forLinux.tarball])
  writeFileSync(`${cwd}/node_modules/${forLinux.manifest.name}/${binaryName(linux)}`, 'cut off')
  assert.match(loadError(cwd), /for linux-x64\. One is installed, but does not load: .*file too short\nInstall /)
})

test('a git URL, which builds the last commit', () => {
  const cwd = userProject('from-git', ['npm', 'install', '--silent', `git+${pathToFileURL(project)}`])
  assertAnswers(process.execPath, `${cwd}/program.mjs`)
})
