// A warm search reads only the files that can match. The kernel's count of the bytes that a process has read shows it.

import assert from 'node:assert/strict'
import test from 'node:test'
import { inNewProcess, linux, settle, tree } from '../support/trees.mjs'

// Each file is far larger than anything else that a search reads, so bytes round to whole files.
const filler = 'plain filler text\n'.repeat(6000)
const root = tree({
  ...Object.fromEntries(Array.from({ length: 38 }, (_, index) => [`d${index % 5}/f${index}`, filler])),
  'd1/match': `${filler}needle_one\n`,
  'd3/match': `${filler}needle_one\n`,
})
const matches = 'd1/match:6001:needle_one\nd3/match:6001:needle_one'
await settle()

/** Runs in a process of its own, where nothing else reads. */
async function measure({ Tools, Workspace, require, input }) {
  const { api, cache, pattern } = input
  const bytesRead = () => Number(/^rchar: (\d+)/.exec(require('node:fs').readFileSync('/proc/self/io', 'utf8'))[1])
  // The cache is filled even for "off", which must not use it. `Tools` shares the cache of a workspace with its root.
  const workspace = new Workspace(input.root, { cache })
  await new Workspace(input.root, { cache: cache === 'off' ? 'stat' : cache }).warm()
  const tools = api === 'Tools' && new Tools(input.root, { cache })
  const before = bytesRead()
  const text = tools ? tools.grep(pattern).content : (await workspace.grep(pattern)).text
  return { text, filesRead: Math.round((bytesRead() - before) / input.fileSize), mode: workspace.cacheInfo().mode }
}

const search = (api, cache, pattern) => inNewProcess(measure, { root, api, cache, pattern, fileSize: filler.length })

// `Tools` has no "watch" mode.
for (const [api, mode] of [
  ['Workspace', 'stat'],
  ['Workspace', 'watch'],
  ['Tools', 'stat'],
]) {
  test(`a warm ${api} in "${mode}" mode reads only the 2 files of 40 that hold a word`, linux, () => {
    assert.deepEqual(search(api, mode, 'needle_one'), { text: matches, filesRead: 2, mode })
  })

  test(`a warm ${api} in "${mode}" mode reads only the 2 files of 40 that can match a regex`, linux, () => {
    assert.deepEqual(search(api, mode, '^needle_(one|two)$'), { text: matches, filesRead: 2, mode })
  })

  test(`a warm ${api} in "${mode}" mode reads no file for a word that none holds`, linux, () => {
    assert.deepEqual(search(api, mode, 'absent_word'), { text: '', filesRead: 0, mode })
  })
}

// These show that the count sees the search's reads, so that the tests above can fail.
for (const api of ['Workspace', 'Tools']) {
  test(`${api} with the cache off reads all 40 files`, linux, () => {
    assert.deepEqual(search(api, 'off', 'needle_one'), { text: matches, filesRead: 40, mode: 'off' })
  })
}

test('a tool call that finds nothing compares each stamp once, and the next call sees a write', linux, async () => {
  const script = async ({ Workspace, require, input }) => {
    const { agentTools } = await import(require('node:url').pathToFileURL(require.resolve('globgrep/agent')))
    const workspace = new Workspace(input.root)
    const { grep } = agentTools(workspace)
    await workspace.warm()
    const searcher = workspace[Symbol.for('globgrep.searcher')].asOfNow()
    const found = async () => (await searcher.grepFiles('späte_änderung', {})).files
    const before = await found()
    require('node:fs').appendFileSync(`${input.root}/b`, 'späte_änderung')
    return [before, await found(), (await grep.execute({ pattern: 'späte_änderung' })).content]
  }
  const own = tree({ a: filler, b: filler })
  await settle()
  assert.deepEqual(inNewProcess(script, { root: own }), [[], [], 'b'])
})
