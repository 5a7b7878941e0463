// Calls the tools of deepagents' file system middleware over its backend, which spawns ripgrep, and over ours.

import assert from 'node:assert/strict'
import test from 'node:test'
import { createFilesystemMiddleware, FilesystemBackend } from 'deepagents'
import { GlobgrepBackend } from '../deepagents.ts'
import { awkward, repository } from './trees.mjs'

async function call(backend, name, input) {
  const { tools } = createFilesystemMiddleware({ backend })
  const answer = await tools.find((tool) => tool.name === name).invoke(input)
  return answer.content ?? answer
}

/** deepagents keeps the CR of a line, and orders files in another way. */
const lines = (answer) => answer.replaceAll('\r', '').split('\n').sort()

function agrees(options, name, input) {
  test(`${name} ${options.rootDir === awkward ? 'awkward' : 'repository'} ${JSON.stringify(input)}`, async () => {
    const expected = await call(new FilesystemBackend(options), name, input)
    assert.match(expected, /^\//m)
    assert.deepEqual(lines(await call(new GlobgrepBackend(options), name, input)), lines(expected))
  })
}

const virtual = { rootDir: awkward, virtualMode: true }
for (const input of [
  { pattern: 'needle' },
  { pattern: 'a.b(c)' },
  { pattern: '--needle' },
  { pattern: 'needle', path: '/src', output_mode: 'count' },
  { pattern: 'needle', path: 'src/Store.ts' },
  { pattern: 'needle', path: '/app/[id]' },
  { pattern: 'needle', path: '/linked' },
  { pattern: 'needle', path: '/dist' },
  { pattern: 'needle', glob: '*.{txt,yml}' },
  { pattern: 'needle', glob: '!*.txt', output_mode: 'files_with_matches' },
  { pattern: 'common', path: '/bulk/many.txt', max_count: 3 },
]) {
  agrees(virtual, 'grep', input)
}
for (const input of [{ pattern: '**/*.{ts,js}' }, { pattern: '/*' }, { pattern: '*.txt', path: '/odd' }]) {
  agrees(virtual, 'glob', input)
}
agrees({ rootDir: awkward }, 'grep', { pattern: 'needle', path: `${awkward}/src` })
agrees({ rootDir: awkward }, 'grep', { pattern: 'needle', path: 'odd' })
agrees({ rootDir: awkward }, 'glob', { pattern: '**/*.md' })

const real = { rootDir: repository, virtualMode: true }
agrees(real, 'grep', { pattern: 'Copyright' })
agrees(real, 'grep', { pattern: 'main()', glob: '*.{go,rs}' })
agrees(real, 'glob', { pattern: '*/*.{go,rs,md}' })

test('a path that is missing or outside the root is an error, not "No matches"', async () => {
  const backend = new GlobgrepBackend(virtual)
  assert.match(await call(backend, 'grep', { pattern: 'needle', path: '/nowhere' }), /does not exist/)
  assert.match((await backend.grep('needle', '/../outside.txt')).error, /outside the/)
})

test('without virtualMode, no path means the root', async () => {
  const { matches } = await new GlobgrepBackend({ rootDir: awkward }).grep('a.b(c)', '/')
  assert.deepEqual(matches, [{ path: `${awkward}/README.md`, line: 3, text: 'A needle, and a.b(c) as text.' }])
})
