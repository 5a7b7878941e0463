import { execFileSync } from 'node:child_process'
import { machine } from 'node:os'
import { project, scratch } from './trees.mjs'

/** Builds `support/NAME.c` for `LD_PRELOAD`. Without a C compiler for this processor, it skips the test. */
export function preloadable(name, context) {
  if (!execFileSync('cc', ['-dumpmachine'], { encoding: 'utf8' }).startsWith(machine())) {
    return void context.skip('needs a C compiler for this processor')
  }
  const library = `${scratch}/${name}.so`
  // Linked to no C library, it takes Node's, which may be older than the compiler's.
  execFileSync('cc', ['-shared', '-fPIC', '-nostdlib', '-o', library, `${project}/__test__/support/${name}.c`])
  return library
}
