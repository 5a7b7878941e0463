// Runs actionlint, which uses ShellCheck on the scripts in the workflows.

import { conda } from './cross/tools.mjs'
import { cleanEnv, project, run } from './support.mjs'

const prefix = conda('actionlint', ['actionlint', 'shellcheck'])
run('actionlint', [], { cwd: project, stdio: 'inherit', env: { ...cleanEnv, PATH: `${prefix}/bin:${cleanEnv.PATH}` } })
