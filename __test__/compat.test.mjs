import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import test from 'node:test'
import { Effect, Fiber } from 'effect'
import fc from 'fast-check'
import { discoverSources, searchTools } from 'globgrep/compat'
import { joined, oneOf, runs, trees } from './support/generate.mjs'
import { hits, open, posix, symlink, tree } from './support/trees.mjs'

test("cliq's glob sorts whole strings, and ignores no files", posix, async () => {
  const root = tree({ ...hits('s/a/x s/a-b s/.dot s/z top'), '.gitignore': 'z\n', '../alias': symlink('root') })
  const { glob } = searchTools(`${root}/../alias`)
  assert.deepEqual(await glob({ pattern: '**', cwd: 's', onlyFiles: false, maxResults: 3 }), {
    pattern: '**',
    matches: ['a', 'a-b', 'a/x'],
    count: 3,
    truncated: true,
    cwd: 's',
  })
  assert.deepEqual((await glob({ pattern: '{*,../top}', cwd: `${root}/../alias/s`, dot: true })).matches, [
    '../top',
    '.dot',
    'a-b',
    'z',
  ])
  assert.deepEqual(await glob({ pattern: 'top', absolute: true }), {
    pattern: 'top',
    matches: [`${root}/top`],
    count: 1,
    truncated: false,
    cwd: root,
  })
})

test("cliq's grep filters only narrow, and its caps are exact", async () => {
  const { grep } = searchTools(tree(hits('a.ts .b.ts dist/c.ts d.md')))
  const files = async (parameters) =>
    (await grep({ pattern: 'h.t', isRegex: true, ...parameters })).matches.map(({ filePath }) => filePath)
  assert.deepEqual(await files({ includePatterns: ['*.ts'] }), ['a.ts'])
  assert.deepEqual(await files({ excludePatterns: ['*.md'] }), ['a.ts', 'dist/c.ts'])
  assert.deepEqual(
    [
      (await grep({ pattern: 'hit', maxResults: 1 })).truncated,
      (await grep({ pattern: 'hit', maxResults: 2 })).truncated,
    ],
    [true, false],
  )
})

const effectOf = (call, parameters) =>
  Effect.tryPromise({ try: (signal) => call(parameters, { signal }), catch: (error) => error })

test('Effect catches each error by its tag', async () => {
  const { grep, glob } = searchTools(tree({ binary: Buffer.alloc(99) }))
  const caught = (tag, field, ...call) =>
    Effect.runPromise(effectOf(...call).pipe(Effect.catchTag(tag, (error) => Effect.succeed(error[field]))))
  assert.equal(await caught('EmptyPattern', 'pattern', grep, { pattern: ' ' }), ' ')
  assert.equal(await caught('FileAccessDenied', 'path', glob, { pattern: '../*' }), '../*')
  assert.equal((await caught('SearchFailed', 'cause', grep, { pattern: '(', isRegex: true })).code, 'INVALID_PATTERN')
  assert.match(
    await caught('SearchFailed', 'message', grep, { pattern: 'a', searchPath: 'binary' }),
    /could not be searched/,
  )
  assert.match(
    await caught('SearchFailed', 'message', searchTools(open({}, { timeoutMs: 0 })).glob, { pattern: '*' }),
    /timed out/,
  )
})

test('interrupting the fiber stops the search', async () => {
  const workspace = open({ slow: `${'x'.repeat(15)}!y\n`.repeat(200_000) }, { timeoutMs: 60_000 })
  // More than the pool admits at once: unless their work stops, the last call waits past its time-out.
  const fibers = Array.from({ length: 20 }, () =>
    Effect.runFork(effectOf(searchTools(workspace).grep, { pattern: '^(x+)+\\1y', isRegex: true })),
  )
  await Effect.runPromise(Effect.andThen(Effect.sleep(50), Fiber.interruptAll(fibers)))
  assert.equal((await workspace.glob('*', { timeoutMs: 15_000 })).text, 'slow')
})

test("discoverSources finds what Python's pathlib does", posix, () => {
  const pattern = fc
    .tuple(joined(oneOf('a/ b/ */ **/ **/ .h/ [ab]/ ?/ node_modules/'), 3), oneOf('* *.md *.y* ?.md x.md [!x]* .*'))
    .map((parts) => parts.join(''))
  const files = trees('a b a-b .h node_modules .venv .git', 'x.md y.md é.md x.yaml .z.md', fc.constant(''), 20)
  const cases = fc
    .sample(fc.tuple(files, fc.array(pattern, { minLength: 1, maxLength: 3 })), runs(200))
    .map(([entries, patterns]) => [tree(entries), patterns])
  const script = `
import json, pathlib, sys
def discover(root, patterns):
    found = {path.relative_to(root) for pattern in patterns for path in pathlib.Path(root).glob(pattern) if path.is_file()}
    return sorted(path.as_posix() for path in found if not {'.git', '.venv', 'node_modules'} & set(path.parts))
print(json.dumps([discover(*case) for case in json.load(sys.stdin.buffer)]))`
  const expected = JSON.parse(execFileSync('python3', ['-c', script], { input: JSON.stringify(cases) }))
  assert.ok(expected.filter((found) => found.length > 0).length > cases.length / 4)
  for (const [index, [root, patterns]] of cases.entries())
    assert.deepEqual(discoverSources(root, patterns), expected[index], String(patterns))
})

test('discoverSources takes other directories, and gives no partial list', posix, () => {
  const root = tree(hits('.git/a node_modules/b [x]/c x/d'))
  assert.deepEqual(discoverSources(root, ['**/*', '.git/*'], { ignoredDirectories: ['[x]'] }), [
    'node_modules/b',
    'x/d',
  ])
  assert.throws(() => discoverSources(tree({ a: '', loop: symlink('loop') }), ['a', 'loop/*']), /incomplete.*loop/)
})
