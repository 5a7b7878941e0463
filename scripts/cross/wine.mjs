// Runs the Windows build of Node under Wine.

import { spawnSync } from 'node:child_process'
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cleanEnv, run, scratchDirectory } from '../support.mjs'
import { apt, cached, conda, zig } from './tools.mjs'

const WINE = '/usr/bin/wine'
/** It reserves the addresses that Windows programs need. Without it, a process now and then fails to start. */
const PRELOADER = '/usr/lib/wine/wine64-preloader'

/** Rust takes random numbers from bcryptprimitives.dll, which Windows 10 has and Wine 8 lacks. It needs no C library. */
const PROCESS_PRNG = `
int DllMainCRTStartup(void) { return 1; }
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }`

// Without Mono and Gecko, Wine does not offer to download them.
const wineEnv = (prefix) => ({
  ...cleanEnv,
  WINEPREFIX: prefix,
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
})

function windowsPrefix() {
  apt(['wine', 'wine64', 'wine64-preloader'], [WINE, PRELOADER])
  return cached('wine', PROCESS_PRNG, (prefix) => {
    const options = { env: wineEnv(prefix), stdio: 'ignore' }
    run(WINE, ['wineboot', '--init'], options)
    run(WINE, ['winecfg', '-v', 'win10'], options)
    writeFileSync(join(prefix, 'prng.c'), PROCESS_PRNG)
    const library = 'drive_c/windows/system32/bcryptprimitives.dll'
    const compile = [
      'cc',
      '-target',
      'x86_64-windows-gnu',
      '-O2',
      '-shared',
      '-nostdlib',
      'prng.c',
      '-ladvapi32',
      '-o',
      library,
    ]
    run(join(zig().home, 'zig'), compile, { cwd: prefix })
  })
}

/** Returns the exit status and what Node printed. That goes through a file, because Node cannot write to Wine's pipes. */
export function windowsNode(args, { cwd, timeout }) {
  const node = conda('node-windows', ['nodejs=22'], 'win-64')
  const env = { ...wineEnv(windowsPrefix()), WINEPATH: node }
  const log = join(scratchDirectory(), 'output')
  const file = openSync(log, 'a')
  const { status } = spawnSync(WINE, [join(node, 'node.exe'), ...args], {
    cwd,
    env,
    timeout,
    stdio: ['ignore', file, file],
  })
  closeSync(file)
  return { status, output: readFileSync(log, 'utf8') }
}
