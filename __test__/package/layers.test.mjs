// The layers of docs/architecture.md, checked against the source.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { project } from '../support/trees.mjs'

const manual = fs.readFileSync(`${project}/docs/architecture.md`, 'utf8')
const layers = /```layers\r?\n([^`]*)```/
  .exec(manual)[1]
  .trim()
  .split('\n')
  .map((line) => line.trim().split(/\s+/))
const layerOf = (module) => layers.findIndex((layer) => layer.includes(module))

/** The top-level modules that Rust source names, as in `crate::a::B`, `crate::{a, b::C}` or `super::super::a`. */
function modulesUsedBy(source, depth) {
  const fromTop = new RegExp(`(?:\\bcrate::|(?<!::)(?:super::){${depth}})(\\w+|\\{[^;]*)`, 'g')
  const named = [...source.replace(/\/\/.*/g, '').matchAll(fromTop)].flatMap(([, path]) => path.match(/\w+/g))
  return named.filter((name) => layerOf(name) >= 0)
}

/** For each top-level module, the others that it uses. A module's tests may drive it through the engine. */
function dependencies() {
  const uses = new Map()
  for (const file of fs
    .readdirSync(`${project}/src`, { recursive: true })
    .filter((name) => /(?<!tests)\.rs$/.test(name))) {
    const path = file.replace(/([/\\]mod)?\.rs$/, '').split(/[/\\]/)
    const used = modulesUsedBy(fs.readFileSync(`${project}/src/${file}`, 'utf8'), path.length)
    uses.set(path[0], new Set([...(uses.get(path[0]) ?? []), ...used.filter((name) => name !== path[0])]))
  }
  uses.delete('lib')
  return uses
}

/** The modules that are left after dropping, again and again, those that use none of the others. */
function inCycles(uses) {
  const left = new Map([...uses].filter(([, used]) => [...used].some((name) => uses.has(name))))
  return left.size === uses.size ? [...left.keys()] : inCycles(left)
}

test('every module has a layer', () => {
  assert.deepEqual([...dependencies().keys()].sort(), layers.flat().sort())
})

test('no module uses a higher layer', () => {
  const upward = ([module, used]) =>
    [...used].filter((name) => layerOf(name) < layerOf(module)).map((name) => `${module} uses ${name}`)
  assert.deepEqual([...dependencies()].flatMap(upward), [])
})

test('the modules form no cycle', () => {
  assert.deepEqual(inCycles(dependencies()), [])
})

test('the check sees a cycle, however the import is spelt', () => {
  const uses = new Map([
    ['error', modulesUsedBy('use crate::{limits::DEPTH, text};', 1)],
    ['limits', modulesUsedBy('fn f() -> super::error::Error {}', 1)],
  ])
  assert.deepEqual(inCycles(uses), ['error', 'limits'])
})

test('in TypeScript, the core imports no adapter, and only the command line imports another adapter', () => {
  const folders = fs.readdirSync(`${project}/js`).filter((name) => !name.includes('.'))
  const crossings = folders.flatMap((folder) => {
    const files = fs.readdirSync(`${project}/js/${folder}`, { recursive: true }).filter((name) => name.endsWith('ts'))
    const code = files.map((name) => fs.readFileSync(`${project}/js/${folder}/${name}`, 'utf8')).join('\n')
    const imported = [...code.matchAll(/'(?:\.\.\/)+(\w+)\//g)].map(([, other]) => other)
    return [...new Set(imported)].filter((other) => other !== 'core').map((other) => `${folder} imports ${other}`)
  })
  assert.deepEqual(crossings.sort(), ['cli imports agent', 'cli imports ripgrep'])
})
