// Type-checks the programs in examples/hosts and runs each in its real host, against that host's own search.
// The argument is a repository to search besides the generated tree; the default is this one. Needs micromamba.

import { rgPath } from '@vscode/ripgrep'
import { delimiter, dirname, join, resolve } from 'node:path'
import { cleanEnv, nodeBin, project, run, scratchDirectory } from './support.mjs'

const scratch = scratchDirectory()

// pi would download fd and ripgrep if they were not on PATH.
run('micromamba', [
  'create',
  '--yes',
  '--quiet',
  '--prefix',
  join(scratch, 'fd'),
  '--channel',
  'conda-forge',
  'fd-find',
])
const programs = [nodeBin(scratch, 22), join(scratch, 'fd/bin'), dirname(rgPath), join(project, 'node_modules/.bin')]

const options = {
  cwd: join(project, 'examples/hosts'),
  env: {
    ...cleanEnv,
    PATH: [...programs, process.env.PATH].join(delimiter),
    REPOSITORY: resolve(process.argv[2] ?? project),
  },
  stdio: ['ignore', 'inherit', 'inherit'],
}
run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], options)
run('npm', ['test'], options)
