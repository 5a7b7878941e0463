// Stores through memory maps, on each file system that can be mounted here.

import assert from 'node:assert/strict'
import { execFile, spawnSync } from 'node:child_process'
import { describe, test } from 'node:test'
import { promisify } from 'node:util'
import { Workspace } from 'globgrep'
import { linux, posix, project, settle, tree } from '../support/trees.mjs'

const image = (make) => `truncate -s 400M image && ${make} image >&2 && mount -o loop image top`
const mounts = {
  tmpfs: ['mount -t tmpfs none top', 'off false'],
  ramfs: ['mount -t ramfs none top', 'off false'],
  overlayfs: ['mkdir low up work && mount -t overlay -o lowerdir=low,upperdir=up,workdir=work none top', 'stat true'],
  ext2: [image('mkfs.ext2 -q'), 'stat true'],
  ext4: [image('mkfs.ext4 -q'), 'stat true'],
  xfs: [image('mkfs.xfs -q'), 'stat true'],
  btrfs: [image('mkfs.btrfs -q'), 'stat true'],
}
const model = [process.execPath, `${project}/__test__/support/map-model.mjs`]
const run = async ([program, ...args], cwd) => (await promisify(execFile)(program, args, { cwd })).stdout.trim()

/** The mount goes with its namespace. */
const mounted = (mount, command) => [
  'unshare',
  process.getuid() === 0 ? '-m' : '-Urm',
  'sh',
  '-c',
  `${mount} && exec "$@"`,
  'sh',
  ...command,
]

describe('after stores through a memory map, the cache equals "off"', { ...linux, concurrency: true }, () => {
  test('where the tests run', async () => assert.equal(await run([...model, tree()]), 'stat true'))

  for (const [name, [mount, expected]] of Object.entries(mounts)) {
    test(`on ${name}`, async (context) => {
      const [program, ...args] = mounted(mount, ['true'])
      if (spawnSync(program, args, { cwd: tree({ 'top/': '' }) }).status !== 0)
        return context.skip('it cannot be mounted')
      const cwd = tree({ 'top/': '' })
      assert.equal(await run(mounted(mount, [...model, `${cwd}/top`]), cwd), expected)
    })
  }
})

test('a file that ends in NUL padding gets no filter', posix, async () => {
  const padded = (text) => Buffer.concat([Buffer.from(text), Buffer.alloc(5000)])
  const workspace = new Workspace(tree({ long: padded('hit\n'.repeat(5000)), short: padded('hit\n'), whole: 'hit\n' }))
  await settle()
  await workspace.warm()
  const { files, filesSearched, binaryFiles } = workspace.grepFilesSync('hit\\b')
  assert.deepEqual([workspace.cacheInfo().files, files, filesSearched, binaryFiles], [1, ['long', 'whole'], 2, 1])
})
