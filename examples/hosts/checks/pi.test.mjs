// Runs the `pi` command with a scripted model, with the extension and without it.
// The layouts differ, so what is compared is the lines that matched and the paths that were found.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { join, posix } from 'node:path'
import test from 'node:test'
import { awkward, repository, scratch } from './trees.mjs'

const here = (path) => join(import.meta.dirname, path)
const EXTENSION = ['-e', here('../pi.ts')]
const BUILT_IN = ['--tools', 'grep,find']

function pi(cwd, flags, calls) {
  const model = ['-e', here('pi-model.js'), '--model', 'scripted/model']
  const output = execFileSync(here('../node_modules/.bin/pi'), ['--mode', 'json', ...model, ...flags, '-p', 'Go'], {
    cwd,
    env: { PATH: process.env.PATH, HOME: scratch, PI_OFFLINE: '1', CALLS: JSON.stringify(calls) },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 1 << 28,
    timeout: 120_000,
  })
  const answers = []
  for (const line of output.trim().split('\n')) {
    const { type, toolCallId, result, isError } = JSON.parse(line)
    if (type === 'tool_execution_end') answers[toolCallId] = { text: result.content[0].text, isError }
  }
  return answers
}

const body = (text) => text.replace(/\n\n\[.*\]$/s, '')

/** pi prints paths from `path`. */
function piFound(name, { path = '.' }, text) {
  const directory = path.replace(/^@/, '').replace(/\/[^/]+\.ts$/, '')
  const found = name === 'find' ? body(text).split('\n') : (text.match(/^.+?:\d+(?=: )/gm) ?? [])
  return found.map((each) => posix.join(directory, each))
}

function weFound(name, text) {
  if (name === 'find') return body(text).split('\n')
  return body(text)
    .split('\n\n')
    .flatMap((file) => (file.match(/^\d+(?=:)/gm) ?? []).map((line) => `${file.split('\n')[0]}:${line}`))
}

function agrees(label, cwd, calls) {
  const [ours, theirs] = [EXTENSION, BUILT_IN].map((flags) => pi(cwd, flags, calls))
  for (const [index, [name, input]] of calls.entries()) {
    test(`${name} ${label} ${JSON.stringify(input)}`, () => {
      for (const { isError, text } of [ours[index], theirs[index]]) assert.equal(isError, false, text)
      // pi searches .git, and we do not.
      const expected = piFound(name, input, theirs[index].text).filter((path) => !/^\.git[/:]/.test(path))
      assert.ok(expected.length > 0)
      assert.deepEqual(weFound(name, ours[index].text).sort(), expected.sort())
    })
  }
}

agrees('awkward', awkward, [
  ['grep', { pattern: 'needle' }],
  ['grep', { pattern: 'needle', ignoreCase: true }],
  ['grep', { pattern: 'a.b', literal: true }],
  ['grep', { pattern: 'needle\\(a', context: 1 }],
  ['grep', { pattern: 'needle', glob: '*.{txt,yml}' }],
  ['grep', { pattern: 'needle', glob: '!*.txt' }],
  ['grep', { pattern: 'needle', path: 'src', glob: 'deep/**/*.ts' }],
  ['grep', { pattern: 'needle', path: '@src/Store.ts' }],
  ['grep', { pattern: 'needle', path: 'app/[id]' }],
  ['grep', { pattern: 'needle', path: 'dist' }],
  ['grep', { pattern: 'common', path: 'bulk', glob: 'many.txt', limit: 3 }],
  ['find', { pattern: '*.ts' }],
  ['find', { pattern: './*.ts' }],
  ['find', { pattern: '*.{yml,json}' }],
  ['find', { pattern: 'src' }],
  ['find', { pattern: 'src/*' }],
  ['find', { pattern: 'src/*.ts' }],
  ['find', { pattern: '**/src/*.ts' }],
  ['find', { pattern: 'readme*' }],
  ['find', { pattern: 'S*' }],
  ['find', { pattern: 'no newline.txt' }],
  ['find', { pattern: '*.txt', path: 'odd' }],
  ['find', { pattern: '*.ts', path: 'src' }],
])

agrees('repository', repository, [
  ['grep', { pattern: 'copyright', ignoreCase: true, glob: 'LICENSE*' }],
  ['grep', { pattern: 'main()', literal: true, glob: '*.{go,rs}' }],
  ['find', { pattern: '*.md' }],
  ['find', { pattern: 'main.*' }],
])

test('answers are rich, limits hold, and a bad path is an error', () => {
  const [definition, limited, missing, outside] = pi(awkward, EXTENSION, [
    ['grep', { pattern: 'function save' }],
    ['find', { pattern: '*.txt', limit: 2 }],
    ['grep', { pattern: 'needle', path: 'nowhere' }],
    ['grep', { pattern: 'needle', path: join(scratch, 'outside.txt') }],
  ])
  assert.match(definition.text, /^src\/Store\.ts\n1:export function save.*\n2-.*\n3-.*\n4-\}/)
  assert.match(limited.text, /^bulk\/many\.txt\nbulk\/more\.txt\n\n\[.*offset=2/s)
  assert.deepEqual([missing.isError, outside.isError], [true, true])
})
