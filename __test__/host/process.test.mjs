// What a search shares with its host, and a child process would not: its system call filter, signals, environment, working
// directory, stack, threads and watches.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import test from 'node:test'
import { preloadable } from '../support/preload.mjs'
import { hits, inNewProcess, linux, posix, scratch, settle, tree } from '../support/trees.mjs'

const source = (file) => `// hit ${file}\n${`/** ${'检查订单'.repeat(20)} */\nfunction total() {}\n`.repeat(150)}`
const root = tree(
  Object.fromEntries(Array.from({ length: 80 }, (_, file) => [`d/e/${file % 40}/${file}.ts`, source(file)])),
)
await settle()

/** Uses every kind of thread, and returns how many files each call found. */
async function everything({ Workspace, require, input }) {
  const workspace = new Workspace(input.root, { cache: 'watch', git: true, persist: input.persist })
  while (workspace.cacheInfo().files < 80) {
    await workspace.grep('hit')
    await require('node:timers/promises').setTimeout(20)
  }
  await workspace.warm()
  const { stdout } = await require('globgrep/ripgrep').ripgrep(['-l', 'hit', '.', '-'], { cwd: input.root })
  return [workspace.grepSync('hit', { scopes: true }).matches.length, stdout.trim().split('\n').length]
}
const useEverything = (options) => inNewProcess(everything, { root, persist: tree() }, options)

/** A command that starts a program under a filter, which answers each of `calls` with `action`. */
function filtered(calls, action) {
  const script = `import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0)] + [step for call in ${JSON.stringify(calls)} for step in [(0x15, 0, 1, call), (6, 0, 0, ${action})]] + [(6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0 == libc.prctl(22, 2, struct.pack('HP', len(steps), ctypes.addressof(code)), 0, 0)
os.execv(sys.argv[1], sys.argv[1:])`
  return ['python3', '-c', script]
}

// The numbers are those of x64. systemd's @resources is setpriority, setrlimit, ioprio_set and the like.
const [RESOURCES, UNSHARE, CLOSE_RANGE, OPENAT2] = [
  [141, 142, 144, 160, 203, 237, 238, 251, 256, 279, 314],
  272,
  436,
  437,
]
const onX64 = { skip: linux.skip || process.arch !== 'x64' }

test('a filter that kills for @resources, or for a call newer than itself, is never met', onX64, () => {
  assert.deepEqual(
    useEverything({ under: filtered([...RESOURCES, UNSHARE, CLOSE_RANGE, OPENAT2], 0x80000000) }),
    [80, 80],
  )
})

for (const [name, errno] of Object.entries({ EPERM: 1, ENOENT: 2, EACCES: 13, EINVAL: 22 })) {
  test(`openat2 may be refused with ${name}`, onX64, () => {
    assert.deepEqual(useEverything({ under: filtered([OPENAT2], 0x50000 + errno) }), [80, 80])
  })
}

test('no thread of ours reads the environment', linux, (context) => {
  const shim = preloadable('getenv', context)
  if (shim) assert.deepEqual(useEverything({ env: { LD_PRELOAD: shim } }), [80, 80])
})

test("our threads take no signal, and the host's handlers and priority stay", onX64, () => {
  const { before, after, masks } = inNewProcess(
    async ({ require, input }) => {
      const { readdirSync, readFileSync } = require('node:fs')
      const own = () => [
        readFileSync('/proc/self/status', 'utf8').match(/^Sig(Blk|Ign|Cgt).*/gm),
        require('node:os').getPriority(),
      ]
      const first = own()
      await new (require('globgrep').Workspace)(input).warm()
      const threads = readdirSync('/proc/self/task').map((id) => readFileSync(`/proc/self/task/${id}/status`, 'utf8'))
      const ours = threads.filter((status) => status.startsWith('Name:\tglobgrep'))
      return { before: first, after: own(), masks: ours.map((status) => /SigBlk:\t\w+(\w{8})/.exec(status)[1]) }
    },
    root,
    { loads: false },
  )
  const wanted = [2, 13, 15, 17, 25].reduce((bits, signal) => bits | (1 << (signal - 1)), 0)
  assert.deepEqual(after, before)
  assert.deepEqual(new Set(masks.map((mask) => parseInt(mask, 16) & wanted)), new Set([wanted]))
})

test('a workspace stays where it is when the working directory moves or is removed', posix, () => {
  const text = inNewProcess(
    async ({ Workspace, require, input }) => {
      process.chdir(input)
      const workspace = new Workspace('sub')
      process.chdir('gone')
      require('node:fs').rmdirSync(`${input}/gone`)
      return (await workspace.grep('hit', { path: 'a' })).text
    },
    tree({ ...hits('a sub/a'), 'gone/': '' }),
  )
  assert.equal(text, 'a:1:hit')
})

test("a sync call needs little of its caller's stack", () => {
  const search = ({ Workspace }, where) => {
    const [regex, glob] = [
      `${'(?:'.repeat(200)}hit${')+'.repeat(40)}${')'.repeat(160)}`,
      `${'{a.c,'.repeat(240)}b${'}'.repeat(240)}`,
    ]
    // Each level tries the search once the one below it has run out of stack.
    const atTheBrink = () => {
      try {
        return atTheBrink()
      } catch {
        return new Workspace(where, { deny: [`x${glob}`] }).grepSync(regex, { scopes: true, include: glob }).text
      }
    }
    return atTheBrink()
  }
  const text = inNewProcess(
    async ({ require, input }) => {
      const code = `const { parentPort, workerData } = require('node:worker_threads')
        parentPort.postMessage((${input.search})(require('globgrep'), workerData))`
      const worker = new (require('node:worker_threads').Worker)(code, { eval: true, workerData: input.root })
      return (await require('node:events').once(worker, 'message'))[0]
    },
    { root: tree({ 'a.c': `hit\n;int x = ${'(a)*'.repeat(500)}` }), search: String(search) },
  )
  assert.equal(text, 'a.c:1:hit')
})

test('outlines start no threads, and a deadline in mid-parse spoils no later one', linux, () => {
  const { names, scopes } = inNewProcess(async ({ Workspace, require, input }) => {
    const { readdirSync, readFileSync } = require('node:fs')
    const [workspace, seen] = [new Workspace(input), new Set()]
    const look = () => {
      try {
        for (const id of readdirSync('/proc/self/task'))
          seen.add(readFileSync(`/proc/self/task/${id}/comm`, 'utf8').trim())
      } catch {}
    }
    const timer = setInterval(look, 1)
    for (let call = 0; call < 150; call++) await workspace.grep('total', { scopes: true, timeoutMs: call % 5 })
    const { matches } = await workspace.grep('total', { scopes: true, maxPerFile: 1 })
    clearInterval(timer)
    return { names: [...seen], scopes: matches.map((match) => match.scopes.length) }
  }, root)
  assert.deepEqual(
    names.filter((name) => /^globgrep(?!$|-timer|-cache)/.test(name)),
    [],
  )
  assert.deepEqual(scopes, Array(80).fill(1))
})

const inNamespace = (script) => ['unshare', '-Ur', 'sh', '-c', `${script} && exec "$@"`, 'sh']

test('"watch" leaves the host half of the watches', linux, (context) => {
  // A namespace has a limit of its own, which is shown in place of the machine's.
  const limit = `${scratch}/limit`
  const [program, ...args] = inNamespace(`echo 60 | tee ${limit} > /proc/sys/user/max_inotify_watches`)
  const under = [
    program,
    '-m',
    ...args,
    'sh',
    '-c',
    `mount --bind ${limit} /proc/sys/fs/inotify/max_user_watches && exec "$@"`,
    'sh',
  ]
  if (spawnSync(under[0], [...under.slice(1), 'true']).status !== 0) return context.skip('needs user namespaces')
  const watched = inNewProcess(
    async ({ Workspace, require, input }) => {
      await new Workspace(input, { cache: 'watch' }).warm()
      const watchers = Array.from({ length: 30 }, (_, index) => require('node:fs').watch(`${input}/d/e/${index}`))
      return watchers.map((watcher) => watcher.close()).length
    },
    root,
    { under },
  )
  assert.equal(watched, 30)
})

test('a child that native code forks can exit', onX64, (context) => {
  const library = preloadable('fork', context)
  if (!library) return
  const status = inNewProcess(
    async ({ Workspace, input }) => {
      new Workspace(input.root).grepSync('hit')
      const module = { exports: {} }
      process.dlopen(module, input.library)
      return module.exports
    },
    { root, library },
  )
  assert.equal(status, 0)
})
