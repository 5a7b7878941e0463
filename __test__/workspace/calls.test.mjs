// Arguments, deadlines, aborts and closing.

import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import test from 'node:test'
import { inspect } from 'node:util'
import { Workspace } from 'globgrep'
import { assertFails, hits, open, tree } from '../support/trees.mjs'

/** `ENDLESS` takes minutes on this tree, though no single line exhausts its budget. */
const slowRoot = tree({ a: 'xxy\n', b: `${'x'.repeat(15)}!y\n`.repeat(200_000) })
const ENDLESS = '^(x+)+\\1y'

for (const [name, value] of [
  ['limit', 1.5],
  ['offset', -1],
  ['context', '1'],
  ['path', []],
  ['include', [1]],
  ['sort', 'size'],
  ['signal', {}],
  ['maxDepth', 0],
  ['timeoutMs', NaN],
  ['invert', null],
  ['entries', 'all'],
  ['toString', 1],
]) {
  test(`grep refuses ${name}: ${inspect(value)}, and names the option`, () => {
    assertFails(() => open(hits('a')).grepSync('a', { [name]: value }), {
      code: 'INVALID_ARGUMENT',
      message: new RegExp(name),
    })
  })
}

for (const pattern of [undefined, [], /a/u, /a/y]) {
  test(`grep refuses the pattern ${inspect(pattern)}`, async () => {
    await assert.rejects(open(hits('a')).grep(pattern), { code: 'INVALID_ARGUMENT' })
  })
}

test('the constructor names an unknown option', () => {
  assertFails(() => new Workspace(tree(hits('a')), { denied: [] }), { code: 'INVALID_ARGUMENT', message: /denied/ })
})

test('Infinity, undefined and the RegExp flags d, g, i and m are accepted', () => {
  const options = { limit: Infinity, context: undefined, timeoutMs: Infinity }
  assert.equal(open(hits('a')).grepSync(/HIT/dgim, options).text, 'a:1:hit')
})

for (const method of ['grep', 'grepSync']) {
  test(`a deadline gives ${method} a prefix that does not pass for complete`, async () => {
    const { text, timedOut, complete, truncated } = await new Workspace(slowRoot, { timeoutMs: 300 })[method](ENDLESS)
    assert.deepEqual([text, timedOut, complete, truncated], ['a:1:xxy', true, false, false])
  })
}

test('an abort rejects with its reason, stops the work and leaves no listener', async () => {
  const workspace = new Workspace(slowRoot, { timeoutMs: Infinity })
  const controller = new AbortController()
  const calls = Array.from({ length: 4 }, () => workspace.grep(ENDLESS, { signal: controller.signal }))
  assert.equal(getEventListeners(controller.signal, 'abort').length, 1)
  setTimeout(() => controller.abort('enough'), 20)
  for (const { reason } of await Promise.allSettled(calls)) assert.equal(reason, 'enough')
  assert.equal(getEventListeners(controller.signal, 'abort').length, 0)
  // Work that went on would take a core for all of each pause.
  const cpuMsInPause = async () => {
    const before = process.cpuUsage()
    await new Promise((resolve) => setTimeout(resolve, 200))
    return process.cpuUsage(before).user / 1000
  }
  let pauses = 0
  while ((await cpuMsInPause()) > 20) assert.ok(++pauses < 25, 'the searches are still running')
})

test('a synchronous call throws the reason of a signal that is already aborted', () => {
  assert.throws(
    () => open(hits('a')).globSync('a', { signal: AbortSignal.abort('enough') }),
    (reason) => reason === 'enough',
  )
})

test('slow searches do not hold up a quick one, and close ends them', async () => {
  const workspace = new Workspace(slowRoot, { timeoutMs: Infinity })
  const slow = Promise.allSettled([1, 2, 3, 4].map(() => workspace.grep(ENDLESS)))
  await new Promise((resolve) => setTimeout(resolve, 50))
  assert.equal((await workspace.glob('a', { timeoutMs: 10_000 })).text, 'a')
  workspace[Symbol.dispose]()
  for (const { reason } of await slow) assert.equal(reason.code, 'CLOSED')
})

test('a closed workspace refuses every call', async () => {
  const workspace = open(hits('a'))
  workspace[Symbol.dispose]()
  await assert.rejects(workspace.glob('*'), { code: 'CLOSED' })
  await assert.rejects(workspace.warm(), { code: 'CLOSED' })
  assertFails(() => workspace.grepSync('a'), 'CLOSED')
})
