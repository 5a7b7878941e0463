// The examples of the README and the manual, run in a user's project.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import test from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { transformSync } from 'esbuild'
import { agentTools } from 'globgrep/agent'
import { project, tree } from '../support/trees.mjs'

const root = tree({
  'src/app.ts': 'connect()\n// TODO: retry\n',
  'src/cart.ts': 'class Cart {\n  items = []\n\n  pay() {\n    return total(this.items)\n  }\n}\n',
  'src/price.ts': 'function total(items) {\n  return items.reduce(add, 0)\n}\n',
  '../node_modules/': '',
})

/** Whether the package can now be imported from `root`. */
function install(name, target) {
  const link = path.join(root, '../node_modules', name)
  try {
    fs.symlinkSync(target, link, 'junction')
  } catch (error) {
    if (process.platform !== 'win32') throw error
  }
  return fs.existsSync(`${link}/package.json`)
}

const isInstalled = install('globgrep', project) && install('effect', `${project}/node_modules/effect`)
const withJunctions = { skip: process.platform === 'win32' && !isInstalled && 'needs junctions, which Wine lacks' }

const pages = [
  'README.md',
  ...fs
    .readdirSync(`${project}/docs`)
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
const read = (page) => fs.readFileSync(`${project}/${page}`, 'utf8')
const blocksOf = (page) =>
  Array.from(read(page).matchAll(/^```(\w+)\n([^]*?)^```$/gm), ([, language, text]) => ({ language, text }))

// A `text` block straight after an example is what it prints.
const examples = pages.flatMap((page) =>
  blocksOf(page).flatMap(({ language, text }, index, all) =>
    language === 'ts' ? [{ page, text, next: all[index + 1] }] : [],
  ),
)

test('the README has an example, with its output, for each kind of call', () => {
  assert.deepEqual(
    examples.filter(({ page }) => page === 'README.md').map(({ next }) => next.language),
    ['text', 'text'],
  )
})

test("the README's class gives its output for its case, which is that of the fixture", withJunctions, () => {
  const blocks = blocksOf('README.md')
  const at = blocks.findIndex(({ language }) => language === 'case')
  const [source, written, output] = blocks.slice(at - 1, at + 2).map(({ text }) => text)
  const { files, pattern, path: where } = JSON.parse(written)
  const call = `new Tools(${JSON.stringify(tree(files))}).grep(...${JSON.stringify([pattern, where])})`
  const input = `${transformSync(source, { loader: 'ts' }).code}\nconsole.log(JSON.stringify(${call}))`
  assert.equal(execFileSync(process.execPath, ['--input-type=module'], { cwd: root, input, encoding: 'utf8' }), output)
  assert.deepEqual(JSON.parse(written), JSON.parse(read('fixtures/case.json')))
})

for (const [index, { page, text, next }] of examples.entries()) {
  test(`${page}: example ${index}`, withJunctions, () => {
    const input = transformSync(text, { loader: 'ts' }).code
    const output = execFileSync(process.execPath, ['--input-type=module'], { cwd: root, input, encoding: 'utf8' })
    if (next?.language === 'text') assert.equal(output, next.text)
    else assert.notEqual(output, '')
  })
}

test("the README's MCP configuration starts the server", async (t) => {
  const { command, args } = JSON.parse(blocksOf('README.md').find(({ language }) => language === 'json').text)
    .mcpServers.globgrep
  assert.equal(command, 'node')
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: args.map((arg) => arg.replace('/path/to/globgrep', project).replace('/path/to/project', root)),
    }),
  )
  t.after(() => client.close())
  const { content } = await client.callTool({ name: 'grep', arguments: { pattern: 'TODO' } })
  assert.equal(content[0].text, 'src/app.ts\n1-connect()\n2:// TODO: retry')
})

test("the README's two answers are those that are given", async () => {
  const [heading, ...rows] = blocksOf('README.md')
    .find(({ language }) => language === 'answers')
    .text.split('\n')
  const column = (from, to) =>
    rows
      .map((row) => row.slice(from, to).trimEnd())
      .join('\n')
      .trimEnd()
  const split = heading.indexOf('globgrep')
  const plain = await agentTools(root).grep.execute({ pattern: 'total', output_mode: 'content' })
  const rich = await agentTools(root, { answers: 'rich' }).grep.execute({ pattern: 'total' })
  assert.deepEqual([column(0, split), column(split)], [plain.content, rich.content])
})

test("the README's question has the answer that is given", async () => {
  const [question, answer] = blocksOf('README.md')
    .find(({ language }) => language === 'question')
    .text.trim()
    .split(/ {2,}/)
  const { Workspace } = await import('globgrep')
  assert.equal((await new Workspace(root).search(question, { limit: 1 })).text, answer)
})

test('every link between pages leads to a file', () => {
  const targets = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\(([\w./-]+)[#)]/g), ([, link]) => path.join(project, page, '..', link)),
  )
  assert.ok(targets.length > 0)
  assert.deepEqual(
    targets.filter((target) => !fs.existsSync(target)),
    [],
  )
})
