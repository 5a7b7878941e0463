// Spawned ripgrep. It is apart from the other peers, so that a new process can load it alone.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { rgPath } from '@vscode/ripgrep'

/** Spawns ripgrep as a harness does, and collects its output. */
async function spawnRipgrep(root, args) {
  const child = spawn(rgPath, ['--no-config', '--hidden', ...args], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] })
  const chunks = []
  child.stdout.on('data', (chunk) => chunks.push(chunk))
  await once(child, 'close')
  return Buffer.concat(chunks).toString()
}

/** Searches the files that `Workspace` does, for a root that is not inside a repository. */
export function ripgrep(root, ...args) {
  const git = existsSync(`${root}/.git`) ? ['--glob=!.git'] : []
  return spawnRipgrep(root, ['--no-require-git', '--no-ignore-parent', '--no-ignore-global', ...args, ...git])
}
