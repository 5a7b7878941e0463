// grepPages and globPages, and offsets.

import assert from 'node:assert/strict'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Workspace } from 'globgrep'
import { hits, inNewProcess, linux, open, tree } from '../support/trees.mjs'

const large = tree({ a: 'hit\nhit é\nx\nx\nx\nx\nhit\nx\n'.repeat(20_000), b: 'hit\n' })

async function all(pages) {
  const list = []
  for await (const page of pages) list.push(page)
  return list
}

for (const options of [
  {},
  { context: 1 },
  { after: 3 },
  { before: 2, offset: 7, limit: 50_000 },
  { sort: 'modified' },
]) {
  test(`pages join into the whole result, with ${JSON.stringify(options)}`, async () => {
    const workspace = new Workspace(large)
    const pages = await all(workspace.grepPages('hit', options))
    const joined = { text: pages.map(({ text }) => text).join('\n'), matches: pages.flatMap(({ matches }) => matches) }
    assert.ok(pages.length > 2)
    assert.deepEqual({ ...pages.at(-1), ...joined }, { ...(await workspace.grep('hit', options)) })
  })
}

test('a page before the last does not pass for the whole', async () => {
  const [{ complete, truncated, nextOffset, matches }] = await all(new Workspace(large).grepPages('hit'))
  assert.deepEqual([complete, truncated, nextOffset], [false, true, matches.length])
})

test('a search that finds nothing gives one empty page', async () => {
  const pages = await all(open(hits('a')).globPages('none'))
  assert.deepEqual(
    pages.map(({ paths, complete }) => [paths, complete]),
    [[[], true]],
  )
})

test('each loop over the pages is a new search', async () => {
  const pages = open(hits('a')).globPages('*')
  assert.deepEqual([(await all(pages))[0].paths, (await all(pages))[0].paths], [['a'], ['a']])
})

test('a mistake is thrown by the loop', async () => {
  await assert.rejects(all(open(hits('a')).grepPages('(')), { code: 'INVALID_PATTERN' })
})

test("the reader's time does not count toward the deadline", async () => {
  let last
  for await (const page of new Workspace(large).grepPages('hit', { timeoutMs: 2000 })) {
    if (!last) await sleep(2200)
    last = page
  }
  assert.equal(last.complete, true)
})

test('an abort between two pages ends the loop', async () => {
  const controller = new AbortController()
  const pages = new Workspace(large).grepPages('hit', { signal: controller.signal })[Symbol.asyncIterator]()
  await pages.next()
  controller.abort('enough')
  await assert.rejects(pages.next(), (reason) => reason === 'enough')
})

test('closing the workspace between two pages ends the loop', async () => {
  const workspace = new Workspace(large)
  const pages = workspace.grepPages('hit')[Symbol.asyncIterator]()
  await pages.next()
  workspace.close()
  await assert.rejects(pages.next(), { code: 'CLOSED' })
})

for (const ending of ['left', 'dropped']) {
  test(`a stream that is ${ending} gives back its files`, linux, () => {
    const counts = inNewProcess(
      async ({ Workspace: Class, require, input }) => {
        const { readdirSync } = require('node:fs')
        const workspace = new Class(input.large)
        await workspace.glob('*')
        const before = readdirSync('/proc/self/fd').length
        const extra = () => readdirSync('/proc/self/fd').length - before
        const during = await (async () => {
          const pages = workspace.grepPages('hit')[Symbol.asyncIterator]()
          await pages.next()
          const held = extra()
          if (input.ending === 'left') await pages.return()
          return held
        })()
        for (let tries = 0; extra() > 0 && tries < 200; tries++) {
          if (input.ending === 'dropped') globalThis.gc()
          await require('node:timers/promises').setTimeout(20)
        }
        return [during > 0, extra()]
      },
      { large, ending },
      { flags: ['--expose-gc'] },
    )
    assert.deepEqual(counts, [true, 0])
  })
}

test('an entry before the offset is not rendered', () => {
  // Rendering the first line would fail: it has too many matches.
  const result = open({ f: `${'x'.repeat(4_000_002)}\nx\n` }).grepSync('x', { offset: 1, maxLineLength: Infinity })
  assert.deepEqual([result.text, result.complete], ['f:2:x', true])
})

test('an offset deep in a tree gives the same page as slicing the whole', () => {
  const workspace = open(
    Object.fromEntries(
      Array.from({ length: 700 }, (_, index) => [`d${index % 9}/${index}`, 'hit\n'.repeat(index % 4)]),
    ),
  )
  assert.deepEqual(
    workspace.grepSync('hit', { offset: 901, limit: 50 }).matches,
    workspace.grepSync('hit').matches.slice(901, 951),
  )
})

test('the matches of a large result behave as a plain property', () => {
  const [read, written, frozen] = [1, 2, 3].map(() => new Workspace(large).grepSync('hit'))
  written.matches = []
  assert.equal(read.matches, Object.getOwnPropertyDescriptor(read, 'matches').value)
  assert.deepEqual(written.matches, [])
  assert.equal(Object.freeze(frozen).matches, frozen.matches)
  assert.equal(frozen.matches.length, 60_001)
})
