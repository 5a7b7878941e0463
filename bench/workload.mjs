// The trees and the queries.

import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'

export const selective = [
  'tcp_v4_connect',
  'PM_RESUME',
  'out of range for',
  '\\w+_suspend_noirq\\(',
  'ERR_SYS|PME_TURN_OFF',
  'qqzv_absent',
]
/** A quick run takes a word, and a pattern with no fixed start. */
export const selectiveFor = (quick) => (quick ? [selective[0], selective[3]] : selective)
export const common = 'EXPORT_SYMBOL_GPL'
export const wideGlob = '**/*.dts'

const content = (pattern, more) => ({ tool: 'grep', input: { pattern, output_mode: 'content', ...more } })

/** One task on Linux, in the mix of real ones: definitions, uses, a glob and two guesses that find nothing. */
export const task = [
  content('ext4_fill_super'),
  content('^struct ext4_sb_info \\{', { '-A': 30 }),
  content('ext4_load_journal|ext4_get_dev_journal'),
  content('ext4_commit_interval_ms'),
  { tool: 'glob', input: { pattern: '**/*jbd2*.h' } },
  content('^int jbd2_journal_load\\(', { '-A': 20 }),
  content('journal.*commit_interval', { '-C': 2 }),
  content('JBD2_DEFAULT_MAX_COMMIT_AGE|JBD2_MIN_JOURNAL_BLOCKS|EXT4_DEF_MAX_BATCH_TIME'),
  content('jbd2_commit_backoff|CommitRetryLimit'),
  content('^static int kjournald2', { '-A': 50 }),
  content('j_max_batch_time'),
  content('journal has aborted|EROFS.*j_errno', { '-i': true }),
]

/** `npm run` changes the directory. */
export const fromCaller = (path) => resolve(process.env.INIT_CWD ?? '', path)

/** Files that are still being written out would take the disk and a core from what is timed. */
export function flushDisk() {
  if (process.platform !== 'win32') execFileSync('sync')
}

/** Makes a temporary tree from `[name, text]` pairs, for as long as `use` runs. */
export async function withTree(files, use) {
  const root = mkdtempSync(join(tmpdir(), 'globgrep-bench-'))
  try {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(root, name)), { recursive: true })
      writeFileSync(join(root, name), text, { flag: 'a' })
    }
    flushDisk()
    return await use(root)
  } finally {
    rmSync(root, { recursive: true })
  }
}

export const tenFiles = Array.from({ length: 10 }, (_, index) => [
  `d${index % 3}/f${index}.ts`,
  `${'const other = 1\n'.repeat(60)}needle(${index})\n`,
])
