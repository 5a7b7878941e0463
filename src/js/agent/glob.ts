import { relative, resolve, sep } from 'node:path'
import { plural, visible } from '../core/format.js'
import { pathError } from '../core/internal.js'
import type { GlobOptions } from '../index.js'
import { type Call, pathsOf } from './call.js'
import { noteGaps, page, pastTheEnd, sentence, UNFINISHED } from './output.js'
import { ignoredParameter, type Parameter, pathParameter, readInput } from './parameters.js'
import { type Probe, runProbes, startClock } from './probes.js'

export const description =
  'Find files by name with a glob. "*" stays in one directory and "**" crosses them, so use "**/*.ts" for any depth, ' +
  'and "*/" to list directories. Ignored and denied files are not searched.'

export const parameters = {
  pattern: { type: 'string', description: 'Glob relative to path, such as "src/**/*.{ts,tsx}".' },
  path: { ...pathParameter, description: 'Directory to search. Default: the whole project.' },
  include_ignored: ignoredParameter,
  sort: { type: 'string', description: 'Default path; modified is newest first.', enum: ['path', 'modified'] },
  offset: { type: 'integer', description: 'Files to skip.' },
  limit: {
    type: 'integer',
    description: 'The most files to return. Default 250; 0 for no limit.',
    aliases: ['head_limit'],
  },
} as const satisfies Record<string, Parameter>

export async function run(call: Call, given: unknown): Promise<string> {
  const input = readInput(parameters, given, call.notes)
  const { pattern, offset = 0, limit = 250 } = input
  const options: GlobOptions = {
    path: await pathsOf(call, input.path),
    includeIgnored: input.include_ignored,
    signal: call.signal,
  }
  const maxLines = Math.min(limit || Infinity, call.maxChars >> 1)
  const result = await call.workspace.glob(pattern, {
    ...options,
    sort: input.sort as GlobOptions['sort'],
    offset,
    limit: maxLines,
  })

  const hasGaps = noteGaps(call, result)
  if (result.paths.length > 0) {
    const isShallow = call.assist && offset === 0 && !/\/|\*\*|^!/.test(pattern)
    return page(call, {
      count: result.paths.length,
      offset,
      truncated: result.truncated,
      noun: 'files',
      maxLines,
      render: (count) => result.paths.slice(0, count).map(visible).join('\n'),
      advise: isShallow ? () => deeperMatches(call, pattern, options) : undefined,
      alwaysAdvises: isShallow,
    })
  }
  if (hasGaps) return sentence(call, UNFINISHED)
  if (offset > 0) {
    const all = await call.workspace.glob(pattern, { ...options, limit: offset })
    if (all.paths.length > 0 || !all.complete)
      return sentence(call, pastTheEnd(offset, plural(all.paths.length, 'file')))
  }
  return sentence(call, 'No files found.', call.assist ? await nearMisses(call, pattern, options) : [])
}

function deeperMatches(call: Call, pattern: string, options: GlobOptions): Promise<string[]> {
  const deeper: Probe = {
    change: `Only one level was listed. The pattern **/${pattern} also finds`,
    run: (limits) => call.workspace.glob(`*/**/${pattern}`, { ...options, ...limits, limit: 3 }),
  }
  // "*" is a first look round, and without the directories a project can seem to have no source.
  const directories: Probe = {
    change: 'Directories here',
    run: (limits) => call.workspace.glob('*/', { ...options, ...limits }),
  }
  return runProbes([deeper, pattern === '*' && directories], startClock(call), 'looking in subdirectories')
}

async function nearMisses(call: Call, pattern: string, options: GlobOptions): Promise<string[]> {
  const limits = startClock(call)
  const probe = (change: string, other: string, changed?: GlobOptions): Probe => ({
    change,
    run: (left) => call.workspace.glob(other, { ...options, ...changed, ...left }),
  })
  const anyDepth = !/^(\*\*|\/|\.\.\/|!)/.test(pattern) && `**/${pattern.replace(/^\.\//, '')}`
  const corrected = await withCloseDirectory(call, pattern, options)
  const probes = [
    corrected !== undefined && probe(`The pattern ${corrected} finds`, corrected),
    probe('These are directories; add /** to list their files', pattern, { entries: 'directories' }),
    probe('In another letter case', pattern, { ignoreCase: true }),
    anyDepth !== false && probe(`The pattern ${anyDepth} finds`, anyDepth),
    anyDepth !== false && probe('At another depth and in another letter case', anyDepth, { ignoreCase: true }),
    !options.includeIgnored && probe('include_ignored=true finds', pattern, { includeIgnored: true }),
  ]
  return runProbes(probes, limits, 'looking for near misses')
}

/** The pattern with its leading directories corrected, if they are missing and the workspace knows a close name. */
async function withCloseDirectory(
  call: Call,
  pattern: string,
  { path = ['.'] }: GlobOptions,
): Promise<string | undefined> {
  const leading = /^[^*?[{\\]+\//.exec(pattern)?.[0]
  if (!leading || path.length !== 1) return undefined
  const base = resolve(call.workspace.root, path[0]!)
  const close = (await pathError(call.workspace, resolve(base, leading), call.signal))?.suggestion
  return (
    close &&
    `${relative(base, resolve(call.workspace.root, close)).replaceAll(sep, '/')}/${pattern.slice(leading.length)}`
  )
}
