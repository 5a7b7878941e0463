// Compiled against the shipped types, and never run.

import { type GrepResult, type Match, SearchError, secretFiles, type ToolOutput, Tools, Workspace } from 'globgrep'
import { type AgentTools, agentTools } from 'globgrep/agent'
import { discoverSources, type SearchTools, searchTools } from 'globgrep/compat'
import plugin from 'globgrep/openclaw'

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
/** Unlike an annotation, this refuses `any`. */
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void

using workspace = new Workspace('.', { deny: secretFiles, cache: 'watch' })
is<Promise<GrepResult>>()(workspace.grep(/a/i, { context: 2, signal: AbortSignal.timeout(1) }))
is<AsyncIterable<GrepResult>>()(workspace.grepPages('a'))
is<Match[]>()(workspace.grepSync(['a', 'b'] as const).matches)
is<string[]>()((await workspace.grepFiles('a')).files)
is<{ path: string; count: number }[]>()(workspace.grepCountsSync('a').counts)
is<number | undefined>()(workspace.globSync('*', { entries: 'all' }).nextOffset)
is<'off' | 'stat' | 'watch'>()(workspace.cacheInfo().mode)

class Stage extends Tools {
  override grep(pattern: string): ToolOutput {
    return super.grep(pattern, 'src')
  }
}
is<ToolOutput>()(new Stage({ resolve: () => null }, { skipIgnored: true }).glob('*'))

declare const thrown: unknown
if (thrown instanceof SearchError && thrown.code === 'INVALID_PATTERN') is<number | undefined>()(thrown.position)

is<AgentTools>()(agentTools('.', { assist: false, deny: [] }))
is<SearchTools>()(searchTools(workspace))
is<number>()((await searchTools('.').grep({ pattern: 'a' })).filesSearched)
is<string[]>()(discoverSources('.', ['*.md'], { ignoredDirectories: [] }))
is<string>()(plugin.id)

// @ts-expect-error The check itself can fail.
is<string>()(JSON.parse(''))
// @ts-expect-error An unknown option.
workspace.grepSync('a', { ignorecase: true })
// @ts-expect-error An option of grep alone.
workspace.globSync('*', { context: 1 })
// @ts-expect-error A glob is no RegExp.
workspace.globSync(/a/)
// @ts-expect-error The root is fixed.
workspace.root = '/'
// @ts-expect-error Only a Workspace watches.
is<Tools>()(new Tools('.', { cache: 'watch' }))
// @ts-expect-error A workspace brings its own options.
agentTools(workspace, { deny: [] })
