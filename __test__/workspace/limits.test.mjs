// Each limit of docs/behaviour.md, in a process that is killed past 1.5 GB of memory or 30 s of processor time.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { before, describe, test } from 'node:test'
import { hits, inNewProcess, limited, linux, tree } from '../support/trees.mjs'

const MIB = 2 ** 20
const capped = (script, input) =>
  inNewProcess(script, input, {
    under: [...limited('-d 1500000'), ...limited('-t 30')],
    env: { GLOBGREP_THREADS: '2' },
  })

/** Text at both ends, and between them a hole that takes no disk. */
const oneLine = (bytes) => (file) => {
  fs.writeFileSync(file, 'x'.repeat(9000))
  fs.truncateSync(file, bytes)
  fs.appendFileSync(file, 'hit\n')
}

const nested = (depth, open, close) => `${open.repeat(depth)}hit${close.repeat(depth)}`
const javascript = { syntax: 'javascript' }

// Each row has an input within the limit, and one past it.
for (const [limit, code, method, within, past, options] of [
  ['the size of patterns', 'INVALID_ARGUMENT', 'grep', 'a'.repeat(MIB), ['a'.repeat(MIB), 'a'], { syntax: 'literal' }],
  ['compiled size', 'INVALID_PATTERN', 'grep', '(\\w{10}){10}', '(\\w{1000}){1000}'],
  ['counted repeats', 'INVALID_PATTERN', 'grep', '((a{10}){10}){10}', '((a{1000}){1000}){1000}', javascript],
  ['nested groups', 'INVALID_PATTERN', 'grep', nested(240, '(', ')'), nested(251, '(', ')')],
  ['nested JavaScript groups', 'INVALID_PATTERN', 'grep', nested(240, '(', ')'), nested(400_000, '(', ')'), javascript],
  ['nested lookaheads', 'INVALID_PATTERN', 'grep', nested(55, '(?=', ')'), nested(61, '(?=', ')')],
  ['the size of globs', 'INVALID_ARGUMENT', 'glob', '*a'.repeat(2 ** 19), '*a'.repeat(2 ** 19 + 1)],
  ['nested braces', 'INVALID_GLOB', 'glob', nested(250, '{', '}'), nested(251, '{', '}')],
  ['brace expansion', 'INVALID_GLOB', 'glob', '{0,1,2,3,4,5,6,7,8,9}'.repeat(4), '{a,b}'.repeat(60)],
  ['open brackets', 'INVALID_GLOB', 'glob', '['.repeat(250), '['.repeat(MIB)],
  ['open parentheses', 'INVALID_GLOB', 'glob', '@('.repeat(1000), '@('.repeat(2 ** 19)],
  ['classes in one pattern', 'INVALID_PATTERN', 'grep', '\\w'.repeat(100), '\\w'.repeat(2 ** 19)],
  ['classes in many patterns', 'INVALID_PATTERN', 'grep', Array(100).fill('\\pL'), Array(300_000).fill('\\pL')],
  [
    'classes under ignoreCase',
    'INVALID_PATTERN',
    'grep',
    '[\\s\\S]'.repeat(20),
    '[\\s\\S]'.repeat(100_000),
    { ignoreCase: true },
  ],
  ['classes under (?i)', 'INVALID_PATTERN', 'grep', '(?i)[a[^b]]', `(?i)${'[a[^b]]'.repeat(100_000)}`],
  ['surrogates in a class', 'INVALID_PATTERN', 'grep', '[\\uDC00]', `[${'\\uDC00'.repeat(100_000)}]`, javascript],
]) {
  test(`${method} works within the limit on ${limit} and refuses past it, on any thread`, linux, () => {
    // The patterns are too long for a command line.
    const root = tree({ ...hits('a'), '../call.json': JSON.stringify({ method, within, past, options }) })
    assert.deepEqual(capped(callWithinAndPast, root), [true, true, code, code])
  })
}

/** Gives `complete` or the error's code, for the asynchronous and the synchronous call with each input. */
async function callWithinAndPast({ Workspace, require, input }) {
  const { method, within, past, options } = require(`${input}/../call.json`)
  const workspace = new Workspace(input)
  const outcome = async (twin, pattern) => {
    try {
      return (await workspace[twin](pattern, options)).complete
    } catch (error) {
      return error.code
    }
  }
  return Promise.all([within, past].flatMap((pattern) => [outcome(method, pattern), outcome(`${method}Sync`, pattern)]))
}

test('a line, a multiline file or an ignore file that is too large is skipped alone', linux, () => {
  const root = tree({
    ...hits('a z'),
    huge: oneLine(4096 * MIB),
    long: oneLine(255 * MIB),
    'd/.gitignore': oneLine(16 * MIB),
  })
  const results = capped(async ({ Workspace, input }) => {
    const workspace = new Workspace(input)
    return [{}, { multiline: true }].map((options) => workspace.grepFilesSync('hit', options))
  }, root)
  for (const { files, skipped, complete } of results) {
    assert.deepEqual([files, complete], [['a', 'long', 'z'], false])
    assert.deepEqual(
      skipped,
      ['d/.gitignore', 'huge'].map((path) => ({ path, reason: 'too-large' })),
    )
  }
})

test('a line with too many matches, or too much backtracking, is skipped alone', linux, () => {
  const root = tree({ dense: 'e'.repeat(5e6), hard: `${'x'.repeat(60)}!y\n`, z: 'e\n' })
  const { text, skipped } = capped(
    async ({ Workspace, input }) => new Workspace(input).grep('e|^(x+)+\\1y', { maxLineLength: Infinity }),
    root,
  )
  assert.equal(text, 'z:1:e')
  assert.deepEqual(
    skipped.map(({ path }) => path),
    ['dense', 'hard'],
  )
})

test('the walk stops at a depth of 1,000', linux, () => {
  const results = capped(async ({ Workspace, require, input }) => {
    const { mkdirSync, writeFileSync } = require('node:fs')
    for (let depth = 1; depth <= 1001; depth++) {
      mkdirSync(`${input}/${'d/'.repeat(depth)}`)
      if (depth >= 1000) writeFileSync(`${input}/${'d/'.repeat(depth)}f`, 'hit\n')
    }
    await require('node:timers/promises').setTimeout(2100)
    // The first search reads everything, the second fills the cache and the third uses it.
    const workspace = new Workspace(input, { cache: 'watch' })
    return [await workspace.grepFiles('hit'), await workspace.grepFiles('hit'), workspace.grepFilesSync('hit')]
  }, tree())
  for (const { files, skipped } of results) {
    assert.deepEqual(
      [files, skipped],
      [[`${'d/'.repeat(1000)}f`], [{ path: `${'d/'.repeat(1000)}d`, reason: 'too-deep' }]],
    )
  }
})

describe('a result ends at 64 MiB', linux, () => {
  let seen
  before(() => {
    const root = tree({ f: `${'x'.repeat(1023)}\n`.repeat(80_000) })
    seen = capped(async ({ Tools, Workspace, input }) => {
      const workspace = new Workspace(input)
      const page = (options) => {
        const { matches, truncated, nextOffset } = workspace.grepSync('^x', options)
        return { count: matches.length, first: matches[0].line, truncated, nextOffset }
      }
      const [first, { content, isError }] = [page(), new Tools(input).grep('x')]
      return {
        first,
        second: page({ offset: first.nextOffset }),
        context: page({ context: 5000 }),
        tools: [isError, content.split('\n', 1)[0]],
      }
    }, root)
  })

  test('the first page is cut there', () => {
    const { truncated, count } = seen.first
    assert.ok(truncated && count > 55_000 && count <= 65_536, `${count} entries`)
  })

  test('the next page goes on from there', () => {
    const { first, second } = seen
    assert.deepEqual(second, { count: 80_000 - first.count, first: first.count + 1, truncated: false })
  })

  test('context counts towards it', () => {
    const { truncated, count } = seen.context
    assert.ok(truncated && count >= 1 && count < 14, `${count} entries`)
  })

  test('Tools reports the cut as an error', () => {
    assert.deepEqual(seen.tools, [true, 'The result is over 64 MiB, and was cut there.'])
  })
})
