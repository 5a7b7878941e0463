// Peak memory of an uncached search, above Node's own and the result's.

import { peakOf } from '../peers.mjs'
import { common, withTree } from '../workload.mjs'

function extraMegabytes(root, pattern) {
  const search = `new globgrep.Tools(${JSON.stringify(root)}, { cache: 'off' }).grep(${JSON.stringify(pattern)})`
  return peakOf(`resultBytes = ${search}.content.length`).bytes / 1e6
}

export async function run(trees, report, { quick }) {
  console.log('\n### Memory\n')
  for (const { name, root } of trees.filter(({ isLinux }) => isLinux)) {
    report.result(`Memory on ${name}`, extraMegabytes(root, common), ' MB', { most: 64 })
  }
  const piece = ['big.txt', `${'a short line\n'.repeat(1_540_000)}needle\n`]
  const [pieces, size] = quick ? [20, '400 MB'] : [100, '2 GB']
  await withTree(
    Array.from({ length: pieces }, () => piece),
    (root) => {
      report.result(`Memory on one ${size} file`, extraMegabytes(root, 'needle'), ' MB', { most: 64 })
      report.result('The same when every line matches', extraMegabytes(root, 'short'), ' MB', { most: 64 })
    },
  )
}
