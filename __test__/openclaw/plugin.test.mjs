import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import plugin from 'globgrep/openclaw'
import { withGit } from '../support/git.mjs'
import { directoryOf } from '../support/saved.mjs'
import { hits, linux, posix, project, settle, symlink, tree } from '../support/trees.mjs'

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

test('the files mode lists paths, and says where the next page starts', async () => {
  const root = tree({ 'a.ts': 'a.b\naxb\n', 'd/b.ts': 'a.bc\n', '.c.ts': 'a.b\n' })
  const tools = toolsOf({}, { maxSearchResults: 1 })
  assert.deepEqual(
    await tools.files_search({ root, patterns: 'a.b', matchMode: 'fixed', outputMode: 'files', offset: null }),
    {
      root,
      outputMode: 'files',
      truncated: true,
      summary: '1 files. Results were truncated.',
      files: ['a.ts'],
      nextOffset: 1,
    },
  )
})

test('the counts mode lists a count for each file', async () => {
  const root = tree({ 'a.ts': 'a.b\naxb\n', 'd/b.ts': 'a.bc\n', '.c.ts': 'a.b\n' })
  const tools = toolsOf({}, { maxSearchResults: 1 })
  assert.deepEqual(await tools.files_search({ root, patterns: 'a.b', matchMode: 'word', outputMode: 'counts' }), {
    root,
    outputMode: 'counts',
    truncated: false,
    summary: '2 matches in 1 files.',
    counts: [{ path: 'a.ts', count: 2 }],
  })
})

test('files_glob lists and counts files', async () => {
  const root = tree({ 'a.ts': 'a.b\naxb\n', 'd/b.ts': 'a.bc\n', '.c.ts': 'a.b\n' })
  const tools = toolsOf({}, { maxSearchResults: 1 })
  assert.deepEqual(await tools.files_glob({ root, patterns: '*.ts', includeHidden: true, exclude: 'a.ts' }), {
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

test('a note names a link that was passed over, and followSymlinks', posix, async () => {
  const workspaceDir = tree({ ...hits('store/a'), 'app/p': symlink('../store') })
  const { files_search: search } = toolsOf({ workspaceDir, fsPolicy: { workspaceOnly: true } })
  const args = { root: `${workspaceDir}/app`, patterns: 'hit', outputMode: 'files' }
  assert.equal((await search(args)).note, 'Links were not followed: "p". Set followSymlinks to search them.')
  const { files, note } = await search({ ...args, followSymlinks: true })
  assert.deepEqual([files, note], [['p/a'], undefined])
})

test('a note on many long links stays within the budget', posix, async () => {
  const links = Array.from({ length: 30 }, (_, index) => [`${'"'.repeat(200)}${index}`, symlink('z')])
  const root = tree({ z: `${'x'.repeat(5000)}hit\n`, ...Object.fromEntries(links) })
  const page = await toolsOf({}, { maxOutputChars: 1000 }).files_search({ root, patterns: 'hit' })
  assert.ok(JSON.stringify(page).length <= 1000)
  assert.match(page.note, /too large.*followSymlinks/)
})

test('tracked files are listed, and another worktree is only named', withGit, async () => {
  const root = tree({ ...hits('dist/kept'), '.gitignore': 'dist\n' })
  for (const line of ['init', 'add -f .', '-c user.name=a -c user.email=a@example.com commit -m a', 'worktree add fix'])
    execFileSync('git', line.split(' '), { cwd: root, stdio: 'pipe' })
  const { files, note } = await toolsOf().files_glob({ root, patterns: '*' })
  assert.deepEqual(
    [files, note],
    [['dist/kept'], 'Other git worktrees were left out: "fix". Give one as root to search it.'],
  )
  assert.deepEqual((await toolsOf().files_glob({ root: `${root}/fix`, patterns: '*' })).files, ['dist/kept'])
})

const oneFile = tree(hits('a'))
const searchOneFile = (args, signal) => toolsOf().files_search({ root: oneFile, patterns: 'a', ...args }, signal)

for (const [fault, name, value] of [
  ['a relative root', 'root', 'relative'],
  ['a root that is a file', 'root', `${oneFile}/a`],
  ['a blank pattern', 'patterns', ['a', ' ']],
  ['a missing pattern', 'patterns', undefined],
  ['an unknown mode', 'matchMode', 'x'],
  ['a string for a number', 'afterContext', '2'],
  ['an unknown argument', 'extra', 1],
]) {
  test(`${fault} is an input error that names the argument`, async () => {
    await assert.rejects(searchOneFile({ [name]: value }), { name: 'ToolInputError', message: new RegExp(name) })
  })
}

test('an invalid regex is an input error that gives the cause', async () => {
  await assert.rejects(searchOneFile({ patterns: '(' }), { name: 'ToolInputError', message: /unclosed/ })
})

test('an abort is passed on', async () => {
  await assert.rejects(searchOneFile({}, AbortSignal.abort()), { name: 'AbortError' })
})

describe("the host's policy", posix, () => {
  const workspaceDir = tree({ ...hits('in/a ../other/b'), 'in/out': symlink('../../other') })
  const [on, off] = [true, false].map((workspaceOnly) => ({ tools: { fs: { workspaceOnly } } }))
  const list = (context, root, args) =>
    toolsOf({ workspaceDir, ...context }).files_glob({ root: path.join(workspaceDir, root), patterns: '*', ...args })

  for (const [source, context] of [
    ['fsPolicy', { fsPolicy: { workspaceOnly: true } }],
    ['a sandbox', { sandboxed: true, fsPolicy: { workspaceOnly: false } }],
    ['the runtime configuration', { getRuntimeConfig: () => on, config: off }],
    ['agents.entries', { agentId: 'ops', runtimeConfig: { ...off, agents: { entries: { Ops: on } } } }],
    ['agents.list', { agentId: 'ops', config: { agents: { list: [{ id: 'ops', ...on }] } } }],
  ]) {
    test(`confined by ${source}, a link that leads out is reported`, async () => {
      const { files, incomplete } = await list(context, 'in', { followSymlinks: true })
      assert.deepEqual([files, incomplete], [['a'], '1 path could not be searched: "out" (outside-root).'])
    })

    test(`confined by ${source}, a root outside is refused whether or not it exists`, async () => {
      for (const root of ['../other', '../absent', 'in/out', 'in/out/absent'])
        await assert.rejects(list(context, root), { name: 'ToolAuthorizationError' })
    })

    test(`confined by ${source}, a missing root inside is an input error`, async () => {
      await assert.rejects(list(context, 'absent'), { name: 'ToolInputError' })
    })

    test(`confined by ${source}, nothing is allowed without a workspace`, async () => {
      await assert.rejects(list({ ...context, workspaceDir: undefined }, 'in'), { name: 'ToolAuthorizationError' })
    })
  }

  for (const [source, context] of [
    ["the agent's own setting", { agentId: 'ops', config: { ...on, agents: { entries: { ops: off } } } }],
    ['readOnlyRoots', { fsPolicy: { workspaceOnly: true, readOnlyRoots: [`${workspaceDir}/../other`] } }],
  ]) {
    test(`${source} can allow a root outside`, async () =>
      assert.deepEqual((await list(context, '../other')).files, ['b']))
  }
})

test('deny holds from a root below or above the workspace', async () => {
  const workspaceDir = tree(hits('a conf/key conf/b vault/c ../other/vault/d'))
  const { files_glob: glob } = toolsOf({ workspaceDir }, { deny: ['conf/key', 'vault/'] })
  const list = async (root) => (await glob({ root: path.join(workspaceDir, root), patterns: '*' })).files
  assert.deepEqual([await list('conf'), await list('..')], [['b'], ['root/a', 'root/conf/b']])
})

test('a denied directory is refused as a root', async () => {
  const workspaceDir = tree(hits('a conf/key conf/b vault/c ../other/vault/d'))
  const { files_glob: glob } = toolsOf({ workspaceDir }, { deny: ['conf/key', 'vault/'] })
  const list = async (root) => (await glob({ root: path.join(workspaceDir, root), patterns: '*' })).files
  for (const root of ['vault', '../other/vault']) await assert.rejects(list(root), { name: 'ToolAuthorizationError' })
})

test('the manifest puts both tools in the coding profile', () => {
  const { toolMetadata } = JSON.parse(fs.readFileSync(`${project}/openclaw.plugin.json`, 'utf8'))
  for (const name of Object.keys(toolsOf())) assert.deepEqual(toolMetadata[name].profiles, ['coding'])
})

describe('a sandboxed agent', () => {
  const workspace = tree(hits('a ../sandboxes/ops/b'))
  const own = path.join(workspace, '../sandboxes/ops')
  const configWith = (sandbox, ops) => ({
    agents: { defaults: { workspace, sandbox }, entries: { ops: { sandbox: ops } } },
  })
  const list = async (context, root = workspace) =>
    (await toolsOf({ workspaceDir: workspace, agentId: 'ops', ...context }).files_glob({ root, patterns: '*' })).files
  const [all, nonMain, fsPolicy] = [
    configWith({ mode: 'all' }),
    configWith({ mode: 'non-main' }),
    { workspaceOnly: false },
  ]

  for (const [name, context] of [
    ['by default', { sandboxed: true, config: all }],
    ['when only the configuration says so', { config: all }],
    ['when only its session says so', { sandboxed: true, config: {} }],
    ['by its own mode', { config: configWith({ mode: 'off' }, { mode: 'all' }) }],
    ['by its own access', { config: configWith({ mode: 'all', workspaceAccess: 'rw' }, { workspaceAccess: 'none' }) }],
    ['outside its main session', { sessionKey: 'agent:ops:other', config: nonMain }],
    ["as a policy's root", { workspaceDir: own, fsPolicy: { root: workspace }, config: all }],
  ]) {
    test(`is refused the host's workspace ${name}`, () =>
      assert.rejects(list(context), { name: 'ToolAuthorizationError', message: /no access/ }))
  }

  for (const [name, context] of [
    ['with read access', { sandboxed: true, config: configWith({ mode: 'all' }, { workspaceAccess: 'ro' }) }],
    ['if it opts out', { config: configWith({ mode: 'all' }, { mode: 'off' }) }],
    ['if its session opts out', { sandboxed: false, config: all }],
    ['in its main session', { sessionKey: 'agent:ops:main', config: nonMain }],
    [
      'in a renamed main session',
      { sessionKey: 'agent:ops:home', config: { ...nonMain, session: { mainKey: 'Home' } } },
    ],
  ]) {
    test(`reads the host's workspace ${name}`, async () => assert.deepEqual(await list(context), ['a']))
  }

  test("reads the sandbox's own directory, and nothing else", async () => {
    const context = { sandboxed: true, workspaceDir: own, fsPolicy, config: all }
    assert.deepEqual(await list(context, own), ['b'])
    await assert.rejects(list(context), { name: 'ToolAuthorizationError' })
  })
})

describe('every spelling of a deny rule holds from any root', posix, () => {
  const top = tree({ ...hits('w{a,b}[c]/conf/[id]/key w{a,b}[c]/conf/ok other/ok'), link: symlink('w{a,b}[c]') })
  const [real, workspaceDir] = [`${top}/w{a,b}[c]`, `${top}/link`]
  const list = async (deny, root) =>
    (await toolsOf({ workspaceDir }, { deny }).files_glob({ root, patterns: '*' })).files

  for (const rule of [
    './conf/[id]/',
    ' conf//x/../[id] ',
    '{./conf/[id],x}',
    'x\n./conf/[id]',
    '../link/conf/[id]',
    `${real}/conf/{[id],x}`,
    `${workspaceDir}/conf/[id]`,
    `{x,${workspaceDir}/conf/[id]}`,
  ]) {
    test(JSON.stringify(rule.replace(top, '')), async () => {
      assert.deepEqual(await list([rule], `${real}/conf`), ['ok'])
      assert.deepEqual(await list([rule], top), ['other/ok', 'w{a,b}[c]/conf/ok'])
      await assert.rejects(list([rule], `${real}/conf/[id]`), { name: 'ToolAuthorizationError' })
    })
  }

  test('"." hides the workspace and nothing else', async () => assert.deepEqual(await list(['.'], top), ['other/ok']))

  test('an exception still holds from above', async () => {
    assert.deepEqual(await list(['./conf/*', '!conf/ok'], top), ['other/ok', 'w{a,b}[c]/conf/ok'])
  })

  test('a rule can name a directory beside the workspace', async () => {
    for (const rule of ['../other/ok', `${top}/other/ok`]) assert.deepEqual(await list([rule], `${top}/other`), [])
  })
})

test('with persist, the first search uses what another process saved', linux, async () => {
  const root = tree({ 'big.txt': 'plain filler text\n'.repeat(1e6), a: 'needle_one\n' })
  const [persist, bytesRead] = [directoryOf(root), () => Number(/\d+/.exec(fs.readFileSync('/proc/self/io', 'utf8')))]
  await settle()
  execFileSync(process.execPath, [`${project}/dist/cli/main.js`, 'warm', root, '--persist', persist])
  const before = bytesRead()
  const { files } = await toolsOf({}, { persist }).files_search({ root, patterns: 'needle_one', outputMode: 'files' })
  assert.deepEqual([files, bytesRead() - before < 9e6], [['a'], true])
})

test('a persist that is no directory name is refused', () =>
  assert.throws(() => toolsOf({}, { persist: 1 }), /persist/))
