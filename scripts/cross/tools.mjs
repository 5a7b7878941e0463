// Installs each tool on first use, into a cache directory that all checkouts share.
// Needs Linux on x64, micromamba and pip, and apt for Wine and qemu.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { cleanEnv, run } from '../support.mjs'

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'globgrep')

/** The directory that `install` filled. It is filled again if `recipe` changes or the last attempt was cut short. */
export function cached(name, recipe, install) {
  const directory = join(cache, name)
  const stamp = join(directory, `.installed-${createHash('sha1').update(String(recipe)).digest('hex')}`)
  if (!existsSync(stamp)) {
    console.error(`Installing ${name} into ${cache}`)
    rmSync(directory, { recursive: true, force: true })
    mkdirSync(cache, { recursive: true })
    install(directory)
    writeFileSync(stamp, '')
  }
  return directory
}

export function conda(name, packages, platform = 'linux-64') {
  const create = ['create', '--yes', '--quiet', '--channel', 'conda-forge', '--platform', platform]
  return cached(name, packages, (prefix) => run('micromamba', [...create, '--prefix', prefix, ...packages]))
}

export function pip(name, args) {
  const install = ['-m', 'pip', 'install', '--quiet', '--no-compile', '--no-deps', '--only-binary=:all:']
  return cached(name, args, (directory) => run('python3', [...install, '--target', directory, ...args]))
}

/** Installs Debian's `packages` on the machine, unless all of `files` are there. */
export function apt(packages, files) {
  if (files.every((file) => existsSync(file))) return
  if (process.getuid() !== 0) throw new Error(`First run: sudo apt-get install ${packages.join(' ')}`)
  const env = { ...cleanEnv, DEBIAN_FRONTEND: 'noninteractive' }
  run('apt-get', ['update', '-qq'], { env })
  run('apt-get', ['install', '-qq', '--no-install-recommends', ...packages], { env })
}

/** A Rust with other platforms' standard libraries, and the source for those that conda-forge has not built. */
export function rust() {
  const built = ['aarch64-apple-darwin', 'x86_64-apple-darwin', 'aarch64-unknown-linux-gnu']
  return conda('rust', ['rust=1.94', 'rust-src=1.94', ...built.map((triple) => `rust-std-${triple}`)])
}

/** zig compiles and links C for every platform, and cargo-zigbuild hands it to Cargo. */
export function zig() {
  const directory = pip('zig', ['ziglang==0.17.1', 'cargo-zigbuild==0.24.1'])
  return { bin: join(directory, 'bin'), home: join(directory, 'ziglang') }
}
