// The near misses for a name: files whose paths resemble a glob that selects none, or a path that does not exist.

import type { GlobOptions } from '../index.js'
import type { ToolCall } from './call.js'
import type { Probe } from './probes.js'

const MAX_NAMED = 3
/** Endings that are taken for one another. */
const RELATED_ENDINGS = [
  'yml,yaml',
  'js,jsx,mjs,cjs,ts,tsx,mts,cts',
  'c,cc,cpp,cxx',
  'h,hh,hpp',
  'htm,html',
  'md,mdx,rst',
]

export function similarNames({ searcher }: ToolCall, glob: string, options: GlobOptions = {}): Probe | false {
  const { ignoreCase: _ignoreCase, ...scope } = options
  const query = queryOf(glob)
  return (
    query !== undefined && {
      change: 'Similar names',
      isFallback: true,
      // The rest are less alike, so "and more" would promise too much.
      run: async (limits) => ({
        ...(await searcher.find(query, { ...scope, ...limits, limit: MAX_NAMED, wholeNames: true })),
        truncated: false,
      }),
    }
  )
}

/** The text of the glob's last segment, after its directory. Nothing, if it has no name but only an ending. */
function queryOf(glob: string): string | undefined {
  const plain = glob
    .slice(-500)
    .replace(/\.\{[^{}]*\}$|\.\*$/, '')
    .replace(/\[[^\]]*\]|[*?{},]+/g, ' ')
  const segments = plain.split('/').map((segment) => segment.trim())
  const name = segments.pop()!
  const stem = /\*\.[\w.]+$/.test(glob) && name.startsWith('.') ? '' : name.replace(/(?<!^)\.\w{1,5}$/, '')
  if (glob.startsWith('!') || /^[\s_.-]*(tests?|spec)?$/.test(stem) || stem.length < 3) return undefined
  return [...segments.slice(-1), name].join('/')
}

/** `*.yaml` as `*.{yml,yaml}`, and any other glob as it is. */
export function withRelatedEndings(glob: string): string {
  return glob.replace(/(?<=\*\.)\w+$/, (ending) => {
    const related = RELATED_ENDINGS.find((endings) => endings.split(',').includes(ending))
    return related ? `{${related}}` : ending
  })
}
