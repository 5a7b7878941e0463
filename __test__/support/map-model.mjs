// The cache's model test with memory maps, on the file system of the directory in its argument. A second process maps each
// tree's file and edits it, and every mode must answer as "off" does. It prints what it met.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { oneOf, runs } from './generate.mjs'

const WRITER = `import json, mmap, sys
maps = {}
for line in sys.stdin:
    file, action, at, word = json.loads(line)
    if file not in maps:
        with open(file, 'r+b') as handle: maps[file] = mmap.mmap(handle.fileno(), 0)
    if action == 'store': maps[file][at:at + len(word.encode())] = word.encode()
    if action == 'load': maps[file][at]
    if action == 'sync': maps[file].flush()
    if action == 'unmap': maps.pop(file).close()
    print(flush=True)`
const writer = spawn('python3', ['-c', WRITER], { stdio: ['pipe', 'pipe', 'inherit'] })

const words = ['needle_one', 'aiguille_née', '针线包裹', '*.md\n']
const edit = fc.tuple(
  oneOf('log .gitignore'),
  oneOf('store store store load sync unmap'),
  oneOf([0, 30, 4200]),
  oneOf(words),
)
const stories = fc.sample(
  fc.array(fc.array(edit, { minLength: 3, maxLength: 3 }), { minLength: 3, maxLength: 3 }),
  runs(30),
)
const trees = stories.map((story, index) => {
  const root = `${process.argv[2]}/${index}`
  fs.mkdirSync(root)
  for (const name of ['log', '.gitignore', 'a.md']) fs.writeFileSync(`${root}/${name}`, '# plain filler\n'.repeat(400))
  return { story, root, workspaces: ['off', 'stat'].map((cache) => new Workspace(root, { cache })) }
})

const answers = (workspace) => [workspace.globSync('*'), ...words.slice(0, 3).map((word) => workspace.grepSync(word))]

for (const round of [0, 1, 2]) {
  // The pages that the last round wrote are still dirty when the filters are made.
  if (round > 0) await sleep(2100)
  for (const { story, root, workspaces } of trees) {
    await workspaces[1].warm()
    for (const [name, ...action] of story[round]) {
      writer.stdin.write(`${JSON.stringify([`${root}/${name}`, ...action])}\n`)
      await once(writer.stdout, 'data')
      const [expected, cached] = workspaces.map(answers)
      assert.deepEqual(cached, expected, JSON.stringify(story))
    }
  }
}
writer.stdin.end()
const { mode, files } = trees[0].workspaces[1].cacheInfo()
console.log(mode, files > 0)
