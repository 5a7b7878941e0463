// The trees and the queries.

import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'

export const selective = [
  'tcp_v4_connect',
  'PM_RESUME',
  'out of range for',
  '\\w+_suspend_noirq\\(',
  'ERR_SYS|PME_TURN_OFF',
  'qqzv_absent',
]
export const common = 'EXPORT_SYMBOL_GPL'
export const others = [[common], ['pm_resume', { ignoreCase: true }], ['[A-Z]{12}[0-9]{4}']]

/** The Linux source also gives its `fs/`. `narrow` is a directory and a glob for the names under it. */
export function treesIn(directory) {
  const root = resolve(process.env.INIT_CWD ?? '', directory)
  if (existsSync(`${root}/src/go.mod`)) return [{ name: 'Go', root, isGo: true }]
  if (!existsSync(`${root}/Kbuild`))
    return [{ name: basename(root), root, wide: '**/*.d.ts', narrow: ['@types', '*.ts'] }]
  return [
    { name: 'Linux', root, wide: '**/*.dts', narrow: ['drivers/net', '*.h'], isLinux: true },
    { name: 'fs/', root: `${root}/fs`, wide: '**/*.h', narrow: ['xfs', '*.h'] },
  ]
}

/** Makes a temporary tree from `[name, text]` pairs, for as long as `use` runs. */
export async function withTree(files, use) {
  const root = mkdtempSync(join(tmpdir(), 'globgrep-bench-'))
  try {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(root, name)), { recursive: true })
      writeFileSync(join(root, name), text, { flag: 'a' })
    }
    return await use(root)
  } finally {
    rmSync(root, { recursive: true })
  }
}

export const tenFiles = Array.from({ length: 10 }, (_, index) => [
  `d${index % 3}/f${index}.ts`,
  `${'const other = 1\n'.repeat(60)}needle(${index})\n`,
])
