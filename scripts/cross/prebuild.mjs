// Only compiles the given platforms. That needs nothing from npm, so it can run beside the first install.

import { build } from './build.mjs'
import { chooseTargets } from './targets.mjs'

for (const target of chooseTargets(process.argv.slice(2))) build(target)
