import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import plugin from 'globgrep/openclaw'
import { hits, posix, project, symlink, tree } from './support/trees.mjs'

function toolsOf(context = {}, pluginConfig = {}) {
  const tools = {}
  const registerTool = (factory, { name }) =>
    (tools[name] = async (args, signal) => (await factory(context).execute('id', args, signal)).details)
  plugin.register({ pluginConfig, registerTool })
  return tools
}

test('the manifest matches the plugin', () => {
  const manifest = JSON.parse(fs.readFileSync(`${project}/openclaw.plugin.json`, 'utf8'))
  const defaults = Object.fromEntries(
    Object.entries(manifest.configSchema.properties).map(([name, schema]) => [name, schema.default]),
  )
  assert.deepEqual([manifest.id, manifest.contracts.tools], [plugin.id, Object.keys(toolsOf({}, defaults))])
})

test('each mode has its shape', async () => {
  const root = tree({ 'a.ts': 'a.b\naxb\n', 'd/b.ts': 'a.bc\n', '.c.ts': 'a.b\n' })
  const { files_search: search, files_glob: glob } = toolsOf({}, { maxSearchResults: 1 })
  assert.deepEqual(await search({ root, patterns: 'a.b', matchMode: 'fixed', outputMode: 'files', offset: null }), {
    root,
    outputMode: 'files',
    truncated: true,
    summary: '1 files. Results were truncated.',
    files: ['a.ts'],
    nextOffset: 1,
  })
  assert.deepEqual(await search({ root, patterns: 'a.b', matchMode: 'word', outputMode: 'counts' }), {
    root,
    outputMode: 'counts',
    truncated: false,
    summary: '2 matches in 1 files.',
    counts: [{ path: 'a.ts', count: 2 }],
  })
  assert.deepEqual(await glob({ root, patterns: '*.ts', includeHidden: true, exclude: 'a.ts' }), {
    root,
    truncated: false,
    count: 2,
    files: ['.c.ts', 'd/b.ts'],
  })
})

test('pages are whole JSON within the budget, and lead to every match', async () => {
  const root = tree({ a: 'hit "quoted"\n'.repeat(40), b: `${'"'.repeat(5000)}hit${'"'.repeat(5000)}\n`, c: 'hit\n' })
  const seen = []
  for (let offset = 0; offset !== undefined;) {
    const page = await toolsOf({}, { maxOutputChars: 1000 }).files_search({ root, patterns: 'hit', offset })
    assert.ok(JSON.stringify(page).length <= 1000)
    assert.equal('note' in page, page.matches[0].path === 'b')
    seen.push(...page.matches.filter(({ text }) => text.includes('hit')))
    offset = page.nextOffset
  }
  assert.equal(new Set(seen.map((match) => match.path + match.line)).size, 42)
  assert.equal(seen.length, 42)
})

test('bad arguments are named, and an abort is passed on', async () => {
  const root = tree(hits('a'))
  const { files_search: search } = toolsOf()
  for (const [name, value] of [
    ['root', 'relative'],
    ['root', `${root}/a`],
    ['patterns', ['a', ' ']],
    ['patterns', undefined],
    ['matchMode', 'x'],
    ['afterContext', '2'],
    ['extra', 1],
  ]) {
    await assert.rejects(search({ root, patterns: 'a', [name]: value }), {
      name: 'ToolInputError',
      message: new RegExp(name),
    })
  }
  await assert.rejects(search({ root, patterns: '(' }), { name: 'ToolInputError', message: /unclosed/ })
  await assert.rejects(search({ root, patterns: 'a' }, AbortSignal.abort()), { name: 'AbortError' })
})

test('the policy holds however the host states it', posix, async () => {
  const workspaceDir = tree({ ...hits('in/a ../other/b'), 'in/out': symlink('../../other') })
  const [on, off] = [true, false].map((workspaceOnly) => ({ tools: { fs: { workspaceOnly } } }))
  const list = (context, root, args) =>
    toolsOf({ workspaceDir, ...context }).files_glob({ root: path.join(workspaceDir, root), patterns: '*', ...args })
  const confined = [
    { fsPolicy: { workspaceOnly: true } },
    { sandboxed: true, fsPolicy: { workspaceOnly: false } },
    { getRuntimeConfig: () => on, config: off },
    { agentId: 'ops', runtimeConfig: { ...off, agents: { entries: { Ops: on } } } },
    { agentId: 'ops', config: { agents: { list: [{ id: 'ops', ...on }] } } },
  ]
  for (const context of confined) {
    const { files, incomplete } = await list(context, 'in', { followSymlinks: true })
    assert.deepEqual([files, incomplete], [['a'], '1 path could not be searched: "out" (outside-root).'])
    for (const root of ['../other', '../absent', 'in/out', 'in/out/absent'])
      await assert.rejects(list(context, root), { name: 'ToolAuthorizationError' })
    await assert.rejects(list(context, 'absent'), { name: 'ToolInputError' })
    await assert.rejects(list({ ...context, workspaceDir: undefined }, 'in'), { name: 'ToolAuthorizationError' })
  }
  const open = [
    { agentId: 'ops', config: { ...on, agents: { entries: { ops: off } } } },
    { fsPolicy: { workspaceOnly: true, readOnlyRoots: [`${workspaceDir}/../other`] } },
  ]
  for (const context of open) assert.deepEqual((await list(context, '../other')).files, ['b'])
})

test('no choice of root gets round deny', async () => {
  const workspaceDir = tree(hits('a conf/key conf/b vault/c ../other/vault/d'))
  const { files_glob: glob } = toolsOf({ workspaceDir }, { deny: ['conf/key', 'vault/'] })
  const list = async (root) => (await glob({ root: path.join(workspaceDir, root), patterns: '*' })).files
  assert.deepEqual([await list('conf'), await list('..')], [['b'], ['root/a', 'root/conf/b']])
  for (const root of ['vault', '../other/vault']) await assert.rejects(list(root), { name: 'ToolAuthorizationError' })
})
