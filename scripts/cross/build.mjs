// Builds the addon for one target, with the release profile. Cargo's own variables, such as
// CARGO_PROFILE_RELEASE_OPT_LEVEL and CARGO_TARGET_DIR, apply.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { cleanEnv, project, run } from '../support.mjs'
import { OLDEST_GLIBC, OLDEST_MACOS } from './targets.mjs'
import { cached, rust, zig } from './tools.mjs'

const targetDirectory = resolve(project, process.env.CARGO_TARGET_DIR ?? 'target', 'cross')
const libraryNames = { linux: 'libglobgrep.so', darwin: 'libglobgrep.dylib', win32: 'globgrep.dll' }
const BUILD_STD = '-Zbuild-std=std,panic_unwind'
// Linux's binaries are the largest. This leaves out 200 KB that print backtraces, which have no names once they are stripped.
const SMALL_STD = [BUILD_STD, '-Zbuild-std-features=panic-unwind']

/** napi insists on linking a `libnode.dll` here, but takes its symbols from the running program. An empty one serves. */
function emptyLibnode() {
  return cached('libnode', 'empty', (directory) => {
    mkdirSync(directory)
    writeFileSync(join(directory, 'libnode.dll'), '')
    writeFileSync(join(directory, 'libnode.a'), '!<arch>\n')
  })
}

/** zig's list of what libSystem exports, under each name that Rust links. Nothing calls iconv. */
function macosSdk() {
  const listed = readFileSync(join(zig().home, 'lib/libc/darwin/libSystem.tbd'), 'utf8')
  // Rust's linker refuses a list with this architecture, which it does not know.
  const libSystem = listed.replaceAll(/,\s+arm64e\.x1-\w+/g, '')
  return cached('MacOSX.sdk', libSystem, (directory) => {
    mkdirSync(join(directory, 'usr/lib'), { recursive: true })
    for (const name of ['System', 'c', 'm', 'iconv']) {
      writeFileSync(join(directory, `usr/lib/lib${name}.tbd`), libSystem)
    }
  })
}

function settings({ triple, os, libc }) {
  if (os === 'win32') return { args: ['--target', triple, BUILD_STD], env: { LIBNODE_PATH: emptyLibnode() } }
  // An addon cannot link the C library statically, which is Rust's default on musl.
  if (libc === 'musl') return { args: ['--target', triple, ...SMALL_STD], flags: ['-Ctarget-feature=-crt-static'] }
  if (libc === 'glibc') return { args: ['--target', `${triple}.${OLDEST_GLIBC}`, ...SMALL_STD] }
  // zig's own linker would export every symbol.
  return {
    args: ['--target', triple],
    flags: [
      '-Clinker=rust-lld',
      '-Clinker-flavor=ld64.lld',
      `-Lnative=${macosSdk()}/usr/lib`,
      // -S and -x leave out the symbols, which Rust's own strip step must not do.
      '-Clink-args=-S -x -adhoc_codesign -install_name @rpath/globgrep.node',
    ],
    env: { MACOSX_DEPLOYMENT_TARGET: OLDEST_MACOS },
  }
}

/** Returns the path of the library. */
export function build(target) {
  const { args, flags = [], env } = settings(target)
  console.error(`Building ${target.name}`)
  run('cargo-zigbuild', ['zigbuild', '--release', '--locked', '--target-dir', targetDirectory, ...args], {
    cwd: project,
    env: {
      ...cleanEnv,
      ...env,
      PATH: [join(rust(), 'bin'), zig().bin, zig().home, cleanEnv.PATH].join(':'),
      // Allows -Zbuild-std. Set for every target, so that they share one build of the macros.
      RUSTC_BOOTSTRAP: '1',
      CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f'),
    },
  })
  return join(targetDirectory, target.triple, 'release', libraryNames[target.os])
}
