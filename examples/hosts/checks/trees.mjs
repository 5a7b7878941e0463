// The trees that every host searches.

import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { project, scratchDirectory } from '../../../scripts/support.mjs'

export const scratch = scratchDirectory()
export const repository = process.env.REPOSITORY ?? project

const files = {
  '.gitignore': 'dist/\n*.log\nnode_modules/\n',
  '.hidden.yml': 'needle: hidden\n',
  '.config/tool.json': '"needle"\n',
  'README.md': '# Needle\n\nA needle, and a.b(c) as text.\n',
  'app/[id]/page.ts': 'needle()\n',
  'bulk/many.txt': 'common\n'.repeat(1500),
  'bulk/more.txt': 'common\n'.repeat(1500),
  'debug.log': 'needle ignored\n',
  'dist/out.js': 'needle built\n',
  'node_modules/dep/index.js': 'needle dependency\n',
  'node_modules/dep/dist/main.js': 'needle dependency, built\n',
  'odd/-dash.txt': '--needle\n',
  'odd/crlf.txt': 'one\r\nneedle crlf\r\nthree\r\n',
  'odd/empty.txt': '',
  'odd/image.png': `needle${'\0'.repeat(16)}\n`,
  'odd/long.txt': `${'x'.repeat(700)} needle\n`,
  'odd/no newline.txt': 'first\nneedle last',
  'odd/ünï 日本.txt': '😀 é needle\n',
  'src/.gitignore': 'generated.ts\n',
  'src/generated.ts': 'needle generated\n',
  'src/Store.ts': 'export function save(item) {\n  check(item)\n  return needle(item)\n}\n\nsave(1) // NEEDLE\n',
  'src/deep/src/util.ts': 'const a = 1\nneedle(a)\nneedle(a, a)\nconst axb = 2\n',
  'zebra/late.ts': 'common\n',
}

const real = join(scratch, 'tree')
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(real, path)), { recursive: true })
  writeFileSync(join(real, path), text)
}
execFileSync('git', ['init', '--quiet', real])
symlinkSync('src', join(real, 'linked'))
writeFileSync(join(scratch, 'outside.txt'), 'needle outside\n')

/** Reached through a link, as a temporary directory is on macOS. */
export const awkward = join(scratch, 'root')
symlinkSync(real, awkward)
