// Output against ripgrep's, and results against themselves under other pages and thread counts.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import test from 'node:test'
import { rgPath } from '@vscode/ripgrep'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { joined, oneOf, regexes, runs } from '../support/generate.mjs'
import { inNewProcess, tree } from '../support/trees.mjs'

const line = joined(oneOf([...'aabbcAB1 _-.é', 'abc', 'É', '😀']), 6)
const texts = fc.sample(
  joined(
    line.map((text) => `${text}\n`),
    25,
  ),
  { seed: 5, numRuns: 6 },
)
const root = tree(
  Object.fromEntries(
    ['a/x.py', 'a-b.rs', 'a.py', 'b/c/d.js', 'b/e.py', 'z'].map((name, index) => [name, texts[index]]),
  ),
)
const workspace = new Workspace(root)

function ripgrep(args, cwd = root) {
  const common = ['--no-config', '--sort=path', '--no-heading', '-H', '--path-separator=/']
  const { stdout, stderr } = spawnSync(rgPath, [...common, ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 1 << 28,
  })
  assert.equal(stderr, '')
  return stdout.replace(/\n$/, '')
}

const atoms = String.raw`a a b b c abc A é . \w \W \d \s [ab] [^a] \p{Lu} [[:alpha:]] \- \x61`
const patterns = regexes(atoms, '( (?: (?i:', String.raw`^ $ \b \< \>`)
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 })
const options = fc.record({
  ignoreCase: fc.boolean(),
  invert: oneOf([false, false, true]),
  whole: optional(oneOf('word line')),
  before: optional(fc.nat(3)),
  after: optional(fc.nat(3)),
  type: optional(oneOf('py js')),
})

function flags({ ignoreCase, invert, whole, before, after, type }) {
  return [
    ignoreCase && '-i',
    invert && '-v',
    whole && `--${whole}-regexp`,
    before && `-B${before}`,
    after && `-A${after}`,
    type && `-t${type}`,
  ].filter(Boolean)
}

test('lines, context, files and counts are what ripgrep prints', () => {
  const property = fc.property(patterns, options, (pattern, chosen) => {
    const args = [...flags(chosen), '-e', pattern]
    assert.equal(workspace.grepSync(pattern, chosen).text, ripgrep(['-n', ...args]))
    assert.equal(workspace.grepFilesSync(pattern, chosen).text, ripgrep(['-l', ...args]))
    assert.equal(workspace.grepCountsSync(pattern, chosen).text, ripgrep(['-c', ...args]))
  })
  fc.assert(property, runs(150))
})

test('long runs of rare characters are found wherever they lie', () => {
  const runsOf = tree({ f: fc.sample(joined(oneOf([...'AAB112-é x\n']), 9000, '', 9000), { seed: 2, numRuns: 1 })[0] })
  for (const pattern of ['[A-Z]{5}', '[AB]{3}\\d{2}', 'x\\d{2}-?[A-Zé]{3,}', '\\b[A-Z0-9]{6}\\b', '(?:[A-Z]\\d){3}']) {
    const expected = ripgrep(['-n', pattern], runsOf)
    assert.ok(expected && new Workspace(runsOf).grepSync(pattern).text === expected, pattern)
  }
})

test('ranges are the matches that ripgrep finds', () => {
  const property = fc.property(patterns, (pattern) => {
    const parts = workspace
      .grepSync(pattern)
      .matches.flatMap(({ path, text, ranges }) => ranges.map((range) => `${path}:${text.slice(...range)}`))
    const nonEmpty = (all) => all.filter((part) => part && !part.endsWith(':'))
    assert.deepEqual(nonEmpty(parts), nonEmpty(ripgrep(['-o', '-e', pattern]).split('\n')))
  })
  fc.assert(property, runs(150))
})

test('multiline matches touch the lines that ripgrep prints', () => {
  const spanning = fc.tuple(
    oneOf(atoms),
    oneOf(String.raw`\n \n+ \s+ .*\n.* (?s:.){3} $\n^`),
    oneOf([...atoms.split(' '), '']),
  )
  const property = fc.property(spanning, fc.nat(2), (parts, context) => {
    const pattern = parts.join('')
    assert.equal(
      workspace.grepSync(pattern, { multiline: true, context }).text,
      ripgrep(['-nU', `-C${context}`, '-e', pattern]),
    )
  })
  fc.assert(property, runs(150))
})

test('lookaround and backreferences select the lines that PCRE2 does', () => {
  const looks = regexes(String.raw`a b c . [ab] \1 \1 (?<=a) (?<!b) (?<=ab|c)`, '( (?: (?= (?!', '^ $')
  const property = fc.property(looks, (rest) => {
    const pattern = `(a|b?)${rest}`
    assert.equal(workspace.grepSync(pattern).text, ripgrep(['-nP', '-e', pattern]))
  })
  fc.assert(property, runs(150))
})

test('context is the same across the edges of the read buffer, with LF and CRLF', () => {
  const lines = Array.from({ length: 40_000 }, (_, index) => `${index} ${index % 613 === 0 ? 'hit' : 'other text'}`)
  const [clean, crlf] = ['\n', '\r\n'].map((ending) => tree({ f: lines.join(ending) }))
  for (const [pattern, context] of [
    ['hit', 300],
    ['h.t$', 2],
    ['^39999', 30_000],
    ['^0 ', 30_000],
  ]) {
    const expected = ripgrep(['-n', `-C${context}`, pattern], clean)
    for (const saved of [clean, crlf])
      assert.ok(new Workspace(saved).grepSync(pattern, { context }).text === expected, pattern)
  }
})

test('the pages of a search, joined, equal the whole', () => {
  const methods = oneOf([
    ['grepSync', 'matches'],
    ['grepFilesSync', 'files'],
    ['grepCountsSync', 'counts'],
  ])
  const property = fc.property(
    patterns,
    options,
    methods,
    oneOf('path modified'),
    fc.integer({ min: 1, max: 9 }),
    (pattern, chosen, [method, key], sort, limit) => {
      const entries = []
      for (let offset = 0; offset !== undefined;) {
        const page = workspace[method](pattern, { ...chosen, sort, offset, limit })
        assert.ok(page[key].length === limit || !page.truncated)
        entries.push(...page[key])
        offset = page.nextOffset
      }
      assert.deepEqual(entries, workspace[method](pattern, { ...chosen, sort })[key])
    },
  )
  fc.assert(property, runs(60))
})

test('the thread count changes no byte of a result', () => {
  const files = Array.from({ length: 1500 }, (_, index) => [
    `d${index % 13}/e${index % 5}/f${index}`,
    texts[index % 6].repeat(index % 211 === 0 ? 3000 : 1),
  ])
  const search = async ({ Workspace: Opened, require, input }) => {
    const opened = new Opened(input)
    const results = [
      opened.grepSync('abc', { context: 1 }),
      await opened.grep('a', { offset: 30_000, limit: 500 }),
      await opened.glob('**', { entries: 'all' }),
    ]
    return results.map((result) => [
      result.text.length > 0,
      require('node:crypto').createHash('sha1').update(JSON.stringify(result)).digest('hex'),
    ])
  }
  const large = tree(Object.fromEntries(files))
  const [one, ...others] = ['1', '2', '7'].map((threads) =>
    inNewProcess(search, large, { env: { GLOBGREP_THREADS: threads } }),
  )
  assert.ok(one.every(([hasText]) => hasText))
  for (const other of others) assert.deepEqual(other, one)
})
