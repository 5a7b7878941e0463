// Builds, inspects and packs the release into `release/`. The arguments are platforms, and the default is all.
//
//   npm run dist -- darwin-arm64 win32-x64-msvc

import { mkdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from './cross/build.mjs'
import { inspect } from './cross/inspect.mjs'
import { mainPackage, platformPackage, standalonePackage } from './cross/packages.mjs'
import { chooseTargets, packageName } from './cross/targets.mjs'
import { pack, project } from './support.mjs'

const chosen = chooseTargets(process.argv.slice(2))
const release = join(project, 'release')
const standalone = join(release, 'standalone')

rmSync(release, { recursive: true, force: true })
mkdirSync(standalone, { recursive: true })
pack(release, mainPackage(join(release, 'globgrep')))

for (const target of chosen) {
  const library = build(target)
  console.log(`${target.name}: ${inspect(target, library)}`)
  pack(release, platformPackage(join(release, packageName(target)), target, library))

  const whole = standalonePackage(join(standalone, target.name), target, library)
  renameSync(pack(standalone, whole), join(standalone, `globgrep-standalone-${target.name}.tgz`))
  rmSync(whole, { recursive: true })
}
