// `spawnRipgrep` beside `spawn` with the real ripgrep: the same use must have the same effect.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { PassThrough, Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { rgPath } from '@vscode/ripgrep'
import { spawnRipgrep } from 'globgrep/ripgrep'
import { hits, inNewProcess, linux, pipe, posix, tree } from '../support/trees.mjs'

const real = (args, options) => spawn(rgPath, ['--no-config', '--sort=path', ...args], options)
const read = (file) => fs.readFileSync(file, 'utf8')

async function ended(child) {
  const [stdout, [code]] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'close')])
  return { code, stdout }
}

/** Opens `file` for one spawn, and closes it straight afterwards, as callers do. */
function withDescriptor(file, flags, start) {
  const descriptor = fs.openSync(file, flags)
  try {
    return start(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

const uses = {
  'a descriptor as output, whose number is then used for another file': async (rg, cwd) => {
    const child = withDescriptor(`${cwd}/out`, 'w', (out) => rg(['hit'], { cwd, stdio: ['ignore', out, out] }))
    const other = fs.openSync(`${cwd}/../other`, 'w')
    const { code } = await ended(child)
    fs.closeSync(other)
    assert.deepEqual([code, read(`${cwd}/out`), read(`${cwd}/../other`)], [0, 'a:hit\n', ''])
  },
  'a descriptor as standard error': async (rg, cwd) => {
    await ended(
      withDescriptor(`${cwd}/../log`, 'a', (log) => rg(['hit', 'gone'], { cwd, stdio: ['ignore', 'pipe', log] })),
    )
    assert.match(read(`${cwd}/../log`), /^rg: gone: /)
  },
  'a descriptor as input, from where it stands': async (rg, cwd) => {
    const child = withDescriptor(`${cwd}/../in`, 'r', (input) => {
      fs.readSync(input, Buffer.alloc(4))
      return rg(['hit'], { cwd, stdio: [input] })
    })
    assert.deepEqual(await ended(child), { code: 0, stdout: 'piped hit é\n' })
  },
  'an input that is not wanted stays unread': async (rg, cwd) => {
    const input = fs.openSync(`${cwd}/../in`)
    assert.deepEqual(await ended(rg(['hit', 'a'], { cwd, stdio: [input] })), { code: 0, stdout: 'hit\n' })
    assert.equal(read(input), 'hit\npiped hit é\n')
    fs.closeSync(input)
  },
  'streams of files': async (rg, cwd) => {
    const [input, output] = [fs.createReadStream(`${cwd}/../in`), fs.createWriteStream(`${cwd}/../out`)]
    await Promise.all([once(input, 'open'), once(output, 'open')])
    await ended(rg(['-c', 'hit'], { cwd, stdio: [input, output, 'ignore'] }))
    await Promise.all([input, output].map((stream) => once(stream.destroy(), 'close')))
    assert.equal(read(`${cwd}/../out`), '2\n')
  },
  'the output of another process': async (rg, cwd) => {
    const writer = spawn(process.execPath, ['-e', 'console.log("hit\\n".repeat(1e5))'])
    assert.deepEqual(await ended(rg(['-c', 'hit'], { cwd, stdio: [writer.stdout] })), { code: 0, stdout: '100000\n' })
  },
  'writes to stdin': async (rg, cwd) => {
    const child = rg(['-n', 'hit', '-'], { cwd })
    child.stdin.write('first hit\n')
    Readable.from(Array(300).fill('other\n'.repeat(1000)).concat('last hit')).pipe(child.stdin)
    assert.deepEqual(await ended(child), { code: 0, stdout: '1:first hit\n300002:last hit\n' })
  },
  'patterns on stdin': async (rg, cwd) => {
    const child = rg(['-f', '-', 'a'], { cwd })
    child.stdin.end('h.t\n')
    assert.deepEqual(await ended(child), { code: 0, stdout: 'hit\n' })
  },
  'a URL, a number, nulls and unknown options': async (rg, cwd) => {
    const options = { cwd: pathToFileURL(cwd), maxBuffer: 1, encoding: 'utf8', timeout: null, shell: null, stdio: null }
    assert.deepEqual(await ended(rg(['-m', 1, 'hit', 'a'], options)), { code: 0, stdout: 'hit\n' })
    assert.deepEqual(await ended(rg(['hit', `${cwd}/a`], { cwd: null })), { code: 0, stdout: 'hit\n' })
  },
  'unref, ref, stdio and dispose': async (rg, cwd) => {
    const child = rg(['hit', '-'], { cwd })
    child.unref()
    child.ref()
    assert.deepEqual(child.stdio, [child.stdin, child.stdout, child.stderr])
    child[Symbol.dispose]()
    assert.deepEqual(await once(child, 'close'), [null, 'SIGTERM'])
  },
}

for (const [name, use] of Object.entries(uses)) {
  const cwd = () => tree({ ...hits('a'), '../in': 'hit\npiped hit é\n' })
  test(name, () => use(spawnRipgrep, cwd()))
  test(`${name}, by the real ripgrep`, posix, () => use(real, cwd()))
}

test('streams without a descriptor', async () => {
  const output = new PassThrough()
  await once(spawnRipgrep(['hit'], { stdio: [Readable.from(['a h', 'it\n']), output, 'ignore'] }), 'close')
  assert.equal(await text(output.end()), 'a hit\n')
})

test('what it cannot do is refused with code 2, and nothing else is searched', async () => {
  const cwd = tree(hits('a'))
  const broken = new Readable({ read: () => broken.destroy(new Error('no more')) })
  for (const [options, message, act] of [
    [{}, /stdin was written to/, (child) => child.stdin.end('hit\n')],
    [{}, /stdin was written to/, (child) => new PassThrough().pipe(child.stdin)],
    [{ stdio: ['ignore', 'pipe', 'pipe', 'ipc'] }, /ipc/],
    [{ stdio: ['piep'] }, /stdio\[0\] must be/],
    [{ stdio: [broken] }, /<stdin>: no more/],
    [{ stdio: ['ignore', 999] }, /EBADF/],
    [{ stdio: ['ignore', fs.openSync(import.meta.filename)] }, /cannot be written/],
    [{ shell: true }, /shell/],
    [{ uid: 1 }, /uid/],
  ]) {
    const child = spawnRipgrep(['hit'], { cwd, ...options })
    act?.(child)
    const [stderr, result] = await Promise.all([text(child.stderr), ended(child)])
    assert.deepEqual(result, { code: 2, stdout: '' })
    assert.match(stderr, message)
  }
})

test('kill() ends a wait for a pipe that is empty or full, and the process can exit', posix, () => {
  const endings = inNewProcess(
    async ({ require, input: cwd }) => {
      const [empty, full] = ['empty', 'full'].map((name) => require('node:fs').openSync(`${cwd}/${name}`, 'r+'))
      const start = (stdio) => require('globgrep/ripgrep').spawnRipgrep(['hit'], { cwd, stdio, timeout: 200 })
      return Promise.all([[empty], ['ignore', full]].map((stdio) => require('node:events').once(start(stdio), 'close')))
    },
    tree({ a: 'hit\n'.repeat(1e6), empty: pipe, full: pipe }),
  )
  assert.deepEqual(endings, [
    [null, 'SIGTERM'],
    [null, 'SIGTERM'],
  ])
})

// Each of these takes minutes, unless it is stopped.
const bits = (count, seed = 1) =>
  Array.from({ length: count }, () => (seed = (seed * 48_271) % 2_147_483_647) % 2).join('')
const slow = tree({
  line: `${bits(4e6)}\n`,
  lines: bits(4e6)
    .replace(/.{3100}/g, '$&\n')
    .repeat(7),
})

for (const args of [['line'], ['lines'], ['-U', 'lines'], ['-v', 'line'], ['-r$1', '--passthru', 'line']]) {
  test(`kill() ends the matching: ${args.join(' ')}`, linux, async () => {
    await once(spawnRipgrep(['(1)[01]{3000}[a-z]', ...args], { cwd: slow, timeout: 200 }), 'close')
    await sleep(100)
    const before = process.cpuUsage()
    await sleep(300)
    assert.ok(process.cpuUsage(before).user < 100_000)
  })
}
