// What `git: true` adds to a search. The tree must be a repository.

import { existsSync } from 'node:fs'
import { Workspace } from '../../dist/index.js'
import { race } from '../measure.mjs'
import { selective } from '../workload.mjs'

export async function run(trees, report) {
  for (const { name, root } of trees.filter(({ isLinux }) => isLinux)) {
    if (!existsSync(`${root}/.git/index`)) throw new Error(`The git section needs ${root} to be a git repository`)
    const rows = {}
    for (const cache of ['off', 'watch']) {
      const workspaces = [true, false].map((git) => new Workspace(root, { cache, git }))
      for (const workspace of workspaces) await workspace.warm()
      const [withGit, without] = workspaces.map((workspace) => async () => (await workspace.grep(selective[0])).text)
      rows[`"${cache}"`] = await race({ git: withGit, without }, { rounds: 21 })
    }
    report.table(`git: true on ${name}`, rows)
    const [uncached, warm] = Object.values(rows)
    report.result('git: true, added to an uncached search', 100 * (uncached.git / uncached.without - 1), '%', {
      most: 5,
    })
    report.result('git: true, added to a warm search', warm.git - warm.without, ' ms', { most: 2 })
  }
}
