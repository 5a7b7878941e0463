// What the package exports and ships.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import test from 'node:test'
import { project } from '../support/trees.mjs'

test('the shipped types accept right calls and refuse wrong ones', () => {
  const tsc = [`${project}/node_modules/typescript/bin/tsc`, '--project', `${project}/__test__/types`]
  const { status, stdout } = spawnSync(process.execPath, tsc, { encoding: 'utf8' })
  assert.deepEqual([stdout, status], ['', 0])
})

test('nothing is exported by accident', async () => {
  const names = async (entry) => Object.keys(await import(entry)).join(' ')
  assert.deepEqual(
    await Promise.all(
      ['globgrep', 'globgrep/agent', 'globgrep/compat', 'globgrep/openclaw', 'globgrep/ripgrep'].map(names),
    ),
    [
      'SearchError Tools Workspace secretFiles',
      'agentTools',
      'discoverSources searchTools',
      'default',
      'ripgrep spawnRipgrep',
    ],
  )
  await assert.rejects(import('globgrep/dist/addon.cjs'), { code: 'ERR_PACKAGE_PATH_NOT_EXPORTED' })

  const { Tools, Workspace } = await import('globgrep')
  const members = (Class) => Object.getOwnPropertyNames(Class.prototype).slice(1).join(' ')
  assert.equal(members(Tools), 'grep glob')
  assert.equal(
    members(Workspace),
    'grep grepSync grepPages grepFiles grepFilesSync grepCounts grepCountsSync glob globSync globPages find search outline warm cacheInfo close',
  )
})

test('require gives the same classes as import', async () => {
  assert.equal(createRequire(import.meta.url)('globgrep').Tools, (await import('globgrep')).Tools)
})

test('every entry point throws the one SearchError', async () => {
  const [{ SearchError }, { agentTools }, { discoverSources }] = await Promise.all(
    ['globgrep', 'globgrep/agent', 'globgrep/compat'].map((entry) => import(entry)),
  )
  assert.throws(() => agentTools('.', { unknown: 1 }), SearchError)
  assert.throws(() => discoverSources('.', '*', { unknown: 1 }), SearchError)
})

test('no shipped JavaScript mentions child_process', () => {
  const files = fs.readdirSync(`${project}/dist`, { recursive: true }).filter((name) => /\.c?js$/.test(name))
  assert.ok(files.includes('addon.cjs'))
  assert.deepEqual(
    files.filter((name) => fs.readFileSync(`${project}/dist/${name}`, 'utf8').includes('child_process')),
    [],
  )
})
