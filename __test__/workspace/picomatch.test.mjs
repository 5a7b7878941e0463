// Generated globs and trees, against picomatch with `dot: true`, and against bash for `!(…)` and ranges.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import test from 'node:test'
import fc from 'fast-check'
import picomatch from 'picomatch'
import { joined, oneOf, runs, scaled, trees } from '../support/generate.mjs'
import { globbed, hits, open, posix } from '../support/trees.mjs'

const bash = (script, cwd) => spawnSync('bash', ['-O', 'extglob', '-c', script], { cwd, encoding: 'utf8' }).stdout ?? ''
const withBash = { skip: posix.skip || bash('echo {01..03..2}') !== '01 03\n' }

// By default, picomatch reads a repeat that could be slow as plain text.
const oracle = (glob) => picomatch(glob, { dot: true, maxExtglobRecursion: false })

const FILES = 'a b aa ab ba abab aab a1 b2 12 3 a.ts b.ts ab.js a.tsx .a .ts a.b.ts é aé'
const forest = trees('ax b1 .b bb', FILES, fc.constant(''), 40)

/** Globs for one name, with groups that start in one of `openers`. */
function names(atoms, openers, depth = 2) {
  const group = () =>
    fc.tuple(oneOf(openers), fc.array(names(atoms, openers, depth - 1), { minLength: 1, maxLength: 3 }))
  const written = ([opener, choices]) => {
    // With one choice, braces and bare parentheses are among the exceptions below.
    const several = choices.length > 1 ? choices : [...choices, 'b']
    if (opener === '{') return `{${several.join(',')}}`
    return `${opener}${(opener === '(' ? several : choices).join('|')})`
  }
  return joined(depth === 0 ? oneOf(atoms) : fc.oneof(oneOf(atoms), group().map(written)), 2, '', 1)
}

/** picomatch leaves `(?`, `)?` and `)+` to the regex that it builds. */
const isRegex = (name) => /\(\?|[)\]}][?+](?!\()/.test(name)
/** Two stars that meet are a `**` to us if a group parts them, and to picomatch if none does. */
const hasTwoStars = (name) => (name.match(/\*(?!\()/g) ?? []).length > 1 || name.includes('**')
/** After a `**`, picomatch lets a group match a name that is not there. */
const endsInNothing = ([parents, last]) => parents.at(-1) === '**' && last !== '*' && oracle(`x${last}`)('x')

test('globs find what picomatch matches', () => {
  const name = names('a b a b * * ? [ab] [^a] [0-9] .ts é {1..3} {a..c}', '{ ( @( ?( *( +(').filter(
    (text) => !isRegex(text) && !hasTwoStars(text),
  )
  const globs = fc
    .tuple(fc.array(fc.oneof(oneOf('** ** * ax b?'), name), { maxLength: 2 }), name)
    .filter((glob) => !endsInNothing(glob))
  let found = 0
  for (const [files, all] of fc.sample(fc.tuple(forest, fc.array(globs, { minLength: 25, maxLength: 25 })), runs(60))) {
    const workspace = open(files)
    for (const glob of all.map(([parents, last]) => ['.', ...parents, last].join('/'))) {
      const expected = Object.keys(files).filter((path) => oracle(glob)(path))
      assert.deepEqual(workspace.globSync(glob).paths.sort(), expected.sort(), glob)
      found += expected.length
    }
  }
  assert.ok(found > scaled(500), `only ${found} files matched`)
})

for (const [exception, glob, files, ours, theirs] of [
  ['a final ** needs something below', 'src/**', 'src', '', 'src'],
  ['** within a name stays in one directory', '**.ts', 'a.ts b/c.ts', 'a.ts', 'a.ts b/c.ts'],
  ['[!a] negates', '[!a]', 'a b', 'b', 'a'],
  ['braces around one choice are also dropped', '{md}', 'md {md}', 'md {md}', '{md}'],
  ['parentheses without a bar are text', '(shop)*', '(shop)s shops', '(shop)s', 'shops'],
  ['a plus is text', '[a]+', 'a+ aa', 'a+', 'aa'],
  ['blanks after commas may be left out', '*.{a, b}', 'x.a x.b', 'x.a x.b', 'x.a'],
]) {
  test(`unlike in picomatch, ${exception}`, () => {
    assert.equal(globbed(open(hits(files)), glob), ours)
    assert.equal(
      files
        .split(' ')
        .filter((path) => oracle(glob)(path))
        .join(' '),
      theirs,
    )
  })
}

test('unlike in picomatch, a leading ! subtracts from the other globs', () => {
  assert.equal(globbed(open(hits('a.ts b.ts c.js')), ['*.ts', '!a*']), 'b.ts')
  assert.ok(oracle(['*.ts', '!a*'])('a.ts'))
})

test('!(…) finds what bash matches', withBash, () => {
  const files = FILES.split(' ').filter((name) => !name.includes('é'))
  const workspace = open(hits(files.join(' ')))
  const name = names('a b a b * ? [ab] [!a] .ts', '!( !( @( ?( *( +(')
  // bash misses matches in which a group after a star takes no text.
  const globs = fc.sample(
    name.filter((glob) => glob.includes('!(') && !/\*\??[?*+@!]\(/.test(glob)),
    runs(600),
  )
  const check = (glob) => `for f in ${files.join(' ')}; do [[ $f == ${glob} ]] && printf '%s ' $f; done; echo`
  for (let at = 0; at < globs.length; at += 100) {
    const batch = globs.slice(at, at + 100)
    const lines = bash(batch.map(check).join('\n')).split('\n')
    for (const [index, glob] of batch.entries())
      assert.deepEqual(workspace.globSync(glob).paths.sort(), lines[index].split(' ').filter(Boolean).sort(), glob)
  }
})

test('ranges find what bash expands', withBash, () => {
  const workspace = open(hits(bash('echo {-12..12} {00..12} {000..12} {-09..-1} {a..h}').trim()))
  const existing = new Set(workspace.globSync('*').paths)
  const ends = (words) => fc.tuple(oneOf(words), oneOf(words), oneOf(['', '', '..2', '..-3', '..0']))
  const parts = fc.oneof(ends('0 1 7 12 00 01 08 010 -2 -03'), ends('0 3 09 11'), ends('a c h'))
  const ranges = fc.sample(parts, runs(200)).map(([from, to, step]) => `{${from}..${to}${step}}`)
  const lines = bash(ranges.map((range) => `echo ${range}`).join('\n')).split('\n')
  for (const [index, range] of ranges.entries()) {
    const expected = lines[index].split(' ').filter((name) => existing.has(name))
    assert.deepEqual(workspace.globSync(range).paths.sort(), expected.sort(), range)
  }
})
