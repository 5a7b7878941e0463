// The other spellings of a name or of the root. Most exist only on Windows, and some on macOS too.

import assert from 'node:assert/strict'
import { execFileSync, execSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, test } from 'node:test'
import { Workspace } from 'globgrep'
import { ripgrep } from 'globgrep/ripgrep'
import { assertFails, filesWithHit, globbed, hits, open, posix, project, tree } from '../support/trees.mjs'

const windows = { skip: process.platform !== 'win32' && 'needs Windows' }
const anyCase = { skip: !fs.existsSync(path.join(tree(hits('a')), 'A')) && 'needs a disk that ignores case' }

/** The 8.3 name of an entry, or its own on a volume that keeps none. */
function shortName(root, name) {
  const rows = execSync('dir /x /a', { cwd: root, encoding: 'utf8' }).split('\n')
  const [short] = rows.map((row) => row.trim().split(/ +/).slice(-2)).find(([, long]) => long === name)
  return short.includes('~') ? short : name
}
const shortNames = { skip: windows.skip || (shortName(tree(hits('.env')), '.env') === '.env' && 'needs 8.3 names') }

describe('short names', shortNames, () => {
  const root = tree(hits('.env private-keys/a.txt long-directory/long-file-name.txt long-directory/x.log'))
  const workspace = new Workspace(root, { deny: ['.env', 'private-keys/', '/long-directory/x.log'] })
  const [env, keys, long] = ['.env', 'private-keys', 'long-directory'].map((name) => shortName(root, name))

  test('a denied path stays denied', () => {
    for (const name of [env, env.toLowerCase(), keys, `${keys}/a.txt`, `${keys}/missing`, `${long}\\x.log`]) {
      assertFails(() => filesWithHit(workspace, { path: name }), 'DENIED')
    }
  })

  test('no glob finds a denied path', () => {
    for (const glob of [env, `${keys}/*`, `${root}\\${env}`, `${root}\\${keys}\\*`, `${root}\\${long}\\*.log`]) {
      assert.equal(globbed(workspace, glob), '', glob)
    }
  })

  test('nor does ripgrep', async () => {
    const options = { cwd: root, root, deny: ['.env', 'private-keys/', '/long-directory/x.log'] }
    for (const name of [env, keys, `${long}\\x.log`, `${root}\\${env}`]) {
      assert.deepEqual(await ripgrep(['hit', name], options), {
        code: 2,
        stdout: '',
        stderr: `rg: ${name}: is denied\n`,
      })
    }
    assert.equal(
      (await ripgrep(['-l', '--path-separator=/', 'hit', long], options)).stdout,
      `${long}/long-file-name.txt\n`,
    )
  })

  test('results have the long name', () => {
    assert.equal(filesWithHit(workspace, { path: long }), 'long-directory/long-file-name.txt')
    assert.equal(globbed(workspace, `${root}\\${long}\\*`), 'long-directory/long-file-name.txt')
  })
})

test('a stream, a device, or a final dot or space names nothing', windows, () => {
  const workspace = open(hits('secret keys/a'), { deny: ['secret', 'keys/'] })
  for (const name of [
    'secret::$DATA',
    'secret:x',
    'keys::$INDEX_ALLOCATION/a',
    'secret.',
    'secret ',
    'keys./a',
    'NUL',
    'secre?',
    'secre<',
  ]) {
    assertFails(() => filesWithHit(workspace, { path: name }), 'NOT_FOUND')
  }
})

describe('backslashes', windows, () => {
  const root = tree(hits('app/[id]/page.ts src/.env src/a.ts src/deep/b.ts'))

  for (const [glob, expected] of [
    ['src\\**\\*.ts', 'src/a.ts src/deep/b.ts'],
    ['.\\src\\{a,b}.ts', 'src/a.ts'],
    ['src\\.env', 'src/.env'],
    ['app\\[id]\\*', 'app/[id]/page.ts'],
    ['app/\\[id\\]/*', 'app/[id]/page.ts'],
    ['\\[x\\]', ''],
    ['src/a\\.ts', 'src/a.ts'],
  ]) {
    test(glob, () => assert.equal(globbed(new Workspace(root), glob), expected))
  }

  test('in deny', () => {
    for (const rule of ['src\\deep', 'src\\*\\', `${root}\\src\\deep`, `\\\\?\\${root}\\src\\deep`]) {
      assert.equal(globbed(new Workspace(root, { deny: [rule] }), 'src/**/*.ts'), 'src/a.ts', rule)
    }
  })
})

describe('the root in another spelling', () => {
  const root = tree(hits('src/a.ts src/secret.ts ../other/a.ts'))

  async function assertIsRoot(spelling) {
    const workspace = new Workspace(root, { deny: [path.join(spelling, 'src', 'secret.ts')] })
    assert.equal(filesWithHit(workspace, { path: spelling }), 'src/a.ts')
    assert.equal(filesWithHit(workspace, { path: path.join(spelling, 'src') }), 'src/a.ts')
    assert.equal(globbed(workspace, path.join(spelling, 'src', '*.ts')), 'src/a.ts')
    const { stdout } = await ripgrep(['-I', 'hit', path.join(spelling, 'src', 'a.ts')], { cwd: root, root })
    assert.equal(stdout, 'hit\n')
    for (const beside of ['other', 'missing']) {
      assertFails(() => filesWithHit(workspace, { path: path.join(spelling, '..', beside) }), 'OUTSIDE_ROOT')
      assertFails(() => globbed(workspace, path.join(spelling, '..', beside, '*')), 'OUTSIDE_ROOT')
    }
  }

  test('as it is', () => assertIsRoot(root))
  test('in upper case', anyCase, () => assertIsRoot(root.toUpperCase()))
  test('with \\\\?\\', windows, () => assertIsRoot(`\\\\?\\${root}`))
  test('through a link', posix, () => {
    const link = path.join(tree(), 'link')
    fs.symlinkSync(path.dirname(root), link)
    return assertIsRoot(path.join(link, 'root'))
  })

  test('a way in through a directory outside does not tell whether that exists', () => {
    const through = (name) => globbed(new Workspace(root), `${path.dirname(root)}/${name}/../root/src/a.*`)
    assert.deepEqual(['other', 'missing'].map(through), ['src/a.ts', 'src/a.ts'])
  })
})

test('a path in another letter case meets the rules, and is respelt', anyCase, () => {
  const workspace = open({ '.gitignore': '/src/x.log\n', ...hits('src/x.log src/Été.ts') })
  assert.equal(filesWithHit(workspace, { path: 'SRC' }), 'src/Été.ts')
  assert.equal(filesWithHit(workspace, { path: 'Src/éTÉ.TS' }), 'src/Été.ts')
})

test('the command line passes over its own output', () => {
  const root = tree(hits('a.txt out.txt'))
  const output = fs.openSync(path.join(root, 'out.txt'), 'a')
  const program = path.join(project, JSON.parse(fs.readFileSync(path.join(project, 'package.json'))).bin.globgrep)
  execFileSync(process.execPath, [program, 'grep', 'hit'], { cwd: root, stdio: ['ignore', output, 'pipe'] })
  fs.closeSync(output)
  assert.equal(fs.readFileSync(path.join(root, 'out.txt'), 'utf8'), 'hit\na.txt:1:hit\n')
})
