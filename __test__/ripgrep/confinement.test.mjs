// What `globgrep/ripgrep` and `globgrep rg` add to ripgrep: confinement, refusals, and the life of a spawned search.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { rgPath } from '@vscode/ripgrep'
import { Workspace } from 'globgrep'
import { ripgrep, spawnRipgrep } from 'globgrep/ripgrep'
import { hits, linux, pipe, posix, project, settle, symlink, tree, write } from '../support/trees.mjs'

const rg = (line, options) => ripgrep(line.split(' '), options)
const shell = (script, cwd) =>
  spawnSync('sh', ['-c', `gg() { "$0" "${project}/dist/cli/main.js" "$@"; }; ${script}`, process.execPath], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  })

test("each of ripgrep's flags is taken, or refused by name", async () => {
  const cwd = tree(hits('a'))
  const manual = spawnSync(rgPath, ['--generate=complete-bash'], { encoding: 'utf8' }).stdout
  const refused = []
  for (const flag of /opts="(-.*)"/.exec(manual)[1].match(/(?<!\S)-\S+/g)) {
    const { code, stderr } = await ripgrep([flag, '1', 'a'], { cwd })
    assert.doesNotMatch(stderr, /unrecognized flag/)
    if (code === 2 && stderr.includes(`does not support ${flag}:`)) refused.push(flag)
  }
  assert.equal(
    refused.sort().join(' '),
    '--debug --generate --hostname-bin --pcre2-version --pre --pre-glob --search-zip --trace -z',
  )
})

test('bad input is a message and the code 2', async () => {
  const cwd = tree(hits('a'))
  for (const [args, options, message] of [
    [['--wat', 'hit'], {}, /unrecognized flag --wat/],
    [['-m', 'x', 'hit'], {}, /flag -m/],
    [['--hyperlink-format=vscode', 'hit'], {}, /--hyperlink-format: globgrep does not support/],
    [[], {}, /pattern/],
    [['-P', 'a\\Kb'], {}, /not on PCRE2/],
    [['-P', 'a++'], {}, /possessive/],
    [['-P', '(h)(?=i)', '-r$1'], {}, /\$0/],
    ['hit', {}, /args must be/],
    [['hit'], { deny: ['a'] }, /deny needs a root/],
    [['hit'], { rooot: cwd }, /Unknown option "rooot"/],
    [['hit'], { cwd: `${cwd}/gone` }, /gone/],
  ]) {
    const { code, stdout, stderr } = await ripgrep(args, { cwd, ...options })
    assert.deepEqual([code, stdout], [2, ''])
    assert.match(stderr, message)
  }
})

test('input is searched where ripgrep would search its standard input', async () => {
  const options = { cwd: tree(hits('a')), input: 'x\nhit there\n' }
  const outputs = await Promise.all(['-n hit', 'hit a', 'hit a -', '-f - -c'].map((line) => rg(line, options)))
  assert.deepEqual(
    outputs.map(({ stdout }) => stdout),
    ['2:hit there\n', 'hit\n', 'a:hit\n<stdin>:hit there\n', ''],
  )
})

test('a FIFO is not read', posix, async () => {
  const cwd = tree({ ...hits('a'), fifo: pipe, '.ignore': pipe })
  for (const line of ['hit fifo', '-f fifo'])
    assert.match((await rg(line, { cwd })).stderr, /fifo: is not a regular file/)
  assert.deepEqual(await rg('hit', { cwd }), { code: 0, stdout: 'a:hit\n', stderr: '' })
})

test('no flag reaches what is outside the root or denied', posix, async () => {
  const secret = 'hit {secret\na\n'
  const cwd = tree({
    ...hits('a'),
    '../.ignore': secret,
    '../out/b': secret,
    '.env': secret,
    'd/key': secret,
    '.ignore': symlink('../.ignore'),
    '.rgignore': symlink('.env'),
    out: symlink('../out'),
    env: symlink('.env'),
    alias: symlink('d'),
  })
  const options = { cwd, root: cwd, deny: ['.env', '/alias/key'] }
  for (const path of ['../.ignore', '.ignore', 'out/b', '.env', 'env', 'alias/key', `${cwd}/../out/b`]) {
    for (const flag of ['--', '-f', '--ignore-file']) {
      const { code, stdout, stderr } = await ripgrep(['-e', 'hit', flag, path], options)
      assert.deepEqual([code, stdout], [2, ''])
      assert.match(stderr, /^rg: \S+: is (outside the root|denied)\n$/)
    }
  }
  assert.deepEqual(await rg('-l hit', options), { code: 0, stdout: 'a\nd/key\n', stderr: '' })
  assert.equal((await rg('-uuL -l hit', options)).stdout, 'a\nd/key\n')
  assert.equal((await rg('-l hit alias', options)).stdout, '')
})

test('--sortr=modified orders the files of several trees', async () => {
  const cwd = tree(hits('a b ../other/c'))
  for (const [name, time] of Object.entries({ a: 1, '../other/c': 2, b: 3 }))
    fs.utimesSync(`${cwd}/${name}`, time, time)
  assert.equal((await rg('--sortr=modified -l hit . ../other', { cwd })).stdout, './b\n../other/c\n./a\n')
})

test('a warm cache sees new text and new rules', async () => {
  const cwd = tree({ a: 'needle\n', 'd/b': 'other\n', 'd/c': 'needle\n', '.ignore': 'x\n' })
  await settle()
  await new Workspace(cwd).warm()
  const search = () =>
    Promise.all(['stat', 'watch'].map(async (cache) => (await rg('-l needle', { cwd, cache })).stdout))
  assert.deepEqual(await search(), ['a\nd/c\n', 'a\nd/c\n'])
  write(cwd, { 'd/b': 'needle', '.ignore': 'c\n' })
  assert.deepEqual(await search(), ['a\nd/b\n', 'a\nd/b\n'])
})

test('a spawned search emits what a process does', async () => {
  const child = spawnRipgrep(['hit', 'a', 'gone'], { cwd: tree(hits('a')), stdio: 'pipe', windowsHide: true })
  const events = []
  for (const name of ['spawn', 'exit', 'close']) child.on(name, (...values) => events.push([name, ...values]))
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  assert.deepEqual(events, [['spawn'], ['exit', 2, null], ['close', 2, null]])
  assert.deepEqual([stdout, child.exitCode, child.kill(), child.killed], ['a:hit\n', 2, false, false])
  assert.match(stderr, /^rg: gone: /)
})

const flood = tree({ f: 'hit\n'.repeat(3e6) })
const fileThreads = () =>
  fs.readdirSync('/proc/self/task').filter((id) => {
    try {
      return fs.readFileSync(`/proc/self/task/${id}/comm`, 'utf8') === 'globgrep-file\n'
    } catch {
      return false
    }
  }).length

for (const [name, stop, ending] of [
  ['kill()', (child) => child.kill(), [null, 'SIGTERM']],
  ['a reader that leaves', (child) => child.stdout.destroy(), [0, null]],
]) {
  test(`a search waits for its reader, and ${name} ends the work`, linux, async () => {
    const child = spawnRipgrep(['--json', 'hit'], { cwd: flood })
    await once(child.stdout, 'readable')
    await sleep(300)
    assert.deepEqual([fileThreads(), child.stdout.readableLength < 1 << 20], [1, true])
    stop(child)
    assert.deepEqual(await once(child, 'close'), ending)
    while (fileThreads() > 0) await sleep(10)
  })
}

test('a signal aborts both functions', async () => {
  const controller = new AbortController()
  const options = { cwd: flood, signal: controller.signal }
  const [result, failure] = [rg('--json hit', options), once(spawnRipgrep(['hit'], options), 'error')]
  controller.abort(new Error('enough'))
  await assert.rejects(result, /enough/)
  assert.equal((await failure)[0].name, 'AbortError')
})

test('the command reads a pipe, and passes over its own output', posix, () => {
  const cwd = tree(hits('a'))
  assert.equal(shell('yes hit | gg rg -n -m2 hit', cwd).stdout, '1:hit\n2:hit\n')
  assert.equal(shell('echo hit > out; gg rg hit >> out; cat out', cwd).stdout, 'hit\na:hit\n')
  assert.equal(shell('gg rg absent', cwd).status, 1)
})

test("grep points to rg at one of ripgrep's flags, and only then", posix, () => {
  const cwd = tree()
  assert.match(shell('gg grep --hidden hit', cwd).stderr, /--hidden.*globgrep rg/)
  assert.doesNotMatch(shell('gg grep --wat hit', cwd).stderr, /globgrep rg/)
})
