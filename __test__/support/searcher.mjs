// The searches of the cache's model test. As a child process, it saves caches and searches when it is asked to.

import { Workspace } from 'globgrep'
import { directoryOf } from './saved.mjs'

export const words = ['needle_one', 'NEEDLE_TWO', 'other words']

export const answers = (workspace) =>
  Promise.allSettled([
    ...words.map((word) => workspace.grep(word)),
    workspace.grepCounts('needle_(one|two)', { ignoreCase: true, followSymlinks: true, includeIgnored: true }),
    workspace.grepFiles('needle_one', { path: 'a/c', sort: 'modified' }),
    workspace.glob('**', { entries: 'all' }),
  ])

if (process.argv[2] === 'search') {
  process.on('message', async ({ roots, cache, saves }) => {
    const workspaces = roots.map((root) => new Workspace(root, { cache, persist: directoryOf(root) }))
    const results = []
    for (const workspace of workspaces) {
      if (saves) await workspace.warm()
      results.push({ answers: await answers(workspace), filters: workspace.cacheInfo().files })
    }
    process.send(results)
  })
}
