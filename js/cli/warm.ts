// The warm command: indexes a tree and saves the result, so that the next process starts with it.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { searcherOf } from '../core/internal.js'
import { persistOf } from '../core/persist.js'
import { secretFiles, Workspace } from '../index.js'
import { parse } from './arguments.js'
import { styleFor } from './print.js'

const CLEAR_LINE = '\r\x1B[K'

export async function warm(args: string[]): Promise<number> {
  const parsed = parse(args, { persist: { type: 'string' } })
  if (!parsed) return 0
  const [root = '.', ...extra] = parsed.positionals
  if (extra.length > 0) throw new Error('warm takes one ROOT at most')
  const options = { deny: secretFiles, persist: parsed.values.persist ?? true }
  // The agent tools see the tree as git does, and the command line does not. The two share one cache.
  const [agents, commands] = [new Workspace(root, { ...options, git: true }), new Workspace(root, options)]
  const place = persistOf(options.persist)
  if (!place) throw unsaved('there is no home directory; give --persist DIRECTORY')
  if (commands.cacheInfo().mode === 'off') throw unsaved('the cache does not work on this file system')

  await withProgress(commands, async () => {
    await agents.warm()
    if (!isInRepository(commands.root)) await indexIgnored(commands)
    await commands.warm()
  })
  const { files, mode } = commands.cacheInfo()
  if (mode === 'off') throw unsaved('the cache does not work on this file system')
  if (files === 0) throw unsaved('there is no file to index, or all have changed in the last 2 s')
  const failure = await searcherOf(commands).save()
  if (failure) {
    const where = place.isChosen ? '' : ' lie outside ROOT,'
    throw unsaved(
      `"${place.directory}" must${where} be yours to write, and have room within GLOBGREP_SAVED_MB (${failure})`,
    )
  }
  console.log(`The cache of ${counted(files)} is in ${styleFor('never').paths([place.directory])}`)
  return 0
}

const unsaved = (reason: string): Error => new Error(`nothing was saved: ${reason}`)
const counted = (files: number): string => `${files.toLocaleString('en')} ${files === 1 ? 'file' : 'files'}`

function isInRepository(directory: string): boolean {
  const parent = dirname(directory)
  return existsSync(join(directory, '.git')) || (parent !== directory && isInRepository(parent))
}

/** Outside a repository, `globgrep rg` reads no `.gitignore`, as ripgrep does not. */
async function indexIgnored(workspace: Workspace): Promise<void> {
  await searcherOf(workspace).warm({ includeIgnored: true })
}

async function withProgress(workspace: Workspace, work: () => Promise<void>): Promise<void> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work()
  const show = (): boolean => process.stderr.write(`${CLEAR_LINE}Indexing: ${counted(workspace.cacheInfo().files)}`)
  const timer = setInterval(show, 200)
  show()
  try {
    await work()
  } finally {
    clearInterval(timer)
    process.stderr.write(CLEAR_LINE)
  }
}
