// What each drop-in adds to the `Workspace` call beneath it. All use the default cache, which is filled first.

import { discoverSources, searchTools } from '../../dist/compat/index.js'
import { Workspace } from '../../dist/index.js'
import plugin from '../../dist/openclaw/index.js'
import { reportOverhead } from '../measure.mjs'

export async function run(trees, report) {
  const tools = {}
  plugin.register({ registerTool: (factory, { name }) => (tools[name] = factory({})) })
  for (const { name, root } of trees.filter((tree) => tree.isLinux || tree.name === 'fs/')) {
    const workspace = new Workspace(root)
    await workspace.warm()
    const cliq = searchTools(root)
    const [pattern, names] = ['ext4_get_block_unwritten', 'super.c']
    const visible = { includeHidden: false, context: 2 }
    const excluded = ['node_modules', '.git', 'dist', '.turbo'].map((directory) => `**/${directory}/**`)
    const ignored = ['.git/', '.venv/', '__pycache__/', 'node_modules/']
    await reportOverhead(report, `Drop-ins on ${name}`, {
      files_search: [
        () => tools.files_search.execute('', { root, patterns: pattern }),
        () => workspace.grep(pattern, visible),
      ],
      files_glob: [
        () => tools.files_glob.execute('', { root, patterns: names }),
        () => workspace.glob('**', { include: names, includeHidden: false }),
      ],
      'cliq grep': [() => cliq.grep({ pattern }), () => workspace.grep(pattern, { ...visible, exclude: excluded })],
      'cliq glob': [
        () => cliq.glob({ pattern: `**/${names}` }),
        () => workspace.glob(`**/${names}`, { includeHidden: false, includeIgnored: true }),
      ],
      discoverSources: [
        () => discoverSources(root, [`**/${names}`]),
        () => workspace.globSync(`**/${names}`, { exclude: ignored, includeIgnored: true }),
      ],
    })
  }
}
