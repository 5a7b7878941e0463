// The package is small, needs no other, and holds nothing that OpenClaw's audit reports.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { project, tree } from '../support/trees.mjs'

const read = (file) => fs.readFileSync(`${project}/${file}`, 'utf8')
const manifest = JSON.parse(read('package.json'))

function filesIn(path) {
  if (fs.statSync(`${project}/${path}`).isFile()) return [path]
  return fs.readdirSync(`${project}/${path}`).flatMap((name) => filesIn(`${path}/${name}`))
}

const listed = manifest.files.filter((path) => !path.endsWith('.node'))
const shipped = ['package.json', 'README.md', 'LICENSE', ...listed].flatMap(filesIn)
const scripts = shipped.filter((file) => /\.[cm]?js$/.test(file))
const holding = (pattern, files) => files.filter((file) => pattern.test(read(file)))

test('all but the addon is under 3 MB, with no dependency', () => {
  const bytes = shipped.reduce((sum, file) => sum + fs.statSync(`${project}/${file}`).size, 0)
  assert.ok(bytes < 3e6, `${bytes} bytes`)
  assert.deepEqual([manifest.dependencies, manifest.peerDependencies], [undefined, undefined])
})

test('the MCP server runs from the shipped files alone', async (t) => {
  const addons = fs.readdirSync(project).filter((name) => name.endsWith('.node'))
  const copies = [...shipped, ...addons].map((file) => [file, (to) => fs.copyFileSync(`${project}/${file}`, to)])
  const args = [`${tree(Object.fromEntries(copies))}/${manifest.bin.globgrep}`, 'mcp', tree({ 'a.txt': 'hit\n' })]
  const client = new Client({ name: 'test', version: '1' })
  t.after(() => client.close())
  await client.connect(new StdioClientTransport({ command: process.execPath, args }))
  const { content } = await client.callTool({ name: 'grep', arguments: { pattern: 'hit' } })
  assert.equal(content[0].text, 'a.txt')
})

test('the SDK is in one chunk, which nothing imports until it is needed', () => {
  const [chunk, ...others] = holding(/node_modules\/@modelcontextprotocol/, scripts)
  assert.deepEqual(others, [])
  const name = chunk.split('/').at(-1)
  assert.deepEqual(holding(new RegExp(`(from|import) "[^"]*${name}"`), scripts), [])
  assert.ok(read(manifest.bin.globgrep).includes(`import("./${name}")`))
})

test('each bundled package has its licence', () => {
  const sources = scripts.flatMap((file) => [...read(file).matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm)])
  const noticed = Array.from(read('dist/cli/NOTICES.txt').matchAll(/^==== (\S+)/gm), ([, name]) => name)
  assert.ok(noticed.includes('@modelcontextprotocol/server'))
  assert.deepEqual(new Set(noticed), new Set(sources.map(([, name]) => name)))
})

test('the shipped types import no package', () => {
  const types = shipped.filter((file) => /\.d\.c?ts$/.test(file))
  assert.ok(types.includes('dist/cli/mcp.d.ts'))
  assert.deepEqual(holding(/^(import|export) .*from ['"](?!\.|node:)|import\(['"](?!\.|node:)/m, types), [])
})

for (const [what, pattern] of [
  ['eval or new Function', /\beval\s*\(|new\s+Function\s*\(/],
  ['network call', /\b(fetch|post|http\.request|WebSocket)\s*\(/i],
  ['text that looks obfuscated', /(\\x[\da-f]{2}){6}|[a-z\d+/=]{200}/i],
]) {
  test(`shipped JavaScript has no ${what}`, () => assert.deepEqual(holding(pattern, scripts), []))
}
