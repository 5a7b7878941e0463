import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { after, before, describe, test } from 'node:test'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Workspace } from 'globgrep'
import { hits, inProcess, project, tree } from './support/trees.mjs'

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

const served = tree({ ...hits('a .env private/b'), slow: `${'x'.repeat(15)}!y\n`.repeat(200_000) })

describe('the MCP server, with a real client', () => {
  const client = new Client({ name: 'test', version: '1' })
  before(() =>
    client.connect(
      new StdioClientTransport({ command: process.execPath, args: [main, 'mcp', served, '--deny', 'private'] }),
    ),
  )
  after(() => client.close())

  test('lists grep and glob as read-only', async () => {
    const { tools } = await client.listTools()
    assert.deepEqual(
      tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
      [
        ['grep', true],
        ['glob', true],
      ],
    )
  })

  test('answers a bad call with an error', async () => {
    assert.equal((await client.callTool({ name: 'grep', arguments: { pattern: 'hit', limit: 'many' } })).isError, true)
  })

  test('stops cancelled calls, and serves the next', async () => {
    // More than the pool admits at once: unless their work stops, the last call waits past its time-out.
    const slow = Array.from({ length: 20 }, () =>
      client.callTool({ name: 'grep', arguments: { pattern: '^(x+)+\\1y' } }, { signal: AbortSignal.timeout(200) }),
    )
    assert.ok((await Promise.allSettled(slow)).every(({ status }) => status === 'rejected'))
    const { content } = await client.callTool(
      { name: 'grep', arguments: { pattern: 'HIT', '-i': true } },
      { timeout: 15_000 },
    )
    assert.deepEqual(content, [{ type: 'text', text: 'a' }])
  })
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
  assert.match(inProcess(load), /modelcontextprotocol/)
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
