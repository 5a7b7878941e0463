// Each limit of docs/behaviour.md, in a process that is killed past 1.5 GB of memory or 30 s of processor time.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { hits, inProcess, limited, linux, tree } from './support/trees.mjs'

const MIB = 2 ** 20
const capped = (script, input) =>
  inProcess(script, input, { under: [...limited('-d 1500000'), ...limited('-t 30')], env: { GLOBGREP_THREADS: '2' } })

/** Text at both ends, and between them a hole that takes no disk. */
const oneLine = (bytes) => (file) => {
  fs.writeFileSync(file, 'x'.repeat(9000))
  fs.truncateSync(file, bytes)
  fs.appendFileSync(file, 'hit\n')
}

test('patterns and globs are refused just past each limit, on any thread', linux, () => {
  const rows = capped(
    async ({ Workspace, input }) => {
      const workspace = new Workspace(input)
      const nested = (depth, open, close) => `${open.repeat(depth)}hit${close.repeat(depth)}`
      const cases = {
        size: ['grep', 'a'.repeat(2 ** 20), ['a'.repeat(2 ** 20), 'a'], { syntax: 'literal' }],
        compiled: ['grep', '(\\w{10}){10}', '(\\w{1000}){1000}'],
        counted: ['grep', '((a{10}){10}){10}', '((a{1000}){1000}){1000}', { syntax: 'javascript' }],
        nesting: ['grep', nested(240, '(', ')'), nested(251, '(', ')')],
        flood: ['grep', nested(240, '(', ')'), nested(400_000, '(', ')'), { syntax: 'javascript' }],
        backtracking: ['grep', nested(55, '(?=', ')'), nested(61, '(?=', ')')],
        globSize: ['glob', '*a'.repeat(2 ** 19), '*a'.repeat(2 ** 19 + 1)],
        globNesting: ['glob', nested(250, '{', '}'), nested(251, '{', '}')],
        braces: ['glob', '{0,1,2,3,4,5,6,7,8,9}'.repeat(4), '{a,b}'.repeat(60)],
        brackets: ['glob', '['.repeat(250), '['.repeat(2 ** 20)],
        parentheses: ['glob', '@('.repeat(1000), '@('.repeat(2 ** 19)],
        classes: ['grep', '\\w'.repeat(100), '\\w'.repeat(2 ** 19)],
        manyClasses: ['grep', Array(100).fill('\\pL'), Array(300_000).fill('\\pL')],
        foldedClasses: ['grep', '[\\s\\S]'.repeat(20), '[\\s\\S]'.repeat(100_000), { ignoreCase: true }],
        foldedByFlag: ['grep', '(?i)[a[^b]]', `(?i)${'[a[^b]]'.repeat(100_000)}`],
        surrogates: ['grep', '[\\uDC00]', `[${'\\uDC00'.repeat(100_000)}]`, { syntax: 'javascript' }],
      }
      const outcome = (call) =>
        Promise.resolve()
          .then(call)
          .then(
            ({ complete }) => complete,
            ({ code }) => code,
          )
      const all = {}
      for (const [name, [method, within, past, options]] of Object.entries(cases)) {
        const calls = [within, past].flatMap((pattern) =>
          [method, `${method}Sync`].map((twin) => () => workspace[twin](pattern, options)),
        )
        all[name] = [...new Set(await Promise.all(calls.map(outcome)))].join(' ')
      }
      return all
    },
    tree(hits('a')),
  )
  const [argument, pattern, glob] = ['ARGUMENT', 'PATTERN', 'GLOB'].map((code) => `true INVALID_${code}`)
  assert.deepEqual(rows, {
    size: argument,
    compiled: pattern,
    counted: pattern,
    nesting: pattern,
    flood: pattern,
    backtracking: pattern,
    globSize: argument,
    globNesting: glob,
    braces: glob,
    brackets: glob,
    parentheses: glob,
    classes: pattern,
    manyClasses: pattern,
    foldedClasses: pattern,
    foldedByFlag: pattern,
    surrogates: pattern,
  })
})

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

test('a result ends at 64 MiB, context included, and the next page goes on from there', linux, () => {
  const root = tree({ f: `${'x'.repeat(1023)}\n`.repeat(80_000) })
  const seen = capped(async ({ Tools, Workspace, input }) => {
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
  const { first, second, context, tools } = seen
  assert.ok(first.truncated && first.count > 55_000 && first.count <= 65_536, `${first.count} entries`)
  assert.deepEqual(second, { count: 80_000 - first.count, first: first.count + 1, truncated: false })
  assert.ok(context.truncated && context.count >= 1 && context.count < 14, `${context.count} entries`)
  assert.deepEqual(tools, [true, 'The result is over 64 MiB, and was cut there.'])
})
