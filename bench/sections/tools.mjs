// Uncached `Tools.grep`.

import { stageGrep } from '../../__test__/support/stage.mjs'
import { Tools } from '../../dist/index.js'
import { race, speedup } from '../measure.mjs'
import { floor, floorTarget, ripgrepAll } from '../peers.mjs'
import { selectiveFor, tenFiles, withTree } from '../workload.mjs'

export async function run(trees, report, { quick }) {
  for (const { name, root, isLinux } of trees) {
    const tools = new Tools(root, { cache: 'off' })
    const rows = {}
    for (const [index, pattern] of selectiveFor(quick).entries()) {
      const times = await race(
        {
          globgrep: () => tools.grep(pattern).content,
          rg: () => ripgrepAll(root, pattern),
          'rg sorted': () => ripgrepAll(root, '--sort=path', pattern),
          floor: floor('scan-all', root, 'qqzv_absent'),
        },
        { rounds: 5 },
      )
      rows[`\`${pattern}\``] = times
      // The stage takes seconds, so it runs once, and on Linux for one query.
      if (quick || (isLinux && index > 0)) continue
      const start = performance.now()
      const { content } = stageGrep(root, pattern)
      times.JavaScript = performance.now() - start
      if (content !== tools.grep(pattern).content) throw new Error(`The JavaScript stage does not agree on ${pattern}`)
    }
    report.table(`Tools.grep, uncached, on ${name}`, rows)
    report.result(`Tools on ${name} against rg -a --no-ignore`, speedup(rows, 'globgrep', 'rg'), '×', { least: 1.3 })
    report.result(`Tools on ${name} against the same with --sort path`, speedup(rows, 'globgrep', 'rg sorted'), '×', {
      least: 2.5,
    })
    if (!quick)
      report.result(`Tools on ${name} against the JavaScript stage`, speedup(rows, 'globgrep', 'JavaScript'), '×')
    report.result(
      `Tools on ${name}, time over the scan floor's`,
      speedup(rows, 'floor', 'globgrep'),
      '×',
      floorTarget(isLinux),
    )
  }

  await withTree(tenFiles, async (root) => {
    const tools = new Tools(root, { cache: 'off' })
    const times = await race({
      globgrep: () => tools.grep('needle').content,
      JavaScript: () => stageGrep(root, 'needle').content,
    })
    report.table('Tools.grep on ten files', { '`needle`': times })
    report.result('One call on ten files', times.globgrep, ' ms', { most: 1 })
  })
}
