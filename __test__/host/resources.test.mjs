// A call takes no more of its host than the host can spare. The clock only tells a bounded call from one that hangs.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { preloadable } from '../support/preload.mjs'
import { hits, inNewProcess, linux, open, tree } from '../support/trees.mjs'
import { unprivileged } from '../support/user.mjs'

const root = tree({ log: 'INFO a request was handled\n'.repeat(600_000), 'min.js': 'AAAA,CAAC;'.repeat(1_500_000) })
const inSmallHeap = (script, input) => inNewProcess(script, { root, ...input }, { flags: ['--max-old-space-size=96'] })

for (const options of [{}, { context: 3 }]) {
  test(`a result that the heap cannot hold is cut, with ${JSON.stringify(options)}`, () => {
    const { count, nextOffset } = inSmallHeap(
      async ({ Workspace: Class, input }) => {
        const result = await new Class(input.root).grep('INFO', input.options)
        return { count: result.text.endsWith('handled') && result.matches.length, nextOffset: result.nextOffset }
      },
      { options },
    )
    assert.ok(count > 10_000 && count < 600_000, `${count} matches`)
    assert.equal(nextOffset, count)
  })
}

test('a result that fits a small heap is whole', () => {
  const search = async ({ Workspace: Class, input }) =>
    (await new Class(input.root).grep('INFO', { maxPerFile: 80_000 })).complete
  assert.equal(inSmallHeap(search), true)
})

test('calls at once share the heap', () => {
  const counts = inSmallHeap(async ({ Workspace: Class, input }) => {
    const results = await Promise.all(Array.from({ length: 12 }, () => new Class(input.root).grep('INFO')))
    return results.map(({ matches, truncated }) => truncated && matches.length > 0)
  })
  assert.deepEqual(counts, Array(12).fill(true))
})

test('one entry that the heap cannot hold is reported, and costs no other', () => {
  const result = inSmallHeap(async ({ Workspace: Class, input }) => {
    const options = { maxLineLength: Infinity, path: 'min.js' }
    const { matches, skipped } = await new Class(input.root).grep('AAAA', options)
    return { matches, skipped }
  })
  assert.deepEqual(result, { matches: [], skipped: [{ path: 'min.js', reason: 'too-large' }] })
})

test("ripgrep's output is whole if the heap can hold it, and else an error", () => {
  const [fits, tooLong] = inSmallHeap(async ({ require, input }) => {
    const search = async (...args) => {
      const { code, stdout, stderr } = await require('globgrep/ripgrep').ripgrep(args, { cwd: input.root })
      return { code, length: stdout.length, stderr }
    }
    return [await search('INFO', 'log'), await search('--json', '-r', '→', 'INFO', 'log')]
  })
  assert.deepEqual(fits, { code: 0, length: 27 * 600_000, stderr: '' })
  assert.deepEqual([tooLong.code, tooLong.length], [2, 0])
  assert.match(tooLong.stderr, /too long .* for the heap; use spawnRipgrep/)
})

for (const call of [
  { pattern: 'AAAA', only_matching: true },
  { pattern: 'INFO.*handled', multiline: true },
  { pattern: 'INFO', context: 5000, head_limit: 0 },
]) {
  test(`an agent call takes memory in proportion to its answer: ${JSON.stringify(call)}`, () => {
    const { content, isError } = inSmallHeap(
      async ({ require, input }) =>
        require('globgrep/agent')
          .agentTools(input.root)
          .grep.execute({ ...input.call, output_mode: 'content' }),
      { call },
    )
    assert.equal(isError, undefined)
    assert.match(content, /^(log:1:INFO a request|min\.js:1:AAAA\n)/)
  })
}

test('hundreds of slow calls do not starve a small one', async () => {
  const slow = open({ f: `${'x'.repeat(15)}!y\n`.repeat(200_000) }, { timeoutMs: Infinity })
  const calls = Promise.allSettled(Array.from({ length: 300 }, () => slow.grep('^(x+)+\\1y')))
  const { text } = await open(hits('a')).grep('hit', { timeoutMs: 10_000 })
  slow.close()
  await calls
  assert.equal(text, 'a:1:hit')
})

test('a read that blocks holds no call past its deadline, and starves no later one', linux, (context) => {
  const shim = preloadable('stall', context)
  if (!shim) return
  const stalling = tree(hits('a stalled/b'))
  const seen = inNewProcess(
    async ({ Workspace: Class, input }) => {
      const workspace = new Class(input, { cache: 'off' })
      const stalled = await Promise.all(Array.from({ length: 20 }, () => workspace.grep('hit', { timeoutMs: 1000 })))
      stalled.push(workspace.grepSync('hit', { timeoutMs: 100 }))
      return [stalled.every(({ timedOut }) => timedOut), (await workspace.grep('hit', { path: 'a' })).text]
    },
    stalling,
    { env: { LD_PRELOAD: shim } },
  )
  assert.deepEqual(seen, [true, 'a:1:hit'])
})

test('a call that has ended compiles nothing', async () => {
  assert.equal((await new Workspace(root).grep('(', { timeoutMs: 0 })).timedOut, true)
})

test('a search leaves access times alone', linux, (context) => {
  const aged = tree(hits('searched read'))
  const accessed = (name) => fs.statSync(`${aged}/${name}`).atimeMs
  for (const name of ['searched', 'read']) fs.utimesSync(`${aged}/${name}`, 1, 1)
  fs.readFileSync(`${aged}/read`)
  if (accessed('read') === 1000) return context.skip('needs a file system that keeps access times')
  const search = async ({ Workspace: Class, input }) => (await new Class(input).grep('hit', { path: 'searched' })).text
  assert.deepEqual([inNewProcess(search, aged), accessed('searched')], ['searched:1:hit', 1000])
})

test('files of another owner are searched too', { skip: process.getuid?.() !== 0 || unprivileged.skip }, () => {
  const foreign = tree(Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`f${index}`, 'hit\n'])))
  const search = async ({ Workspace: Class, input }) => {
    process.setuid(65534)
    const { files, complete } = await new Class(input).grepFiles('hit')
    return [files.length, complete]
  }
  assert.deepEqual(inNewProcess(search, foreign), [1000, true])
})
