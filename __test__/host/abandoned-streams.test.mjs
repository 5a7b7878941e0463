// However a streamed search ends, nothing of ours keeps its reader alive.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import test from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { Workspace } from 'globgrep'
import { spawnRipgrep } from 'globgrep/ripgrep'
import { tree } from '../support/trees.mjs'

setFlagsFromString('--expose-gc')
const collect = runInNewContext('gc')
const root = tree({ a: 'hit\n'.repeat(200_000) })

async function processAfter(act) {
  const child = spawnRipgrep(['--json', 'hit'], { cwd: root })
  await once(child.stdout, 'readable')
  await act(child)
  return new WeakRef(child)
}

async function pagesAfter(act) {
  const [workspace, controller] = [new Workspace(root), new AbortController()]
  const pages = workspace.grepPages('hit', { signal: controller.signal })[Symbol.asyncIterator]()
  await pages.next()
  act({ pages, workspace, controller })
  return new WeakRef(pages)
}

const closing = (act) => (child) => Promise.all([once(child, 'close'), act(child)])

for (const [name, run] of [
  ['a process that was read to its end', () => processAfter(closing((child) => child.stdout.resume()))],
  ['a process that was killed', () => processAfter(closing((child) => child.kill()))],
  ['a process whose reader left', () => processAfter(closing((child) => child.stdout.destroy()))],
  ['a process that was dropped', () => processAfter(() => {})],
  ['a stream whose workspace was closed', () => pagesAfter(({ workspace }) => workspace.close())],
  [
    'a stream that was aborted with a reason that refers to it',
    () => pagesAfter(({ pages, controller }) => controller.abort({ pages })),
  ],
]) {
  test(`${name} is collected`, async () => {
    const reader = await run()
    for (let tries = 0; tries < 50 && reader.deref(); tries++) {
      // Looking at it keeps it alive until the next turn.
      await sleep(10)
      collect()
    }
    assert.ok(!reader.deref())
  })
}
