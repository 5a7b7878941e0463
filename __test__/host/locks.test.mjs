// A process that closes a file loses its locks on that file. The host's SQLite must keep them, and a second process, with
// Python's SQLite, is the judge.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, test } from 'node:test'
import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import { Tools, Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { searchTools } from 'globgrep/compat'
import { ripgrep, spawnRipgrep } from 'globgrep/ripgrep'
import { hits, inNewProcess, linux, settle, tree } from '../support/trees.mjs'

const sqlite = await import('@photostructure/sqlite').catch((error) => {
  if (error.code !== 'ERR_DLOPEN_FAILED') throw error
})
const skip = process.platform === 'win32' || (!sqlite && 'the SQLite addon needs a newer C library')

/** Runs `sql` in a second process. Returns the first value that it gives, or the error. */
function elsewhere(file, sql) {
  const script = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
try: print((db.execute(sys.argv[2]).fetchone() or ['done'])[0])
except sqlite3.OperationalError as error: print(error)
db.close()`
  return execFileSync('python3', ['-c', script, file, sql], { encoding: 'utf8' }).trim()
}

function database(mode, others = hits('a')) {
  const root = tree(others)
  const file = `${root}/state.db`
  const db = new sqlite.DatabaseSync(file)
  db.exec(`PRAGMA journal_mode = ${mode}; PRAGMA synchronous = OFF; CREATE TABLE t (x); INSERT INTO t VALUES ('é')`)
  return { root, file, db }
}

const descriptorsOf = (file) =>
  fs.readdirSync('/proc/self/fd').filter((number) => {
    const link = `/proc/self/fd/${number}`
    return fs.existsSync(link) && fs.readlinkSync(link) === file
  }).length

const calls = {
  grep: (root) => new Workspace(root).grep('hit'),
  grepSync: (root) => new Workspace(root).grepSync('hit', { includeBinary: true }),
  Tools: (root) => new Tools(root).grep('hit', '.'),
  'a named file': (root) => new Workspace(root).grep('hit', { path: 'state.db' }),
  'an ignore file': (root) => new Workspace(root, { ignoreFiles: ['state.db', 'state.db-shm'] }).glob('*'),
  'near misses': (root) => agentTools(root).grep.execute({ pattern: 'absent_word' }),
  'a rich answer': (root) => agentTools(root, { answers: 'rich' }).grep.execute({ pattern: 'SQLite' }),
  compat: (root) => searchTools(root).grep({ pattern: 'hit' }),
  ripgrep: (root) => ripgrep(['-a', '--ignore-file=state.db', '-e', 'hit'], { cwd: root }),
  'standard input': async (root) => {
    // Closing this descriptor would itself drop the locks, so it stays open.
    const stdio = [fs.openSync(`${root}/state.db`), 'ignore', 'ignore']
    await new Promise((resolve) => spawnRipgrep(['hit'], { stdio }).on('close', resolve))
  },
  warm: (root) => settle().then(() => new Workspace(root).warm()),
  'background indexing': async (root) => {
    await settle()
    const workspace = new Workspace(root)
    while (workspace.cacheInfo().files < 2) await workspace.grep('hit').then(() => sleep(20))
  },
}

describe('the host keeps its locks', { skip, concurrency: true }, () => {
  for (const [name, call] of Object.entries(calls)) {
    test(`${name}: in rollback mode, no other writer gets in`, async () => {
      const { root, file, db } = database('DELETE')
      db.exec('BEGIN IMMEDIATE')
      await call(root)
      assert.equal(elsewhere(file, 'INSERT INTO t VALUES (2)'), 'database is locked')
      db.close()
    })

    test(`${name}: in WAL mode, a reader that leaves takes no row with it`, async () => {
      const { root, file, db } = database('WAL')
      await call(root)
      elsewhere(file, 'SELECT count(*) FROM t')
      db.exec('INSERT INTO t VALUES (2)')
      assert.equal(elsewhere(file, 'SELECT count(*) FROM t'), '2')
      db.close()
    })
  }
})

for (const isOpenBefore of [true, false]) {
  test(
    `a lock that is taken during a search holds, on a file opened ${isOpenBefore ? 'before' : 'then'}`,
    { skip },
    async () => {
      // The slow file keeps each search under way, and it comes before the database.
      const { root, file, db: first } = database('DELETE', { a: 'some text\n'.repeat(2e6) })
      if (!isOpenBefore) first.close()
      for (let round = 0; round < 6; round++) {
        const searching = new Workspace(root, { cache: 'off' }).grepCounts('\\w+ text')
        await (round % 2 ? sleep(round) : setImmediate())
        const db = isOpenBefore ? first : new sqlite.DatabaseSync(file)
        db.exec('BEGIN IMMEDIATE')
        await searching
        assert.equal(elsewhere(file, 'INSERT INTO t VALUES (2)'), 'database is locked')
        db.exec('COMMIT')
        if (!isOpenBefore) db.close()
      }
    },
  )
}

test('a kept descriptor is used again, sees new text, and goes when the host closes its own', linux, () => {
  const root = tree(hits('log'))
  const [workspace, file] = [new Workspace(root), `${root}/log`]
  const own = fs.openSync(file, 'a')
  for (let lines = 2; lines < 50; lines++) {
    fs.writeSync(own, 'hit\n')
    assert.equal(workspace.grepCountsSync('hit').text, `log:${lines}`)
  }
  assert.equal(descriptorsOf(file), 2)
  fs.closeSync(own)
  workspace.grepSync('hit')
  assert.equal(descriptorsOf(file), 0)
})

test('a file that takes the name of a kept one is the one that is searched', linux, () => {
  const root = tree({ log: 'old\n', next: 'new\n' })
  const own = fs.openSync(`${root}/log`, 'a')
  new Workspace(root).grepSync('old')
  fs.renameSync(`${root}/next`, `${root}/log`)
  assert.equal(new Workspace(root).grepSync('old|new').text, 'log:1:new')
  fs.closeSync(own)
})

test('a host with a thousand files open lends few descriptors for them', linux, () => {
  const root = tree(hits(Array.from({ length: 1000 }, (_, index) => `f${index}`).join(' ')))
  const [files, added] = inNewProcess(async ({ Workspace: Class, require, input }) => {
    const { openSync, readdirSync } = require('node:fs')
    for (const name of readdirSync(input)) openSync(`${input}/${name}`)
    const before = readdirSync('/proc/self/fd').length
    return [new Class(input).grepFilesSync('hit').files.length, readdirSync('/proc/self/fd').length - before]
  }, root)
  assert.ok(files === 1000 && added < 300, `${files} files, and ${added} more descriptors`)
})
