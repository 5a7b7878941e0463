// A copy of this checkout as it would be on another platform, with that platform's binary and development tools.

import { copyFileSync, cpSync, mkdirSync, readFileSync, readdirSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { project, run, scratchDirectory } from '../support.mjs'
import { binaryName } from './targets.mjs'
import { cached } from './tools.mjs'

/** The tests start ripgrep, esbuild and tsc. Their packages hold a program for one system and processor. */
const LINUX_PROGRAMS = ['@vscode/ripgrep-linux', '@esbuild/linux', '@typescript/typescript-linux']

/** qemu does not follow a program into those that it starts, so these have to be this machine's. */
function useOwnPrograms(directory, cpu) {
  for (const name of LINUX_PROGRAMS) {
    const [from, to] = [`node_modules/${name}-${process.arch}`, `node_modules/${name}-${cpu}`]
    cpSync(join(project, from), join(directory, to), { recursive: true })
  }
}

export function modulesFor({ name, os, cpu }) {
  if (os === process.platform && cpu === process.arch) return join(project, 'node_modules')
  const prefix = cached(`modules-${name}`, readFileSync(join(project, 'package-lock.json')), (directory) => {
    mkdirSync(directory)
    for (const file of ['package.json', 'package-lock.json']) copyFileSync(join(project, file), join(directory, file))
    run('npm', ['ci', '--silent', '--include=dev', '--ignore-scripts', `--os=${os}`, `--cpu=${cpu}`], {
      cwd: directory,
    })
    if (os === 'linux') useOwnPrograms(directory, cpu)
  })
  return join(prefix, 'node_modules')
}

export function checkoutFor(target, library) {
  const copy = join(scratchDirectory(), 'globgrep')
  const isSource = (path) => !/^(\.git|node_modules|target|release|.*\.node)$/.test(basename(path))
  for (const name of readdirSync(project)) {
    cpSync(join(project, name), join(copy, name), { recursive: true, filter: isSource })
  }
  symlinkSync(modulesFor(target), join(copy, 'node_modules'))
  copyFileSync(library, join(copy, binaryName(target)))
  return copy
}
