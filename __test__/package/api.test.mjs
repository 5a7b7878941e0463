// docs/api.md lists what the package has, and nothing else. The types are read by TypeScript's own checker.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { resolve } from 'node:path'
import test, { after } from 'node:test'
import { API, SymbolFlags } from 'typescript/sync'
import { project, tree } from '../support/trees.mjs'

const read = (file) => fs.readFileSync(`${project}/${file}`, 'utf8')
const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1])
const assertSame = (listed, real) => assert.deepEqual([...new Set(listed)].toSorted(), [...new Set(real)].toSorted())

const section = (title) => read('docs/api.md').split(`\n## ${title}\n`)[1].split('\n## ')[0]
/** Each cell becomes the list of its code spans, less those in a remark in parentheses. */
const table = (title) =>
  all(section(title), /^\|(.*)\|$/gm)
    .slice(2)
    .map((row) => row.split('|').map((cell) => all(cell.replaceAll(/ \([^)]*\)/g, ''), /`([^`]+)`/g)))

const manifest = JSON.parse(read('package.json'))
const entries = Object.entries(manifest.exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => ({ name: `globgrep${path.slice(1)}`, file: resolve(project, types) }))
// The parameters and results of `SearchTools` are public, though they are not exported.
const files = [...entries.map(({ file }) => file), resolve(project, 'dist/compat/types.d.ts')]

// The page is the same on every system, so Windows loses nothing.
if (process.platform === 'win32') {
  await test('the API page', { skip: "TypeScript's checker does not answer under Wine" })
  process.exit()
}

const api = new API({ cwd: project })
after(() => api.close())
const config = resolve(tree({ 'tsconfig.json': JSON.stringify({ files }) }), 'tsconfig.json')
const [{ checker }] = api.createSnapshot({ openProjects: [config] }).getProjects()

const exportsOf = (file) => checker.getExportsOfModule(checker.getSymbolOfSourceFile(file))
const original = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
const isOurs = ({ name, declarations }) =>
  /^[a-z~]/.test(name) && declarations.some(({ path }) => !/node_modules|\/lib\.[^/]*$/.test(path))
const types = new Map(
  files
    .flatMap(exportsOf)
    .map(original)
    .filter(({ flags }) => flags & SymbolFlags.Type)
    .map((symbol) => [symbol.name, checker.getDeclaredTypeOfSymbol(symbol)])
    .filter(([, type]) => !type.isUnionType())
    .map(([name, type]) => [name, checker.getPropertiesOfType(type).filter(isOurs)]),
)

function withDefault(member) {
  const comment = checker.getDocumentationCommentOfSymbol(member)
  const value = /Default (true|false|\d+|Infinity|"[^"]*")/.exec(comment)?.[1]
  return value ? `${member.name} = ${value}` : member.name
}

test('entry points, and what each exports', async () => {
  const rows = new Map(table('Entry points').map(([[name], ...cells]) => [name, cells]))
  assertSame(
    rows.keys(),
    entries.map(({ name }) => name),
  )
  for (const { name, file } of entries) {
    const [values, typeNames] = rows.get(name)
    assertSame(values, Object.keys(await import(name)))
    assertSame(
      [...values, ...typeNames],
      exportsOf(file).map((symbol) => symbol.name),
    )
  }
})

test('functions and methods', async () => {
  let owner
  const listed = table('Calls')
    .flatMap(([calls]) => calls.map((call) => call.replace(/^new |\(.*/g, '')))
    .map((name) => (name.startsWith('.') ? owner + name : (owner = name)))
  const modules = await Promise.all(entries.map(({ name }) => import(name)))
  const functions = modules
    .flatMap(Object.entries)
    .filter(([name, value]) => typeof value === 'function' && name !== 'SearchError')
  const membersOf = (name) => (types.get(name) ?? []).map((member) => `${name}.${member.name}`)
  assertSame(
    listed,
    functions.flatMap(([name]) => [name].concat(membersOf(name))),
  )
})

test('options with their defaults, and result fields', () => {
  const rows = new Map([...table('Options'), ...table('Results')].map(([[name], ...cells]) => [name, cells]))
  const listed = (name) => rows.get(name)[0].flatMap(listed).concat(rows.get(name)[1])
  assertSame([...rows.keys(), 'Workspace', 'Tools'], types.keys())
  for (const name of rows.keys()) assertSame([name, ...listed(name)], [name, ...types.get(name).map(withDefault)])
})

test('error codes', () => {
  const code = checker.getTypeOfSymbol(types.get('SearchError').find(({ name }) => name === 'code'))
  assertSame(
    all(section('Results'), /`([A-Z_]+)`/g),
    code.getTypes().map(({ value }) => value),
  )
})

test('commands', () => {
  const help = execFileSync(process.execPath, [`${project}/${manifest.bin.globgrep}`, '--help'], { encoding: 'utf8' })
  assertSame(
    table('Commands').flatMap(([names]) => names),
    all(help, /^ +(globgrep \w+)/gm),
  )
})

test("the OpenClaw plugin's tools and settings", () => {
  const { contracts, configSchema } = JSON.parse(read('openclaw.plugin.json'))
  const [[, tools], [, settings]] = table('OpenClaw')
  const real = Object.entries(configSchema.properties).map(([name, schema]) =>
    'default' in schema ? `${name} = ${JSON.stringify(schema.default)}` : name,
  )
  assertSame(tools, contracts.tools)
  assertSame(settings, real)
})

test('environment variables', () => {
  const sources = ['src', 'js']
    .flatMap((top) => fs.readdirSync(`${project}/${top}`, { recursive: true }).map((name) => `${top}/${name}`))
    .filter((name) => /(?<!tests)\.(rs|c?ts)$/.test(name))
  const code = sources.map((name) => read(name)).join('\n')
  // As `env.NAME`, `env::var("NAME")`, `read('NAME')` or `{ NAME: value } = process.env`.
  const direct = all(code, /(?:\benv\.|env::var(?:_os)?\("|\bread\(')([A-Z_]+)\b/g)
  const destructured = all(code, /\{([^{}]*)\} = process\.env\b/g).flatMap((names) => all(names, /\b([A-Z_]+)\b/g))
  assertSame(
    table('Environment').flatMap(([names]) => names),
    [...direct, ...destructured],
  )
})
