// 100,000 mixed calls, with aborts, closes and edits. Fails unless memory, descriptors, watches and threads end flat.
// Needs Linux with glibc 2.33 or later, a C compiler, and `node --expose-gc`.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Tools, Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { discoverSources, searchTools } from 'globgrep/compat'
import { ripgrep, spawnRipgrep } from 'globgrep/ripgrep'
import { project, run, scratchDirectory } from './support.mjs'

const [CALLS, SAMPLES, AT_ONCE, DIRECTORIES] = [100_000, 10, 20, 20]
const MODES = ['off', 'stat', 'watch']
const root = scratchDirectory()

let seed = 1
const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound
const pick = (items) => items[below(items.length)]

function fill(directory) {
  fs.mkdirSync(`${root}/${directory}`)
  for (let file = 0; file < 10; file++)
    fs.writeFileSync(`${root}/${directory}/f${file}.txt`, `${'some text\n'.repeat(100)}word${below(1000)}\n`)
}

// Only three directories change, so that the others grow old enough to be cached.
const edits = [
  () => fs.writeFileSync(`${root}/d0/f${below(10)}.txt`, `word${below(1000)}\n`),
  () => fs.writeFileSync(`${root}/d1/.gitignore`, `f${below(10)}.txt\n`),
  () => fs.writeFileSync(`${root}/d0/code.py`, `def total():\n    return ${below(50)}\n`),
  () => (fs.rmSync(`${root}/d2`, { recursive: true }), fill('d2')),
]

for (let directory = 0; directory < DIRECTORIES; directory++) fill(`d${directory}`)
fs.writeFileSync(`${root}/fixed.txt`, 'needle\n')
run('git', ['init', '--quiet', root])
run('git', ['add', '.'], { cwd: root })

const persist = scratchDirectory()
const workspaces = MODES.map((cache) => new Workspace(root, { cache, persist, git: true }))
const fails = (call, name) =>
  call.then(
    () => 'finished first',
    (error) => assert.equal(error.code ?? error.name, name),
  )
const calls = [
  async (workspace) => assert.equal((await workspace.grep('needle')).text, 'fixed.txt:1:needle'),
  (workspace) => assert.equal(workspace.grepFilesSync('needle').text, 'fixed.txt'),
  (workspace) => workspace.grep(`word${below(1000)}(?!\\d)`, { context: 2 }),
  (workspace) => workspace.grepCounts('text', { offset: below(50), limit: 5 }),
  (workspace) => workspace.glob(`**/f${below(10)}.*`, { sort: 'modified' }),
  (workspace) => workspace.grep('text', { timeoutMs: 0 }),
  (workspace) => workspace.warm(),
  (workspace) => fails(workspace.grep('('), 'INVALID_PATTERN'),
  (workspace) => agentTools(workspace).grep.execute({ pattern: 'NEEDLE' }),
  (workspace) => agentTools(workspace, { answers: 'rich' }).grep.execute({ pattern: 'total|word1' }),
  (workspace) => workspace.grep('return', { scopes: true }),
  async (workspace) => assert.equal((await workspace.find('fxied.txt')).paths[0], 'fixed.txt'),
  async (workspace) => {
    // It is left after its first page.
    for await (const { truncated } of workspace.grepPages('text')) return assert.equal(truncated, true)
  },
  async () => assert.equal((await ripgrep(['-l', 'needle'], { cwd: root, cache: pick(MODES) })).stdout, 'fixed.txt\n'),
  () => {
    const child = spawnRipgrep(['--json', 'text'], { cwd: root })
    child.stdout.once('data', () => child.kill())
    return once(child, 'close')
  },
  (workspace) => searchTools(workspace).grep({ pattern: 'needle' }),
  () => assert.deepEqual(discoverSources(root, '*.txt'), ['fixed.txt']),
  () => assert.equal(new Tools(root).grep('needle').content, 'fixed.txt:1:needle'),
  () => new Workspace(root, { cache: pick(MODES), deny: [`d${below(1000)}`] }).grepFiles('word'),
  (workspace) => {
    const controller = new AbortController()
    setImmediate(() => controller.abort('stopped'))
    return workspace.grep('\\w+', { signal: controller.signal }).catch((reason) => assert.equal(reason, 'stopped'))
  },
  () => {
    const workspace = new Workspace(root, { cache: pick(MODES) })
    setImmediate(() => workspace.close())
    return fails(workspace.grep('\\w+'), 'CLOSED')
  },
]

const meter = `${scratchDirectory()}/memory.node`
run('cc', ['-shared', '-fPIC', '-o', meter, `${project}/scripts/soak-memory.c`])

function allocatedBytes() {
  const module = { exports: {} }
  process.dlopen(module, meter)
  return module.exports
}

async function sample() {
  // Stopped calls and background work end within this pause.
  await sleep(300)
  globalThis.gc()
  await sleep(100)
  const descriptors = fs
    .readdirSync('/proc/self/fdinfo')
    .map((name) => `/proc/self/fdinfo/${name}`)
    .filter(fs.existsSync)
  return {
    'resident MB': Math.round(process.memoryUsage.rss() / 1e6),
    'allocated MB': Math.round(allocatedBytes() / 1e5) / 10,
    'heap MB': Math.round(process.memoryUsage().heapUsed / 1e5) / 10,
    descriptors: descriptors.length,
    watches: descriptors.flatMap((file) => fs.readFileSync(file, 'utf8').match(/^inotify /gm) ?? []).length,
    threads: fs.readdirSync('/proc/self/task').length,
  }
}

await sleep(2100)
const samples = {}
for (let made = AT_ONCE; made <= CALLS; made += AT_ONCE) {
  const running = Array.from({ length: AT_ONCE }, () => pick(calls)(pick(workspaces)))
  pick(edits)()
  await Promise.all(running)
  if (made % (CALLS / SAMPLES) > 0) continue
  // A directory that was just replaced gets its watch from the next search.
  await workspaces.at(-1).grep('needle')
  samples[made] = await sample()
}
console.table(samples)

// The first samples are left out, because heaps take a while to reach their working size.
const rows = Object.values(samples)
const [early, last] = [rows[2], rows.at(-1)]
assert.deepEqual([last.descriptors, last.watches, last.threads], [early.descriptors, DIRECTORIES + 1, early.threads])

// Resident memory is only shown, since the allocator keeps what is freed. Single samples jump. A leak raises the lowest of them too.
const lowest = (figure, some) => Math.min(...some.map((row) => row[figure]))
const growth = (figure) => lowest(figure, rows.slice(-3)) - lowest(figure, rows.slice(2, 5))
assert.ok(growth('heap MB') <= 1, 'the heap grew')
assert.ok(growth('allocated MB') <= 2, 'the memory in use grew')
