import assert from 'node:assert/strict'
import fs from 'node:fs'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { assertFails, filesWithHit, globbed, hits, inNewProcess, linux, open, posix, tree } from '../support/trees.mjs'
import { unprivileged } from '../support/user.mjs'

const workspace = open(
  hits(
    '.env a.md app/[lang]/(shop)/p.tsx app/[...slug]/[id].test.ts app/a/q.tsx docs/b.md docs/x/C.md x.c x.h é.txt 😀.txt',
  ),
)

for (const [pattern, expected, options] of [
  ['*', '.env a.md x.c x.h é.txt 😀.txt'],
  ['?.txt', 'é.txt 😀.txt'],
  ['e\u0301.*', 'é.txt'],
  ['docs/**', 'docs/b.md docs/x/C.md'],
  ['**/x/**/*.md', 'docs/x/C.md'],
  ['{a,docs/{b,x/*}}.md', 'a.md docs/b.md docs/x/C.md'],
  ['x.@(c|o)', 'x.c'],
  ['x.[!c]', 'x.h'],
  [`x.[${'0'.repeat(300)}c]`, 'x.c'],
  ['app/[lang]/**', 'app/[lang]/(shop)/p.tsx app/a/q.tsx'],
  ['app/\\[lang\\]/(shop)/*', 'app/[lang]/(shop)/p.tsx'],
  ['**/[...slug]/[id].test.[jt]s', 'app/[...slug]/[id].test.ts'],
  ['DOCS/**/[a-c].MD', 'docs/b.md docs/x/C.md', { ignoreCase: true }],
  [['**/*.md', '!docs/x', '!a.*'], 'docs/b.md'],
  [['!{app,docs}', '!*.*'], ''],
  ['**/', 'docs/x/', { path: 'docs' }],
  ['docs/*', 'docs/b.md docs/x/', { entries: 'all' }],
  ['*', 'app/ docs/', { entries: 'directories' }],
  ['**/*.md', 'a.md docs/b.md', { maxDepth: 2 }],
  ['**', 'docs/x/C.md', { path: 'docs/x', maxDepth: 1 }],
  ['../*.md', 'docs/b.md', { path: 'docs/x' }],
  ['../**', 'docs/b.md docs/x/C.md', { path: 'docs/x', include: '*.md' }],
  ['*.md', 'a.md docs/b.md', { path: ['docs', 'a.md', 'x.c'] }],
  ['missing/*', ''],
]) {
  test(`glob ${pattern} ${JSON.stringify(options) ?? ''}`, () =>
    assert.equal(globbed(workspace, pattern, options), expected))
}

for (const [options, expected] of [
  [{ include: '*.md', exclude: 'x' }, 'a.md docs/b.md'],
  [{ include: ['*.md', '!docs/*.md'] }, 'a.md docs/x/C.md'],
  [{ include: './*.md' }, 'a.md'],
  [{ include: 'app/[...slug]' }, 'app/[...slug]/[id].test.ts'],
  [{ include: 'x/' }, 'docs/x/C.md'],
  [{ include: `${workspace.root}/**/*.md`, path: 'docs' }, 'docs/b.md docs/x/C.md'],
  [{ path: ['docs', 'docs/x'], exclude: 'x/**' }, 'docs/b.md docs/x/C.md'],
  [{ path: ['x.c', 'a.md'], type: 'c' }, 'x.c'],
  [{ type: ['c', '.txt'], include: [] }, 'x.c x.h é.txt 😀.txt'],
]) {
  test(`filter ${JSON.stringify(options).replace(workspace.root, '')}`, () =>
    assert.equal(filesWithHit(workspace, options), expected))
}

for (const [pattern, found, others] of [
  ['*.ts?(x)', 'a.ts a.tsx', 'a.tsxx'],
  ['!(*.d).ts', 'a.ts', 'a.d.ts'],
  ['**/!(*.{js,ts})', 'p/a.md', 'p/a.js p/a.ts'],
  ['?(src/)a', 'a src/a', 'lib/a'],
  ['(src/a|b)', 'b src/a', 'a'],
  ['{{app.name}}/*.py', '{{app.name}}/a.py', '{app.name}/a.py'],
  ['{id}/{1..2}.{ ts, tsx }', '{id}/1.ts {id}/2.tsx', '{id}/3.ts'],
]) {
  test(`glob ${pattern}`, () => assert.equal(globbed(open(hits(`${found} ${others}`)), pattern), found))
}

for (const name of ['+(a)', '*(a)', '?(a|b)', '!(a)', '@(a|b)', '(a|b)', '{1..3}', '{id}', '{{a.b}}', '{a, b}']) {
  test(`spelling ${name} finds an ignored directory of that name, and includes its contents`, posix, () => {
    const files = { [`${name}/x`]: 'hit\n' }
    assert.equal(globbed(open({ ...files, '.gitignore': '/*\n' }), `${name}/*`), `${name}/x`)
    assert.equal(filesWithHit(open(files), { include: name }), `${name}/x`)
  })
}

test('an extglob that lists directories includes their contents', () =>
  assert.equal(filesWithHit(open(hits('doc/a lib/a src/a')), { include: '+(src|lib)' }), 'lib/a src/a'))

const languages = open(
  hits('Dockerfile Makefile a.C a.TS a.all a.c a.cpp a.cs a.go a.js a.sh a.tsx a.yaml a.yml a.zzz'),
)

for (const [type, expected] of [
  ['JavaScript', 'a.js'],
  ['golang', 'a.go'],
  ['bash', 'a.sh'],
  ['shell', 'a.sh'],
  ['c++', 'a.C a.cpp'],
  ['C#', 'a.cs'],
  ['dockerfile', 'Dockerfile'],
  ['Makefile', 'Makefile'],
  ['yml', 'a.yaml a.yml'],
  ['.yml', 'a.yml'],
  ['TS', 'a.TS a.tsx'],
  ['TSX', 'a.tsx'],
  ['C', 'a.C a.c'],
  ['all', 'Dockerfile Makefile a.C a.all a.c a.cpp a.cs a.go a.js a.sh a.tsx a.yaml a.yml'],
]) {
  test(`type ${type}`, linux, () => assert.equal(filesWithHit(languages, { type }), expected))
}

test('a root whose name looks like a glob is still only a name', () => {
  const odd = new Workspace(`${tree(hits('{a,b}[1]/x.md'))}/{a,b}[1]`)
  assert.equal(globbed(odd, `${odd.root}/*.md`), 'x.md')
})

for (const [rule, pattern, expected] of [
  ['a negated group cannot hold a slash', 'src/!(a/b).ts', { position: 4, message: /slash/ }],
  ['a huge range is refused', '{1..99999999999}', { message: /expand too far/ }],
  ['an unclosed brace is located', '!a/{b', { position: 3 }],
  ['".." after a wildcard is located', '*/../a', { position: 2 }],
  ['an empty glob is refused', '', {}],
]) {
  test(rule, () => assertFails(() => workspace.globSync(pattern), { code: 'INVALID_GLOB', ...expected }))
}

for (const pattern of ['../*', '/etc/*', '{a,../b}', `${workspace.root}2/*`]) {
  test(`glob ${pattern.replace(workspace.root, 'ROOT')} is outside the root`, () =>
    assertFails(() => workspace.globSync(pattern), 'OUTSIDE_ROOT'))
}

test('glob sorts newest first, with ties in path order', () => {
  const dated = open(hits('a b/c d e'))
  for (const [name, time] of Object.entries({ a: 1, 'b/c': 5, d: 9, e: 5 }))
    fs.utimesSync(`${dated.root}/${name}`, time, time)
  assert.equal(globbed(dated, '**', { sort: 'modified' }), 'd b/c e a')
})

test('the pages of a grep follow the order by time', () => {
  const dated = open(hits('a b/c d e'))
  for (const [name, time] of Object.entries({ a: 1, 'b/c': 5, d: 9, e: 5 }))
    fs.utimesSync(`${dated.root}/${name}`, time, time)
  assert.equal(dated.grepSync('hit', { sort: 'modified', offset: 1, limit: 2 }).text, 'b/c:1:hit\ne:1:hit')
})

test('a name that is not UTF-8 is listed and searched', linux, () => {
  const root = tree()
  fs.writeFileSync(Buffer.from(`${root}/caf\xe9 "q"\n.txt`, 'latin1'), 'hit\n')
  assert.deepEqual(new Workspace(root).globSync('caf? *').paths, ['caf\uFFFD "q"\n.txt'])
  assert.equal(new Workspace(root).grepSync('hit').matches[0].path, 'caf\uFFFD "q"\n.txt')
})

test('each name is one path, whatever bytes it holds and however large the result', linux, () => {
  const root = tree()
  const odd = ['\xef\xbb\xbfmark', '\n', 'a\nb\n', 'cut\xf0\x9f', 'y\r', 'z\n\xe2']
  const plain = Array.from({ length: 900 }, (_, number) => `d${number}`.padEnd(200, '-'))
  for (const name of [...odd, ...plain]) fs.writeFileSync(Buffer.from(`${root}/${name}`, 'latin1'), 'hit\n')
  const names = fs.readdirSync(root).sort()
  const [listed, searched] = [new Workspace(root).globSync('*'), new Workspace(root).grepFilesSync('hit')]
  assert.deepEqual([listed.paths, listed.text], [names, names.join('\n')])
  assert.deepEqual([searched.files, searched.text], [names, names.join('\n')])
})

test('a listing is whole wherever the reads of its directory end', () => {
  const growing = open()
  for (let count = 1; count <= 300; count++) {
    fs.writeFileSync(`${growing.root}/${String(count).padEnd(100, '-')}`, '')
    assert.equal(growing.globSync('*').paths.length, count)
  }
})

for (const [rule, call, text, skipped] of [
  ['a glob opens no file, and no directory beside its own', ['globSync', 'src/*'], 'src/a.ts\nsrc/locked.ts', []],
  ['a glob of one level opens no directory below it', ['globSync', '*.ts'], '', []],
  [
    'what cannot be opened is reported, unless it is ignored',
    ['grepFilesSync', 'hit'],
    'src/a.ts',
    ['closed', 'src/locked.ts'],
  ],
  [
    'a named path that cannot be opened costs no other',
    ['grepFilesSync', 'hit', { path: ['closed/b.ts', 'src/a.ts'] }],
    'src/a.ts',
    ['closed'],
  ],
]) {
  test(rule, unprivileged, () => {
    const root = tree({ ...hits('src/a.ts src/locked.ts closed/b.ts ignored/c.ts'), '.gitignore': 'ignored\n' })
    const locked = ['closed', 'ignored', 'src/locked.ts']
    for (const name of locked) fs.chmodSync(`${root}/${name}`, 0)
    const search = async ({ Workspace: Opened, input }) => {
      if (process.getuid() === 0) process.setuid(65534)
      const [method, ...args] = input.call
      return new Opened(input.root)[method](...args)
    }
    const result = inNewProcess(search, { root, call })
    for (const name of locked) fs.chmodSync(`${root}/${name}`, 0o755)
    assert.deepEqual([result.text, result.skipped.map(({ path }) => path)], [text, skipped])
  })
}
