// A search shares the host's table of descriptors, and the host must not feel that.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { hits, inNewProcess, limited, linux, tree } from '../support/trees.mjs'

const FILES = 2000
const root = tree(hits(Array.from({ length: FILES }, (_, index) => `d${index % 20}/f${index}`).join(' ')))
const oneThread = { GLOBGREP_THREADS: '1' }

/** Returns how many files match, and how many descriptors that leaves open. */
async function searchAndCount({ Workspace: Class, require, input }) {
  const descriptors = () => require('node:fs').readdirSync('/proc/self/fd').length
  const workspace = new Class(input, { cache: 'off' })
  const before = descriptors()
  return [workspace.grepFilesSync('hit').files.length, descriptors() - before]
}

test('a search leaves no file open', linux, () => {
  assert.deepEqual(inNewProcess(searchAndCount, root, { env: oneThread }), [FILES, 0])
})

test('files that the host opens during a search stay open', linux, async () => {
  const { ino } = fs.statSync(`${root}/d0/f0`)
  const workspace = new Workspace(root, { cache: 'off' })
  for (let round = 0; round < 10; round++) {
    const searching = workspace.grepFiles('hit')
    const held = []
    for (const end = performance.now() + 10; performance.now() < end;) {
      held.push(fs.openSync(`${root}/d0/f0`))
      assert.ok(held.every((descriptor) => fs.fstatSync(descriptor).ino === ino))
      if (held.length > 3) fs.closeSync(held.shift())
    }
    held.forEach((descriptor) => fs.closeSync(descriptor))
    assert.equal((await searching).files.length, FILES)
  }
})

test("a search does not make the kernel grow the host's table of descriptors", linux, () => {
  const [before, after] = inNewProcess(
    async ({ Workspace: Class, require, input }) => {
      const { openSync, readFileSync } = require('node:fs')
      const tableSize = () => Number(readFileSync('/proc/self/status', 'utf8').match(/FDSize:\s*(\d+)/)[1])
      const size = tableSize()
      while (openSync('/dev/null') < size - 22);
      await new Class(input, { cache: 'off' }).grepFiles('hit')
      return [size, tableSize()]
    },
    root,
    { env: { GLOBGREP_THREADS: '4' } },
  )
  assert.equal(after, before)
})

test('three free descriptors are enough', linux, () => {
  const result = inNewProcess(
    async ({ Workspace: Class, require, input }) => {
      const { closeSync, openSync } = require('node:fs')
      const workspace = new Class(input, { cache: 'off' })
      const held = []
      try {
        for (;;) held.push(openSync('/dev/null'))
      } catch {}
      for (const descriptor of [128, 129, 130]) closeSync(descriptor)
      const { files, complete } = workspace.grepFilesSync('hit')
      for (const descriptor of held.slice(-100)) closeSync(descriptor)
      return [files.length, complete]
    },
    root,
    { under: limited('-n 1024'), env: oneThread },
  )
  assert.deepEqual(result, [FILES, true])
})
