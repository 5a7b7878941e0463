import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { after, before, describe, test } from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { hits, linux, project, settle, tree } from '../support/trees.mjs'

const main = `${project}/dist/cli/main.js`
const served = tree({ ...hits('a .env private/b'), slow: `${'x'.repeat(15)}!y\n`.repeat(200_000) })

describe('the MCP server, with a real client', () => {
  const client = new Client({ name: 'test', version: '1' })
  before(() =>
    client.connect(
      new StdioClientTransport({ command: process.execPath, args: [main, 'mcp', served, '--deny', 'private'] }),
    ),
  )
  after(() => client.close())

  test('lists grep and glob as read-only', async () => {
    const { tools } = await client.listTools()
    assert.deepEqual(
      tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
      [
        ['grep', true],
        ['glob', true],
      ],
    )
  })

  test('says where the root is', () => assert.ok(client.getInstructions().includes(JSON.stringify(served))))

  test('answers a bad call with an error', async () => {
    assert.equal((await client.callTool({ name: 'grep', arguments: { pattern: 'hit', limit: 'many' } })).isError, true)
  })

  test('stops cancelled calls, and serves the next', async () => {
    // More than the pool admits at once: unless their work stops, the last call waits past its time-out.
    const slow = Array.from({ length: 20 }, () =>
      client.callTool({ name: 'grep', arguments: { pattern: '^(x+)+\\1y' } }, { signal: AbortSignal.timeout(200) }),
    )
    assert.ok((await Promise.allSettled(slow)).every(({ status }) => status === 'rejected'))
    const { content } = await client.callTool(
      { name: 'grep', arguments: { pattern: 'HIT', '-i': true } },
      { timeout: 15_000 },
    )
    assert.deepEqual(content, [{ type: 'text', text: 'a' }])
  })
})

for (const ending of ['\n', '']) {
  test(`every request is answered when the input closes after ${JSON.stringify(ending)}`, () => {
    const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } }
    const ids = Array.from({ length: 30 }, (_, index) => index + 1)
    const messages = [
      { id: 0, method: 'initialize', params: hello },
      { method: 'notifications/initialized' },
      ...ids.map((id) => ({ id, method: 'tools/call', params: { name: 'grep', arguments: { pattern: 'hit' } } })),
    ]
    const input = messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\n') + ending
    const options = { input, encoding: 'utf8', timeout: 60_000 }
    const { status, stdout } = spawnSync(process.execPath, [main, 'mcp', tree(hits('a'))], options)
    const answers = stdout
      .trim()
      .split('\n')
      .map(JSON.parse)
      .sort((a, b) => a.id - b.id)
    const texts = answers.slice(1).map(({ id, result }) => [id, result.content[0].text])
    assert.deepEqual([status, texts], [0, ids.map((id) => [id, 'a'])])
  })
}

test('a message too large to read ends the server, though its input stays open', async () => {
  const child = spawn(process.execPath, [main, 'mcp', tree()], { timeout: 30_000 })
  child.stdin.on('error', () => {}).write(Buffer.alloc(10 * 2 ** 20 + 1, 'x'))
  assert.deepEqual(await once(child, 'exit'), [0, null])
})

describe('the saved cache', linux, () => {
  const root = tree({ 'big.txt': 'plain filler text\n'.repeat(3e6), a: 'needle_one\n' })
  const [cwd, home] = [`${root}/..`, tree()]
  const env = { ...process.env, GLOBGREP_CACHE_DIR: '', XDG_CACHE_HOME: home }
  const warm = (...args) => spawnSync(process.execPath, [main, 'warm', 'root', ...args], { cwd, env })
  before(async () => (await settle(), warm(), warm('--persist', 'saved')))

  for (const [line, readsLittle] of [
    ['root', false],
    ['root --persist', true],
    ['--persist root', true],
    ['--persist=saved root', true],
    ['--persist saved root', true],
    ['root --persist saved', true],
    ['root --persist empty', false],
    ['--deny --persist root', false],
  ]) {
    test(`mcp ${line} ${readsLittle ? 'uses it' : 'reads every file'}`, async (context) => {
      const client = new Client({ name: 'test', version: '1' })
      const args = [main, 'mcp', ...line.split(' ')]
      const transport = new StdioClientTransport({ command: process.execPath, args, cwd, env })
      await client.connect(transport)
      context.after(() => client.close())
      const { content } = await client.callTool({ name: 'grep', arguments: { pattern: 'needle_one' } })
      const read = Number(/rchar: (\d+)/.exec(fs.readFileSync(`/proc/${transport.pid}/io`, 'utf8'))[1])
      assert.deepEqual([content[0].text, read < 40e6], ['a', readsLittle])
    })
  }
})

async function grepIn(cwd, args, home) {
  const client = new Client({ name: 'test', version: '1' })
  const env = { HOME: home, USERPROFILE: home }
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [main, 'mcp', ...args], cwd, env }))
  const { content, isError } = await client.callTool({ name: 'grep', arguments: { pattern: 'hit' } })
  await client.close()
  return isError
    ? content[0].text.replace(/^.* with no ROOT.*globgrep mcp \/path\/to\/project$/, 'refused')
    : content[0].text
}

test('a home directory, or one above it, is served only if it is named', async () => {
  const home = tree(hits('project/a'))
  const starts = [
    [home, []],
    [`${home}/..`, []],
    ['/', []],
    [home, ['.']],
    [`${home}/project`, []],
  ]
  const answers = await Promise.all(starts.map(([cwd, args]) => grepIn(cwd, args, home)))
  assert.deepEqual(answers, ['refused', 'refused', 'refused', 'project/a', 'a'])
})
