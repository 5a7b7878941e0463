import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { before, describe, test } from 'node:test'
import { Workspace } from 'globgrep'
import { directoryOf, savedFiles, savedText } from '../support/saved.mjs'
import { hits, inNewProcess, linux, posix, project, settle, symlink, tree } from '../support/trees.mjs'

const main = `${project}/dist/cli/main.js`
const root = tree({
  'a.ts': 'one\nHit --flag\ntwo\n',
  'src/b.py': 'hit\nhits\n',
  '.gitignore': 'out\n',
  ...hits('out/c ../other/d'),
  binary: Buffer.alloc(99),
})

function run(args, cwd = root) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  })
  return [status, stdout, stderr]
}

test('search lists the best passages', () => {
  const cwd = tree({ 'src/a.kt': 'fun refundGröße() {\n}\n', 'src/b.kt': 'fun b() = refund()\n' })
  assert.deepEqual(run(['search', 'größe of refunds', 'src', '--limit', '1'], cwd), [
    0,
    'src/a.kt:1-2 refundGröße\n',
    '',
  ])
  assert.equal(JSON.parse(run(['search', '--json', 'refunds'], cwd)[1]).results.length, 2)
  assert.deepEqual([run(['search', 'zebra'], cwd)[0], run(['search', '?'], cwd)[0]], [1, 2])
})

test('outline lists each file, and one that fails costs the others nothing', () => {
  const cwd = tree({ 'a.kt': 'class Größe {\n  fun f() {}\n}\n', 'b.txt': 'fun f() {}\n' })
  assert.deepEqual(run(['outline', 'a.kt', 'b.txt'], cwd), [0, 'a.kt\n1-3 type Größe\n  2-2 function f\n\nb.txt\n', ''])
  assert.equal(run(['outline', 'b.txt'], cwd)[0], 1)
  const [status, stdout, stderr] = run(['outline', '--json', 'gone.kt', 'a.kt'], cwd)
  assert.deepEqual([status, JSON.parse(stdout).definitions.length], [2, 2])
  assert.match(stderr, /^globgrep: gone\.kt: /)
})

test('outline lists each file, and one that fails costs the others nothing', () => {
  const cwd = tree({ 'a.kt': 'class Größe {\n  fun f() {}\n}\n', 'b.txt': 'fun f() {}\n' })
  assert.deepEqual(run(['outline', 'a.kt', 'b.txt'], cwd), [0, 'a.kt\n1-3 type Größe\n  2-2 function f\n\nb.txt\n', ''])
  assert.equal(run(['outline', 'b.txt'], cwd)[0], 1)
  const [status, stdout, stderr] = run(['outline', '--json', 'gone.kt', 'a.kt'], cwd)
  assert.deepEqual([status, JSON.parse(stdout).definitions.length], [2, 2])
  assert.match(stderr, /^globgrep: gone\.kt: /)
})

for (const [line, status, stdout, stderr = /^$/] of [
  ['grep -iw hit', 0, 'a.ts:2:Hit --flag\nsrc/b.py:1:hit\n'],
  ['grep -e --flag -e hits -B1', 0, 'a.ts-1-one\na.ts:2:Hit --flag\n--\nsrc/b.py-1-hit\nsrc/b.py:2:hits\n'],
  ['grep -l --no-ignore -g !*.py hit', 0, 'out/c\n'],
  ['grep -cvx -t ts one', 0, 'a.ts:2\n'],
  ['grep -m1 hit src ../other ../other/d', 0, 'src/b.py:1:hit\n../other/d:1:hit\n../other/d:1:hit\n'],
  ['grep -l hit --root src b.py', 0, 'src/b.py\n'],
  ['grep --color always -F hits', 0, '\x1B[35msrc/b.py\x1B[0m:\x1B[32m2\x1B[0m:\x1B[1;31mhits\x1B[0m\n'],
  ['glob *.py src', 0, 'src/b.py\n'],
  ['grep absent', 1, ''],
  ['grep hit --root . ../other', 2, '', /outside the root/],
  ['grep hit binary src', 2, 'src/b.py:1:hit\nsrc/b.py:2:hits\n', /"binary" \(binary\)/],
  ['grep hits gone src ../lost', 2, 'src/b.py:2:hits\n', /"..\/lost" does not exist.*\n.*"gone" does not exist/],
  ['grep hits --root src gone b.py', 2, 'src/b.py:2:hits\n', /"gone" does not exist/],
  ['grep --json hit gone', 2, '', /"gone" does not exist/],
  ['grep hit ../lost', 2, '', /"..\/lost" does not exist/],
  ['grep (', 2, '', /unclosed group/],
  ['grep -C x a', 2, '', /-C takes a whole number/],
  ['grep --nope a', 2, '', /--nope/],
  ['find', 2, '', /unknown command/],
]) {
  test(`globgrep ${line}`, () => {
    const result = run(line.split(' '))
    assert.deepEqual(result.slice(0, 2), [status, stdout])
    assert.match(result[2], stderr)
  })
}

test('--json prints the result', () => {
  const outcome = { complete: true, truncated: false, timedOut: false, skipped: [], skippedCount: 0 }
  assert.deepEqual(JSON.parse(run(['glob', '--json', '*.ts'])[1]), { text: 'a.ts', paths: ['a.ts'], ...outcome })
})

for (const args of [['--help'], ['grep', '-h']]) {
  test(`globgrep ${args.join(' ')} prints the usage`, () => assert.match(run(args)[1], /^Usage/))
}

const large = tree({ f: `hit${'.'.repeat(30_000)}\n`.repeat(800) })

test('a result past the limit of one page is shown whole', () => {
  assert.equal(run(['grep', '-C1', 'hit'], large)[1].match(/^f:\d+:/gm).length, 800)
})

test('a closed pipe ends the output quietly', async () => {
  const child = spawn(process.execPath, [main, 'grep', 'hit'], { cwd: large })
  child.stdout.once('data', () => child.stdout.destroy())
  assert.deepEqual(await Promise.all([child.stderr.toArray(), once(child, 'exit')]), [[], [0, null]])
})

test('no entry point but the server loads a dependency', () => {
  const load = async ({ require }) => {
    const hook =
      'export const resolve = (name, context, next) => { if (!/^(node:|file:|globgrep|[.])/.test(name)) throw new Error(name); return next(name, context) }'
    require('node:module').register(`data:text/javascript,${encodeURIComponent(hook)}`)
    const entries = Object.keys(require('globgrep/package.json').exports).filter((entry) => !entry.endsWith('.json'))
    for (const entry of entries) await import(`globgrep${entry.slice(1)}`)
    return import('@modelcontextprotocol/server').catch((error) => error.message)
  }
  assert.match(inNewProcess(load), /modelcontextprotocol/)
})

test('grep passes over the file that it writes to', () => {
  const cwd = tree({ a: 'hit\n'.repeat(100_000) })
  const output = fs.openSync(`${cwd}/results`, 'w')
  spawnSync(process.execPath, [main, 'grep', 'hit'], { cwd, stdio: ['ignore', output, 'inherit'], timeout: 60_000 })
  fs.closeSync(output)
  assert.equal(fs.readFileSync(`${cwd}/results`, 'utf8').split('\n').length, 100_001)
})

for (const flags of [[], ['--root', '../root'], ['--json']]) {
  test(`context merges across pages, with the flags [${flags}]`, () => {
    const cwd = tree({ a: 'hit\nhit\nx\nx\nx\nhit\nx\n'.repeat(9000), b: 'hit\n' })
    const options = { cwd, encoding: 'utf8', maxBuffer: 1 << 28 }
    const { stdout } = spawnSync(process.execPath, [main, 'grep', '-C1', 'hit', ...flags], options)
    const text = flags[0] === '--json' ? JSON.parse(stdout).text : stdout.replaceAll('../root/', '').trimEnd()
    assert.equal(text, new Workspace(cwd).grepSync('hit', { context: 1 }).text)
  })
}

const nested = tree({
  ...hits(
    'src/a.ts src/b.ts src/lib/c.ts app/src/d.ts pkg/e.ts pkg/pkg/f.ts bin/bin [id]/g.ts ../other/h.ts ../other/i.md',
  ),
})

for (const [line, paths] of [
  ['glob src/*.ts src', 'src/a.ts src/b.ts'],
  ['glob ./src/lib/* ./src/lib/', 'src/lib/c.ts'],
  ['glob src/*.ts <root>/src', 'src/a.ts src/b.ts'],
  ['glob \\[id\\]/*.ts [id]', '[id]/g.ts'],
  ['glob {src,app}/*.ts src', 'src/a.ts src/b.ts'],
  ['grep -l hit -g {bin,src/lib}/* bin src', 'bin/bin src/lib/c.ts'],
  ['glob bin/* bin', 'bin/bin'],
  ['glob pkg/*.ts pkg', 'pkg/pkg/f.ts'],
  ['glob ../other/*.ts ../other', '../other/h.ts'],
  ['glob --root src src/lib/* src/lib', 'src/lib/c.ts'],
  ['glob --root pkg pkg/*.ts', 'pkg/pkg/f.ts'],
  ['grep -l hit -g !src/a.ts src', 'src/b.ts src/lib/c.ts'],
  ['grep -l hit -g !src/lib src', 'src/a.ts src/b.ts'],
  ['grep -l hit -g src/*.ts src app', 'app/src/d.ts src/a.ts src/b.ts'],
]) {
  test(`a glob that starts with a PATH: globgrep ${line}`, () => {
    const args = line.split(' ').map((word) => word.replace('<root>', nested))
    assert.deepEqual(run(args, nested), [0, `${paths.replaceAll(' ', '\n')}\n`, ''])
  })
}

test('--json does not call a result with a missing PATH complete', () => {
  const { files, complete, skipped } = JSON.parse(run(['grep', '-l', '--json', 'hit', 'src', 'gone'])[1])
  assert.deepEqual([files, complete, skipped], [['src/b.py'], false, [{ path: 'gone', reason: 'unreadable' }]])
})

describe('links', posix, () => {
  const cwd = tree({ ...hits('store/a'), 'app/p': symlink('../store') })

  test('an empty result names them, and the remedy', () => {
    const [status, stdout, stderr] = run(['grep', 'hit', 'app'], cwd)
    assert.deepEqual([status, stdout], [1, ''])
    assert.match(stderr, /"app\/p".*-L/)
  })

  test('a glob is anchored when the root is spelled through one', () => {
    const top = tree({ ...hits('real/src/a'), link: symlink('real') })
    assert.deepEqual(run(['glob', '--root', 'link', 'src/*', 'link/src'], top), [0, 'link/src/a\n', ''])
  })

  test('another result is quiet', () => assert.deepEqual(run(['grep', '-l', 'hit'], cwd), [0, 'store/a\n', '']))

  test('-L follows them', () => assert.deepEqual(run(['grep', '-lL', 'hit', 'app'], cwd), [0, 'app/p/a\n', '']))

  test('--json lists them', () => {
    const { passedOver } = JSON.parse(run(['grep', '--json', 'hit', '--root', '../root'], cwd)[1])
    assert.deepEqual(passedOver, [{ path: '../root/app/p', reason: 'link' }])
  })
})

describe('standard input', posix, () => {
  const cwd = tree(hits('a'))

  for (const [line, status, stdout, stderr = /^$/] of [
    ['printf "x\\nhit" | globgrep grep hit -', 0, '<stdin>:2:hit\n'],
    ['echo hit | globgrep grep -c hit - a -', 0, '<stdin>:1\na:1\n'],
    ['echo hit | globgrep grep -t ts -g "*.ts" --root . hit -', 0, '<stdin>:1:hit\n'],
    ['echo other | globgrep grep hit -', 1, ''],
    ['yes hit | head -n 300000 | globgrep grep hit - | head -n 1', 0, '<stdin>:1:hit\n'],
    ['globgrep grep hit - < .', 2, '', /is a directory/],
    ['echo piped hit | globgrep grep hit', 0, 'a:1:hit\n', /give - as the PATH/],
    ['globgrep grep hit < a', 0, 'a:1:hit\n', /give - as the PATH/],
    ['echo piped hit | globgrep grep hit .', 0, 'a:1:hit\n'],
    ['globgrep grep hit < /dev/null', 0, 'a:1:hit\n'],
  ]) {
    test(line, () => {
      const env = { ...process.env, NODE: process.execPath, MAIN: main, TMPDIR: tree() }
      const result = spawnSync('sh', ['-c', line.replace('globgrep', '"$NODE" "$MAIN"')], {
        cwd,
        env,
        encoding: 'utf8',
      })
      assert.deepEqual([result.status, result.stdout, fs.readdirSync(env.TMPDIR)], [status, stdout, []])
      assert.match(result.stderr, stderr)
    })
  }

  for (const [args, status] of [
    [['hit'], 0],
    [['(', '-'], 2],
  ]) {
    test(`grep ${args.join(' ')} does not wait for input that stays open`, async () => {
      const child = spawn(process.execPath, [main, 'grep', ...args], { cwd, timeout: 30_000 })
      assert.deepEqual(await once(child, 'exit'), [status, null])
    })
  }

  test('an interrupt leaves no copy behind', async () => {
    const env = { ...process.env, TMPDIR: tree() }
    const child = spawn(process.execPath, [main, 'grep', 'hit', '-'], { cwd, env })
    // More than a pipe holds, so the copy has begun once this is written.
    await new Promise((resolve) => child.stdin.write(Buffer.alloc(1 << 22, 'x'), resolve))
    assert.equal(fs.readdirSync(env.TMPDIR).length, 1)
    child.kill('SIGINT')
    assert.deepEqual([await once(child, 'exit'), fs.readdirSync(env.TMPDIR)], [[null, 'SIGINT'], []])
  })
})

describe('the saved cache', linux, () => {
  const bulky = { 'big.txt': 'plain filler text\n'.repeat(1e6), 'a.ts': 'needle_one\n' }
  const mixed = { ...hits('a.ts .env node_modules/dependency built-file'), '.gitignore': 'built-file' }
  const [warmed, searched, onTerminal, blocked] = [tree(mixed), tree(bulky), tree(hits('a')), tree(hits('a'))]
  const runWith = (env, args, cwd) =>
    spawnSync(process.execPath, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8' })
  before(settle)

  test('warm saves what any command searches, and no secret, and says so each time', () => {
    const said = [0, `The cache of 4 files is in ${directoryOf(warmed)}\n`, '']
    for (const _ of [1, 2]) assert.deepEqual(run(['warm', warmed, '--persist', directoryOf(warmed)]), said)
    assert.deepEqual(savedText(warmed).match(/\.env|dependency/g), ['dependency'])
  })

  test('grep uses it only when GLOBGREP_CACHE_DIR is set', () => {
    const env = { GLOBGREP_CACHE_DIR: directoryOf(searched) }
    const spy = `data:text/javascript,import fs from 'fs'; process.on('exit', () => console.error(fs.readFileSync('/proc/self/io', 'utf8')))`
    const grep = (variables) => {
      const { stdout, stderr } = runWith(variables, ['--import', spy, main, 'grep', 'needle_one', '.'], searched)
      return [stdout, Number(/rchar: (\d+)/.exec(stderr)[1]) > bulky['big.txt'].length ? 'read all' : 'read little']
    }
    runWith(env, [main, 'warm'], searched)
    assert.deepEqual(grep(env), ['a.ts:1:needle_one\n', 'read little'])
    assert.deepEqual(grep({ GLOBGREP_CACHE_DIR: '' }), ['a.ts:1:needle_one\n', 'read all'])
  })

  test('warm shows its progress on a terminal', { skip: spawnSync('script', ['--version']).status !== 0 }, () => {
    const env = { ...process.env, TERM: 'xterm', NODE: process.execPath, MAIN: main }
    const args = ['-qec', '"$NODE" "$MAIN" warm --persist ../saved', '/dev/null']
    assert.match(
      spawnSync('script', args, { cwd: onTerminal, env, encoding: 'utf8' }).stdout,
      /Indexing: .*of 1 file /s,
    )
    assert.equal(savedFiles(onTerminal).length, 1)
  })

  for (const [name, env, reason] of [
    ['a directory that cannot be made', { GLOBGREP_CACHE_DIR: `${blocked}/a/saved` }, /yours to write/],
    ['a limit that is too low', { GLOBGREP_CACHE_DIR: '../saved', GLOBGREP_SAVED_MB: '0' }, /GLOBGREP_SAVED_MB/],
    ['a default directory in the tree', { GLOBGREP_CACHE_DIR: '', XDG_CACHE_HOME: blocked }, /outside ROOT/],
    ['no home', { GLOBGREP_CACHE_DIR: '', XDG_CACHE_HOME: '', HOME: '' }, /--persist/],
  ]) {
    test(`warm says that nothing was saved, given ${name}`, () => {
      const { status, stdout, stderr } = runWith(env, [main, 'warm'], blocked)
      assert.deepEqual([status, stdout, stderr.startsWith('globgrep: nothing was saved: ')], [2, '', true])
      assert.match(stderr, reason)
    })
  }
})
