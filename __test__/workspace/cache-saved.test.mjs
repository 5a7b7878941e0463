// The saved cache spares a new process its reading. Whatever happens to it costs time, and never an answer.

import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { directoryOf, folderOf, savedBytes, savedFiles, savedText } from '../support/saved.mjs'
import { inNewProcess, limited, linux, pipe, scratch, settle, tree, write } from '../support/trees.mjs'

// Each file is far larger than anything else that a search reads, so bytes round to whole files.
const filler = 'plain filler text\n'.repeat(12_000)
const names = Array.from({ length: 19 }, (_, index) => `d${index % 3}/f${index}`)
const entries = { ...Object.fromEntries(names.map((name) => [name, filler])), match: `${filler}needle_one\n` }
const [FEW, ALL] = [1, 20].map((filesRead) => ({ text: 'match', filesRead }))

/** Each case gets a tree of its own. They are all made first, so that they settle together. */
const cases = []
const persisting = (name, run, skip = false) => cases.push([name, run, skip, tree(entries)])
const needsRoot = process.getuid?.() !== 0

async function child({ Workspace, Tools, require, input }) {
  const bytesRead = () => Number(/^rchar: (\d+)/.exec(require('node:fs').readFileSync('/proc/self/io', 'utf8'))[1])
  const workspace = new Workspace(input.root, input.options)
  if (input.warms) await workspace.warm()
  const before = bytesRead()
  const text = input.byTools
    ? new Tools(input.root, input.options).grep('needle_one').content
    : (await workspace.grepFiles('needle_one')).text
  // Background indexing may already have begun to read the same files again.
  return { text, filesRead: Math.min(20, Math.round((bytesRead() - before) / input.size)) }
}

const search = (root, options, { env, under, ...how } = {}) =>
  inNewProcess(
    child,
    { root, options: { persist: directoryOf(root), ...options }, size: filler.length, ...how },
    { env: { GLOBGREP_CACHE_DIR: '', ...env }, under },
  )
const warm = (root, options, how) => search(root, options, { ...how, warms: true })

for (const cache of ['stat', 'watch']) {
  persisting(`a new process in "${cache}" mode reads only the file that matches`, (root) => {
    warm(root)
    assert.deepEqual(search(root, { cache }), FEW)
  })

  persisting(`a new process in "${cache}" mode sees what changed since the last`, (root) => {
    warm(root)
    const disguised = 'cp -p d0/f0 ../was; echo needle_one 1<> d0/f0; touch -r ../was d0/f0'
    execFileSync('sh', ['-c', `${disguised}; mv match d1/f1; echo needle_one > d2/new`], { cwd: root })
    assert.equal(search(root, { cache }).text, 'd0/f0\nd1/f1\nd2/new')
  })
}

persisting('Tools uses it', (root) => {
  warm(root)
  assert.deepEqual(search(root, {}, { byTools: true }), { text: 'match:12001:needle_one', filesRead: 1 })
})

persisting('only its user can read it', (root) => {
  warm(root)
  const modes = [folderOf(root), ...savedFiles(root)].map((file) => fs.statSync(file).mode & 0o777)
  assert.deepEqual([...new Set(modes)], [0o700, 0o600])
})

persisting('it is off by default', (root) => {
  const home = tree()
  warm(root, { persist: undefined }, { env: { HOME: home, XDG_CACHE_HOME: home } })
  assert.deepEqual([fs.readdirSync(home), fs.readdirSync(root)], [[], ['d0', 'd1', 'd2', 'match']])
})

persisting('GLOBGREP_CACHE_DIR turns it on, unless persist is false or the cache is off', (root) => {
  const env = { GLOBGREP_CACHE_DIR: directoryOf(root) }
  warm(root, { persist: undefined }, { env })
  const results = [{ persist: undefined }, { persist: false }, { cache: 'off' }].map((each) =>
    search(root, each, { env }),
  )
  assert.deepEqual(results, [FEW, ALL, ALL])
})

persisting("persist: true uses the platform's directory", (root) => {
  const home = tree()
  warm(root, { persist: true }, { env: { HOME: home, XDG_CACHE_HOME: '' } })
  assert.deepEqual(search(root, { persist: `${home}/.cache/globgrep` }), FEW)
})

persisting('persist: true never writes inside the searched tree, even through a link', (root) => {
  fs.symlinkSync(root, `${root}/../link`)
  for (const HOME of [root, path.join(root, '../link')])
    warm(root, { persist: true }, { env: { HOME, XDG_CACHE_HOME: '' } })
  assert.deepEqual(fs.readdirSync(root), ['d0', 'd1', 'd2', 'match'])
})

const rewrite = (change) => (file) => fs.writeFileSync(file, change(fs.readFileSync(file)))
const harms = {
  'a file that is cut': rewrite((bytes) => bytes.subarray(0, bytes.length >> 1)),
  'an empty file': rewrite(() => ''),
  'a file that is zeroed': rewrite((bytes) => bytes.fill(0)),
  'a foreign file': rewrite(() => 'PK\x03\x04 some archive'.repeat(100)),
  'a newer file': rewrite((bytes) => (bytes.writeUInt32LE(3, 8), bytes)),
  // The index, whose offset is in the last 16 bytes, stays whole.
  'a file whose filters are zeroed': rewrite((bytes) =>
    bytes.fill(0, 12, Number(bytes.readBigUInt64LE(bytes.length - 16))),
  ),
  'a file that the group can write': (file) => fs.chmodSync(file, 0o620),
  'a file that others can write': (file) => fs.chmodSync(file, 0o602),
  "someone else's file": (file) => fs.chownSync(file, 65534, 65534),
  'a FIFO': (file) => (fs.rmSync(file), pipe(file)),
  'a link'(file) {
    const target = path.join(file, '../..', path.basename(file))
    fs.renameSync(file, target)
    fs.symlinkSync(target, file)
  },
}
for (const [name, harm] of Object.entries(harms)) {
  const run = (root) => {
    warm(root)
    savedFiles(root).forEach((file) => harm(file))
    assert.deepEqual(search(root), ALL)
    warm(root)
    assert.deepEqual(search(root), FEW)
  }
  persisting(`${name} is ignored, and the cache is rebuilt`, run, name.startsWith('someone') && needsRoot)
}

persisting('a folder that others can write is not read', (root) => {
  warm(root)
  fs.chmodSync(folderOf(root), 0o777)
  assert.deepEqual(search(root), ALL)
})

for (const harm of ['cut', 'zeroed', 'removed']) {
  persisting(`a file that is ${harm} after it was loaded costs no answer`, (root) => {
    warm(root)
    const script = async ({ Workspace, require, input }) => {
      const files = require('node:fs')
      const workspace = new Workspace(input.root, { persist: input.persist })
      await workspace.glob('**')
      for (const file of input.saved) {
        if (input.harm === 'removed') files.rmSync(file)
        else files.writeFileSync(file, Buffer.alloc(input.harm === 'cut' ? 0 : files.statSync(file).size))
      }
      const first = await workspace.grepFiles('needle_one')
      await workspace.warm()
      return [first.text, (await workspace.grepFiles('needle_one')).text]
    }
    const input = { root, persist: directoryOf(root), saved: savedFiles(root), harm }
    assert.deepEqual([inNewProcess(script, input), search(root)], [['match', 'match'], FEW])
  })
}

/** Runs a command with a tmpfs at `directory`, which no other process sees. */
const onDisk = (directory, flags) => [
  'unshare',
  '-m',
  'sh',
  '-c',
  `mount -t tmpfs -o ${flags} none "$0" && exec "$@"`,
  directory,
]
const cannotMount = spawnSync('env', [...onDisk(scratch, 'ro'), 'true']).status !== 0

for (const [name, flags] of Object.entries({ 'read-only': 'ro', full: 'nr_inodes=2' })) {
  const run = (root) => {
    fs.mkdirSync(directoryOf(root))
    assert.deepEqual(warm(root, {}, { under: onDisk(directoryOf(root), flags) }), FEW)
  }
  persisting(`a ${name} disk costs no answer`, run, cannotMount)
}

persisting('a write that fails part way costs no answer, and leaves nothing behind', (root) => {
  assert.deepEqual([warm(root, {}, { under: limited('-f 1') }), savedFiles(root)], [FEW, []])
})

persisting('a file where the directory should be costs no answer', (root) => {
  fs.writeFileSync(directoryOf(root), 'mine')
  assert.deepEqual([warm(root), fs.readFileSync(directoryOf(root), 'utf8')], [FEW, 'mine'])
})

persisting('a denied path is not saved, though another workspace of the process indexed it', async (root) => {
  write(root, { 'private-notes/plan': 'needle_one', 'd0/hidden.pem': 'needle_one' })
  await settle()
  const script = async ({ Workspace, input }) => {
    await new Workspace(input.root, { persist: false }).warm()
    await new Workspace(input.root, { persist: input.persist, deny: ['private-notes/', '*.pem'] }).warm()
    return null
  }
  inNewProcess(script, { root, persist: directoryOf(root) })
  assert.doesNotMatch(savedText(root), /private-notes|plan|hidden\.pem/)
  assert.deepEqual(search(root), { text: 'd0/hidden.pem\nmatch\nprivate-notes/plan', filesRead: 1 })
})

persisting('one edit writes little, and no edit nothing', async (root) => {
  const numbers = (from) =>
    Array.from({ length: 2000 }, (_, index) => (from * 7919 + index * 104_729).toString(36)).join(' ')
  write(
    root,
    Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`e${index % 10}/f${index}`, numbers(index)])),
  )
  await settle()
  warm(root)
  const [files, bytes] = [savedFiles(root), savedBytes(root)]
  warm(root)
  assert.deepEqual(savedFiles(root), files)
  write(root, { 'e0/f0': numbers(1000) })
  await settle()
  warm(root)
  const added = savedFiles(root).filter((file) => !files.includes(file))
  assert.equal(added.length, 1)
  assert.ok(fs.statSync(added[0]).size < bytes / 10, `${fs.statSync(added[0]).size} bytes, after ${bytes}`)
})

persisting('many processes that each add a little keep the files few, and lose nothing', (root) => {
  // Each sees one file more than the last, as after an edit, with no wait for the edit to settle.
  for (let seen = 0; seen <= names.length; seen++) warm(root, { ignoreRules: names.slice(seen) })
  assert.ok(savedFiles(root).length <= 12, `${savedFiles(root).length} files`)
  assert.deepEqual(search(root), FEW)
})

persisting('past the size limit, the oldest files go', (root) => {
  warm(root)
  const others = [1, 2, 3].map((days) => {
    const file = `${folderOf(root)}/000000000000000${days}-0.segment`
    fs.writeFileSync(file, Buffer.alloc(400_000), { mode: 0o600 })
    fs.utimesSync(file, 0, Date.now() / 1000 - days * 86_400)
    return file
  })
  warm(root, {}, { env: { GLOBGREP_SAVED_MB: '1' } })
  assert.deepEqual([others.map((file) => fs.existsSync(file)), search(root)], [[true, true, false], FEW])
})

await settle()
for (const [name, run, skip, root] of cases) test(name, { skip: linux.skip || skip }, () => run(root))
