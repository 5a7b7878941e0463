// `ripgrep()` against the real program, on generated command lines and awkward files, with each state of the cache.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import test from 'node:test'
import { rgPath } from '@vscode/ripgrep'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { ripgrep } from 'globgrep/ripgrep'
import { oneOf, runs } from '../support/generate.mjs'
import { posix, settle, symlink, tree } from '../support/trees.mjs'

const filler = (lines) => 'other words here\n'.repeat(lines)
const texts = {
  'plain.txt': 'one needle\ntwo\nthree Needle needle\n\n  four needles\nfive\nsix\nneedle\n',
  'crlf.c': 'a needle\r\nb\r\nneedle\r\n',
  'open.rs': 'thread\nneedle',
  'none.md': filler(3),
  empty: '',
  'bom.txt': '\uFEFFneedle first\n',
  'bom-none.txt': '\uFEFFnothing\n',
  'wide.txt': Buffer.from('\uFEFFé needle\nthread\n', 'utf16le'),
  'wide-none.txt': Buffer.from('\uFEFFnothing\n', 'utf16le'),
  'latin.c': Buffer.from('caf\xe9 needle \xff thread\n', 'latin1'),
  'early.bin': `a\nneedle${'\0'.repeat(20)}needle\n`,
  'stray.bin': 'nothing\0at all\n',
  'late.bin': `needle\n${filler(5000)}\0needle\n`,
  'large.txt': `${filler(16_000)}the needle\n`,
}
const root = tree({
  ...texts,
  ...Object.fromEntries(
    [
      'src/a.c',
      'src/B.RS',
      'src/deep/er/x.c',
      'src/made.o',
      'src/kept.o',
      'src/local.c',
      'src-x/y.c',
      'gen/g.c',
      '.dot.c',
      '.dir/z.md',
      '.shown',
      'nested/n.o',
      'nested/own.c',
      'excluded.c',
      '😀.c',
      '\uFF5E.c',
      '../beside/b.c',
      '../beside/b.o',
      'above.c',
    ].map((name) => [name, `needle in ${name}\nthread\n`]),
  ),
  '.git/info/exclude': 'excluded.c\n',
  '.gitignore': '*.o\r\n/gen\n/src/deep/er\n',
  '.ignore': '!.shown\n',
  '../.ignore': 'above.c\n',
  'src/.gitignore': '!kept.o\n',
  'src/.rgignore': 'LOCAL.c\n',
  'nested/.git/': '',
  'nested/.gitignore': '/own.c\n',
  rules: '*.md\n!made.o\n',
  patterns: 'thread\r\nfive\n',
  'to-file': symlink('plain.txt'),
  'to-dir': symlink('src'),
  'to-beside': symlink('../beside'),
  'src/deep/up': symlink('..'),
})

const flags = `-i -S -s -w -x -F -v -U -o -c -l -n -N -H -I -b -a -q -u -uu -L -0 -. -m1 -A1 -B2 -C1 -M12 -d1 -d2 -rX -r[$0] -tc -Trust -p
  --json --json --json --stats --stats --count-matches --files-without-match --include-zero --files --heading --column --vimgrep --trim
  --passthru --crlf --null-data --binary --no-mmap --multiline-dotall --max-columns-preview --stop-on-nonmatch --no-unicode
  -Elatin1 -Enone -Eutf-16le -g*.c -g!*.txt -g!src -gsrc/** -g* --iglob=*.rs --max-filesize=30 --max-filesize=1K --sortr=path
  --no-ignore-vcs --no-ignore-dot --no-ignore-parent --no-ignore-exclude --no-require-git --ignore-file=rules -fpatterns
  --ignore-file-case-insensitive --context-separator=~ --no-context-separator --path-separator=| --color=always`
const patterns = [
  'needle',
  'Needle',
  'absent_word',
  'thread|five',
  'needle$',
  '^needle',
  'ne+dles?',
  '\\w+ in',
  'é',
  'needle\\ntwo',
  '(?-u:\\xff)',
  '^',
  '(',
]
const paths = [
  [],
  [],
  [],
  ['.'],
  ['./'],
  ['src'],
  ['src/deep/'],
  [root],
  ['..'],
  ['../beside'],
  ['to-dir'],
  ['gen'],
  ['plain.txt'],
  ['late.bin', 'early.bin', 'wide.txt'],
  ['src', 'gone', 'crlf.c', '../beside/b.o'],
]
const commands = fc
  .tuple(fc.array(oneOf(flags), { maxLength: 5 }), oneOf(patterns), oneOf(paths))
  .map(([chosen, pattern, where]) => [...chosen, ...(chosen.includes('--files') ? [] : ['-e', pattern]), ...where])

/** The counts in the statistics stay. */
const withoutTimes = (text) => text.replace(/"elapsed(_total)?":\{.*?\}/g, '').replace(/^[\d.]+ seconds/gm, '')

async function assertAgrees(args, options, cwd = root) {
  const stdio = ['ignore', 'pipe', 'pipe']
  const real = spawnSync(rgPath, ['--no-config', '--sort=path', ...args], { cwd, stdio, maxBuffer: 1 << 28 })
  const { code, stdout, stderr } = await ripgrep(args, { cwd, ...options })
  assert.equal(withoutTimes(stdout), withoutTimes(real.stdout.toString()))
  assert.deepEqual({ code, complains: stderr !== '' }, { code: real.status, complains: real.stderr.length > 0 })
}

const agrees = (arbitrary, count, options) =>
  fc.assert(
    fc.asyncProperty(arbitrary, (args) => assertAgrees(args, options)),
    runs(count),
  )

test('with no cache', posix, () => agrees(commands, 300, { cache: 'off' }))

test('with a warm cache', posix, async () => {
  await settle()
  const workspace = new Workspace(root)
  await workspace.warm()
  assert.ok(workspace.cacheInfo().files > 20)
  for (const cache of ['stat', 'watch']) await agrees(commands, 200, { cache })
})

test('-P', posix, () => {
  const perl = oneOf(['needle', '(?<=a )needle', 'needle(?!s)', '(e)\\1', '(?<!\\w)t\\w+(?=$)', 'N\\w+'])
  const modes = fc.array(oneOf('-i -S -w -o -c -l -n -v -C1 -rX --json --column --crlf -U'), { maxLength: 3 })
  const engines = oneOf(['-P', '--engine=auto'])
  return agrees(
    fc.tuple(engines, modes, perl).map(([engine, chosen, pattern]) => [engine, ...chosen, '-e', pattern]),
    100,
  )
})

test('files with more output than is held in memory', async () => {
  const cwd = tree({ a: 'hit\n', b: 'hit and a little more\nmiss\n'.repeat(250_000), c: 'hit\n' })
  for (const mode of ['--heading', '-C1', '--vimgrep']) await assertAgrees([mode, '--stats', 'hit'], {}, cwd)
})

test('long lines, which another engine matches so that it can be stopped', posix, () => {
  const words = fc.sample(oneOf(['needle', 'Needle', 'é', 'É😀', 'thread', '\r', '\t', 'x'.repeat(400), '-', '12']), {
    seed: 1,
    numRuns: 6000,
  })
  const long = (from) => words.slice(from, from + 2000).join(' ')
  const cwd = tree({ a: `short needle\n${long(0)}\n\n${long(2000)}\r\nneedle\n`, b: `${filler(9000)}\n${long(4000)}` })
  const modes = fc.array(
    oneOf(
      '-i -S -w -x -F -v -U -o -c -b -n -r[$1] -rX --crlf --null-data --no-unicode --count-matches --multiline-dotall',
    ),
    { maxLength: 3 },
  )
  const regexes = oneOf(
    String.raw`needle [N]eedle (\w+)\s(é) \bé\b ^$ \d+$ e\s+\S (?:x{400}\s){2} (n|t)[^a]{300}d .{9}\z \pL😀 (1?) ^.+$`,
  )
  const property = fc.asyncProperty(modes, regexes, (chosen, regex) =>
    assertAgrees([...chosen, '-e', regex], { cache: 'off' }, cwd),
  )
  return fc.assert(property, runs(100))
})
