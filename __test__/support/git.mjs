import { execFileSync, spawnSync } from 'node:child_process'
import { devNull } from 'node:os'
import { tree, write } from './trees.mjs'

/** Test options for what runs git, which Wine lacks. */
export const withGit = {
  skip: process.platform === 'win32' && spawnSync('git', ['--version']).status !== 0 && 'needs git',
}

/** Runs git with no configuration but the repository's. */
export function git(cwd, ...args) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', XDG_CONFIG_HOME: cwd }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' })
}

/** `tracked` is committed, ignored or not. `untracked` is written afterwards. */
export function repository(tracked, untracked = {}) {
  const root = tree(tracked)
  for (const args of [['init'], ['add', '--force', '.'], ['commit', '--allow-empty', '--message', 'first']])
    git(root, ...args)
  return write(root, untracked)
}
