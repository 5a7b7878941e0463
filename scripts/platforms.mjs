// Builds the addon for other platforms, and runs the Node tests on each: Windows under Wine, arm64 under qemu, musl,
// and the oldest glibc. The arguments are platforms and test files, and the default for each is all.
//
//   npm run test:platforms -- win32-x64-msvc __test__/workspace/grep.test.mjs

import { readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { build } from './cross/build.mjs'
import { checkoutFor } from './cross/checkout.mjs'
import { runtimes } from './cross/runtimes.mjs'
import { chooseTargets, targets } from './cross/targets.mjs'
import { project } from './support.mjs'

const HOUR = 3_600_000
const RUNNER = ['--test', '--test-reporter=spec', '--test-timeout=600000']
// It compares the manual with the types through TypeScript's synchronous API, which hangs under Wine.
const SAME_EVERYWHERE = 'package/api.test.mjs'
const isTest = (name) => name.endsWith('.test.mjs')
const args = process.argv.slice(2)
const named = args.filter(isTest).map((file) => relative('__test__', file))
const all = readdirSync(join(project, '__test__'), { recursive: true }).filter(
  (name) => isTest(name) && name !== SAME_EVERYWHERE,
)
const files = named.length > 0 ? named : all
const platforms = chooseTargets(
  args.filter((arg) => !isTest(arg)),
  targets.filter(({ name }) => name in runtimes),
)

const verdicts = []
for (const target of platforms) {
  const cwd = join(checkoutFor(target, build(target)), '__test__')
  const { status, output } = runtimes[target.name]([...RUNNER, ...files], { cwd, timeout: HOUR })
  console.log(output)
  verdicts.push(`${target.name}: ${status === 0 ? 'passed' : 'FAILED'}`)
  if (status !== 0) process.exitCode = 1
}
console.log(verdicts.join('\n'))
