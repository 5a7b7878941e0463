import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { FileFinder } from '@ff-labs/fff-node'

export { ripgrep } from './ripgrep.mjs'

/** Waits for fff's index, and searches it for every match. */
export async function indexedByFff(root) {
  const unwrap = (result) => {
    if (!result.ok) throw new Error(`fff: ${result.error}`)
    return result.value
  }
  const finder = unwrap(FileFinder.create({ basePath: root, cacheBudgetMaxFileSize: 1e9 }))
  unwrap(await finder.waitForScan(120_000))
  unwrap(await finder.waitForIndexReady(120_000))
  const grep = (pattern) => {
    const mode = /[\\|]/.test(pattern) ? 'regex' : 'plain'
    const { items } = unwrap(
      finder.grep(pattern, { mode, smartCase: false, pageSize: 1e6, maxMatchesPerFile: 1e6, maxFileSize: 1e9 }),
    )
    return items.map(({ relativePath, lineNumber, lineContent }) => `${relativePath}:${lineNumber}:${lineContent}`)
  }
  return { grep, close: () => finder.destroy() }
}

/** Runs an ES module's source in a new Node process at the project's root, and returns the JSON that it prints. */
export function inNewProcess(source) {
  const cwd = fileURLToPath(new URL('..', import.meta.url))
  const options = { cwd, maxBuffer: 1 << 28 }
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', source], options))
}
