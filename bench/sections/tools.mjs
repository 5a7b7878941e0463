// Uncached `Tools.grep`.

import { stageGrep } from '../../__test__/support/stage.mjs'
import { Tools } from '../../dist/index.js'
import { race, speedup } from '../measure.mjs'
import { floor, ripgrepAll } from '../peers.mjs'
import { selective, tenFiles, withTree } from '../workload.mjs'

export async function run(trees, report) {
  for (const { name, root } of trees) {
    const tools = new Tools(root, { cache: 'off' })
    const rows = {}
    for (const pattern of selective) {
      const times = await race({
        globgrep: () => tools.grep(pattern).content,
        rg: () => ripgrepAll(root, pattern),
        'rg sorted': () => ripgrepAll(root, '--sort=path', pattern),
        floor: floor('scan', root, 'qqzv_absent'),
      })
      // The stage takes seconds, so it runs once.
      const start = performance.now()
      const { content } = stageGrep(root, pattern)
      rows[`\`${pattern}\``] = { ...times, JavaScript: performance.now() - start }
      if (content !== tools.grep(pattern).content) throw new Error(`The JavaScript stage does not agree on ${pattern}`)
    }
    report.table(`Tools.grep, uncached, on ${name}`, rows)
    report.result(`Tools on ${name} against rg -a --no-ignore`, speedup(rows, 'globgrep', 'rg'), '×', { least: 1.3 })
    report.result(`Tools on ${name} against the same with --sort path`, speedup(rows, 'globgrep', 'rg sorted'), '×', {
      least: 2.5,
    })
    report.result(`Tools on ${name} against the JavaScript stage`, speedup(rows, 'globgrep', 'JavaScript'), '×')
    report.result(`Tools on ${name}, time over the scan floor's`, speedup(rows, 'floor', 'globgrep'), '×')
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
