// node bench/compare.mjs OTHER_CHECKOUT LINUX: this build beside another one, in one run with equal results.

import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import * as ours from '../dist/index.js'
import { race, Report, speedup } from './measure.mjs'
import { selective, wideGlob as wide } from './workload.mjs'

const [checkout, root] = process.argv.slice(2)
const other = await import(pathToFileURL(resolve(checkout, 'dist/index.js')))
const report = new Report()

for (const cache of ['off', 'stat', 'watch']) {
  const workspaces = Object.entries({ ours, other }).map(([name, build]) => [
    name,
    new build.Workspace(root, { cache }),
  ])
  for (const [, workspace] of workspaces) await workspace.warm()
  const both = (call) => {
    const contestants = workspaces.map(([name, workspace]) => [name, async () => (await call(workspace)).text])
    return race(Object.fromEntries(contestants), { rounds: 7, budgetMs: 1500 })
  }
  const greps = {}
  for (const pattern of selective) greps[pattern] = await both((workspace) => workspace.grep(pattern))
  const globs = { [wide]: await both((workspace) => workspace.glob(wide)) }
  report.table(`"${cache}"`, { ...greps, ...globs })
  report.result(`grep, "${cache}": time over the other build's`, speedup(greps, 'other', 'ours'), '×')
  report.result(`glob, "${cache}": time over the other build's`, speedup(globs, 'other', 'ours'), '×')
}
