// Deeper matches and near misses for glob.

import { relative, resolve, sep } from 'node:path'
import type { GlobOptions } from '../index.js'
import type { ToolCall } from './call.js'
import type { GlobSearch } from './glob-input.js'
import { fallback, type Probe, runProbes, startClock } from './probes.js'
import { similarNames, withRelatedEndings } from './similar-names.js'

export function isShallow(pattern: string): boolean {
  return !/\/|\*\*|^!/.test(pattern)
}

export function deeperMatches(call: ToolCall, { patterns, options }: GlobSearch): Promise<string[]> {
  const under = (start: string): string[] => patterns.filter(isShallow).map((pattern) => start + pattern)
  const deeper: Probe = {
    change: `Only one level was listed. The pattern ${under('**/').join(' ')} also finds`,
    run: (limits) => call.searcher.glob(under('*/**/'), { ...options, ...limits, limit: 3 }),
  }
  // "*" is a first look round, and without the directories a project can seem to have no source.
  const directories: Probe = {
    change: 'Directories here',
    run: (limits) => call.searcher.glob('*/', { ...options, ...limits }),
  }
  return runProbes([deeper, patterns.includes('*') && directories], startClock(call), 'looking in subdirectories')
}

export async function nearMisses(call: ToolCall, { patterns, options }: GlobSearch): Promise<string[]> {
  const limits = startClock(call)
  const probe = (change: string, others: string[], changed?: GlobOptions): Probe => ({
    change,
    run: (left) => call.searcher.glob(others, { ...options, ...changed, ...left }),
  })
  const anyDepth = patterns.map((pattern) =>
    /^(\*\*|\/|\.\.\/|!)/.test(pattern) ? pattern : `**/${pattern.replace(/^\.\//, '')}`,
  )
  const isDeeper = anyDepth.join() !== patterns.join()
  const corrected = patterns.length === 1 ? await withCloseDirectory(call, patterns[0]!, options) : undefined
  const widest = { includeIgnored: true, followSymlinks: true, ignoreCase: true }
  const probes = [
    corrected !== undefined && probe(`The pattern ${corrected} finds`, [corrected]),
    probe('These are directories; add /** to list their files', patterns, { entries: 'directories' }),
    probe('In another letter case', patterns, { ignoreCase: true }),
    isDeeper && probe(`The pattern ${anyDepth.join(' ')} finds`, anyDepth),
    isDeeper && probe('At another depth and in another letter case', anyDepth, { ignoreCase: true }),
    options.exclude !== undefined && probe('Leaving out exclude finds', patterns, { exclude: undefined }),
    !options.includeIgnored && probe('include_ignored=true finds', patterns, { includeIgnored: true }),
  ]
  const related = patterns.map(withRelatedEndings)
  const lastResorts = [
    options.path !== undefined && probe('Leaving out path finds', patterns, { path: undefined }),
    isDeeper && probe('These are directories; add /** to list their files', anyDepth, { entries: 'directories' }),
    related.join() !== patterns.join() && probe('With another ending', related),
    ...patterns.slice(0, 3).map((pattern) => similarNames(call, pattern, options)),
    probe(`${anyDepth.join(' ')} with include_ignored, follow_links and ignore_case finds`, anyDepth, widest),
  ]
  return runProbes([...probes, ...lastResorts.map((each) => each && fallback(each))], limits, 'looking for near misses')
}

/** The pattern with its leading directories corrected, if they are missing and the workspace knows a close name. */
async function withCloseDirectory(
  call: ToolCall,
  pattern: string,
  { path = ['.'] }: GlobOptions,
): Promise<string | undefined> {
  const leading = /^[^*?[{\\]+\//.exec(pattern)?.[0]
  if (!leading || path.length !== 1) return undefined
  const base = resolve(call.searcher.root, path[0]!)
  const close = (await call.searcher.pathError(resolve(base, leading), call.signal))?.suggestion
  return (
    close &&
    `${relative(base, resolve(call.searcher.root, close)).replaceAll(sep, '/')}/${pattern.slice(leading.length)}`
  )
}
