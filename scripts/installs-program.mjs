// A user's program. It calls every entry point on the directory given, and prints the answers.

import { Tools, Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { discoverSources } from 'globgrep/compat'
import plugin from 'globgrep/openclaw'

async function answers(root) {
  const workspace = new Workspace(root, { cache: 'watch' })
  const controller = new AbortController()
  const aborted = workspace.grep('needle', { signal: controller.signal }).catch((error) => error.name)
  controller.abort()
  return {
    tools: new Tools(root).grep('needle').content,
    workspace: (await workspace.grep('needle')).text,
    repeated: await workspace.warm().then(() => workspace.grepCountsSync('needle').text),
    error: await workspace.grep('needle', { path: '..' }).catch((error) => error.code),
    aborted: await aborted,
    agent: (await agentTools(root).grep.execute({ pattern: 'needle' })).content,
    compat: discoverSources(root, '*.txt'),
    plugin: plugin.id,
  }
}

// A CommonJS bundle cannot have a top-level `await`.
void answers(process.argv[2]).then((all) => console.log(JSON.stringify(all)))
