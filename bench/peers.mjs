import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { FileFinder } from '@ff-labs/fff-node'
import { peakMemory } from '../__test__/support/memory.mjs'

export { ripgrep, ripgrepAll } from './ripgrep.mjs'

const floorProject = fileURLToPath(new URL('floor', import.meta.url))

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

let built = false

/** A contestant that runs `floor/`. It needs Linux. */
export function floor(...args) {
  if (process.platform !== 'linux') return undefined
  if (!built) execFileSync('cargo', ['build', '--release', '--quiet'], { cwd: floorProject, stdio: 'inherit' })
  built = true
  return () => ({ ms: Number(execFileSync(`${floorProject}/target/release/floor`, args)) })
}

/** For an uncached scan's time over its floor's. It is set for the Linux source, where the floor can be run. */
export const floorTarget = (isLinux) => (isLinux && process.platform === 'linux' ? { most: 1.25 } : undefined)

/** Runs an ES module's source in a new Node process at the project's root, and returns the JSON that it prints. */
export function inProcess(source, env) {
  const cwd = fileURLToPath(new URL('..', import.meta.url))
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 }
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', source], options))
}

/**
 * Runs statements in a new process, with the package as `globgrep`. Returns their time, and the peak memory above
 * Node's own and the `resultBytes` that they may set, as they may one `other` figure.
 */
export function peakOf(statements) {
  return inProcess(`
    const before = process.memoryUsage.rss()
    const globgrep = await import('globgrep')
    const start = performance.now()
    let [resultBytes, other] = [0]
    ${statements}
    const ms = performance.now() - start
    const peak = (${peakMemory})()
    console.log(JSON.stringify({ ms, other, bytes: peak - before - resultBytes }))`)
}
