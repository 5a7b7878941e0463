import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import test from 'node:test'
import { Effect, Fiber } from 'effect'
import fc from 'fast-check'
import { discoverSources, searchTools } from 'globgrep/compat'
import { joined, oneOf, runs, trees } from '../support/generate.mjs'
import { hits, open, posix, symlink, tree } from '../support/trees.mjs'

test("cliq's glob sorts whole strings before it cuts the list", posix, async () => {
  const root = tree({ ...hits('s/a/x s/a-b s/.dot s/z top'), '.gitignore': 'z\n', '../alias': symlink('root') })
  const { glob } = searchTools(`${root}/../alias`)
  assert.deepEqual(await glob({ pattern: '**', cwd: 's', onlyFiles: false, maxResults: 3 }), {
    pattern: '**',
    matches: ['a', 'a-b', 'a/x'],
    count: 3,
    truncated: true,
    cwd: 's',
  })
})

test("cliq's glob takes an absolute cwd and a pattern above it, and ignores no files", posix, async () => {
  const root = tree({ ...hits('s/a/x s/a-b s/.dot s/z top'), '.gitignore': 'z\n', '../alias': symlink('root') })
  const { glob } = searchTools(`${root}/../alias`)
  assert.deepEqual((await glob({ pattern: '{*,../top}', cwd: `${root}/../alias/s`, dot: true })).matches, [
    '../top',
    '.dot',
    'a-b',
    'z',
  ])
})

test("cliq's glob gives absolute paths under the real root", posix, async () => {
  const root = tree({ ...hits('s/a/x s/a-b s/.dot s/z top'), '.gitignore': 'z\n', '../alias': symlink('root') })
  const { glob } = searchTools(`${root}/../alias`)
  assert.deepEqual(await glob({ pattern: 'top', absolute: true }), {
    pattern: 'top',
    matches: [`${root}/top`],
    count: 1,
    truncated: false,
    cwd: root,
  })
})

for (const [rule, filter, expected] of [
  ['includePatterns only narrows the default', { includePatterns: ['*.ts'] }, ['a.ts']],
  ['excludePatterns replaces the default exclusions', { excludePatterns: ['*.md'] }, ['a.ts', 'dist/c.ts']],
]) {
  test(`in cliq's grep, ${rule}`, async () => {
    const { grep } = searchTools(tree(hits('a.ts .b.ts dist/c.ts d.md')))
    const { matches } = await grep({ pattern: 'h.t', isRegex: true, ...filter })
    assert.deepEqual(
      matches.map(({ filePath }) => filePath),
      expected,
    )
  })
}

for (const [maxResults, truncated] of [
  [1, true],
  [2, false],
]) {
  test(`cliq's grep of 2 matches with a cap of ${maxResults} says truncated: ${truncated}`, async () => {
    const { grep } = searchTools(tree(hits('a.ts .b.ts dist/c.ts d.md')))
    assert.equal((await grep({ pattern: 'hit', maxResults })).truncated, truncated)
  })
}

const effectOf = (call, parameters) =>
  Effect.tryPromise({ try: (signal) => call(parameters, { signal }), catch: (error) => error })

const caught = (tag, field, ...call) =>
  Effect.runPromise(effectOf(...call).pipe(Effect.catchTag(tag, (error) => Effect.succeed(error[field]))))

test('Effect catches a blank pattern as EmptyPattern', async () => {
  const tools = searchTools(tree({ binary: Buffer.alloc(99) }))
  assert.equal(await caught('EmptyPattern', 'pattern', tools.grep, { pattern: ' ' }), ' ')
})

test('Effect catches a path outside the root as FileAccessDenied', async () => {
  const tools = searchTools(tree({ binary: Buffer.alloc(99) }))
  assert.equal(await caught('FileAccessDenied', 'path', tools.glob, { pattern: '../*' }), '../*')
})

test('Effect catches an invalid regex as SearchFailed, with its cause', async () => {
  const tools = searchTools(tree({ binary: Buffer.alloc(99) }))
  assert.equal(
    (await caught('SearchFailed', 'cause', tools.grep, { pattern: '(', isRegex: true })).code,
    'INVALID_PATTERN',
  )
})

test('Effect catches a skipped file as SearchFailed', async () => {
  const tools = searchTools(tree({ binary: Buffer.alloc(99) }))
  assert.match(
    await caught('SearchFailed', 'message', tools.grep, { pattern: 'a', searchPath: 'binary' }),
    /could not be searched/,
  )
})

test('Effect catches a time-out as SearchFailed', async () => {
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

test('discoverSources takes other directories to ignore', posix, () => {
  const root = tree(hits('.git/a node_modules/b [x]/c x/d'))
  assert.deepEqual(discoverSources(root, ['**/*', '.git/*'], { ignoredDirectories: ['[x]'] }), [
    'node_modules/b',
    'x/d',
  ])
})

test('discoverSources gives no partial list', posix, () => {
  assert.throws(() => discoverSources(tree({ a: '', loop: symlink('loop') }), ['a', 'loop/*']), /incomplete.*loop/)
})
