// Which directories the MCP server searches.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { hits, project, tree } from '../support/trees.mjs'

const home = tree(hits('api/a wéb/b other/c'))
const uriOf = (name) => ({ uri: name.includes(':') ? name : pathToFileURL(`${home}/${name}`).href })

/** `roots` gives the client's, by their names. */
async function connect(t, { args = [], roots, cwd = home, options }) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: roots ? { roots: { listChanged: true } } : {}, ...options },
  )
  if (roots) client.setRequestHandler('roots/list', () => ({ roots: roots().map(uriOf) }))
  const env = { HOME: home, USERPROFILE: home }
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [`${project}/dist/cli/main.js`, 'mcp', ...args],
      cwd,
      env,
    }),
  )
  t.after(() => client.close())
  return {
    client,
    files: async () => (await client.callTool({ name: 'grep', arguments: { pattern: 'hit' } })).content[0].text,
  }
}

test('it takes several roots, which may start with ~, and no client can widen them', async (t) => {
  const { files } = await connect(t, { args: ['~/api', '~/wéb'], roots: () => ['.'] })
  assert.equal(await files(), 'api/a\nwéb/b')
})

test("with no ROOT it follows the client's roots, and its descriptions do too", async (t) => {
  let roots = ['api', 'wéb', 'missing']
  const { client, files } = await connect(t, { roots: () => roots })
  assert.equal(await files(), 'api/a\nwéb/b')
  roots = ['other']
  await client.sendRootsListChanged()
  assert.equal(await files(), 'c')
  assert.match((await client.listTools()).tools[0].description, /other$/)
})

test('roots that cannot be searched are an error, and not a search of the working directory', async (t) => {
  const { files } = await connect(t, { roots: () => ['missing'], cwd: `${home}/api` })
  assert.match(await files(), /^The client's roots cannot be searched.*missing/)
})

for (const [name, settings] of Object.entries({
  'has no roots': { roots: () => [] },
  'fails to list its roots': { roots: () => assert.fail() },
  'speaks the modern protocol': {
    roots: () => ['other'],
    options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  },
})) {
  test(`it keeps to its working directory if the client ${name}`, async (t) => {
    assert.equal(await (await connect(t, { ...settings, cwd: `${home}/api` })).files(), 'a')
  })
}

test('a word after --persist is its directory, and the flag may come last', async (t) => {
  fs.mkdirSync(`${home}/saved`)
  assert.equal(await (await connect(t, { args: ['--persist', 'saved', 'api'] })).files(), 'a')
  assert.equal(await (await connect(t, { args: ['api', 'other', '--persist'] })).files(), 'api/a\nother/c')
})
