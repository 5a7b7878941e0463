// What the agent tools add to the `Workspace` call beneath them.

import { agentTools } from '../../dist/agent/index.js'
import { Workspace } from '../../dist/index.js'
import { race, reportOverhead } from '../measure.mjs'

export async function run(trees, report) {
  for (const { name, root, isLinux } of trees.filter((tree) => tree.isLinux || tree.name === 'fs/')) {
    const workspace = new Workspace(root, { cache: 'off' })
    const { grep, glob } = agentTools(workspace)
    const pattern = isLinux ? 'tcp_v4_connect' : 'ext4_get_block\\b'
    const files = isLinux ? '**/tcp*.c' : '**/super.c'
    await reportOverhead(report, `Agent tools on ${name}`, {
      'grep, files': [() => grep.execute({ pattern }), () => workspace.grepFiles(pattern)],
      'grep, content': [
        () => grep.execute({ pattern, output_mode: 'content', context: 2 }),
        () => workspace.grep(pattern, { context: 2 }),
      ],
      glob: [() => glob.execute({ pattern: files }), () => workspace.glob(files)],
    })

    // Every probe applies to this call, and none finds anything.
    const miss = { pattern: 'qqzv.absent\\|qqzv_gone(s)', glob: '*.c' }
    const plain = agentTools(workspace, { assist: false }).grep
    const times = await race({
      assisted: async () => void (await grep.execute(miss)),
      plain: async () => void (await plain.execute(miss)),
    })
    const stopped = (await grep.execute(miss)).content.includes('Stopped looking')
    report.result(`Assistance on ${name}`, times.assisted - times.plain, ' ms', { most: 500 })
    report.result(
      `Answers on ${name} that say assistance stopped early`,
      Number(stopped),
      '',
      isLinux ? undefined : { most: 0 },
    )
  }
}
