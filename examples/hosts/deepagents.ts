// A deepagents backend whose grep and glob are globgrep:
// `createDeepAgent({ backend: new GlobgrepBackend({ rootDir, virtualMode: true }) })`.

import { join, relative, resolve } from 'node:path'
import { FilesystemBackend, type GlobResult, type GrepResult } from 'deepagents'
import { type Outcome, SearchError, Workspace } from 'globgrep'

export class GlobgrepBackend extends FilesystemBackend {
  #workspace?: Workspace

  override async grep(pattern: string, path = '/', glob?: string | null, limit?: number | null): Promise<GrepResult> {
    try {
      const result = await this.#open().grep(pattern, {
        path: this.#fromHost(path),
        syntax: 'literal',
        include: glob || undefined,
        // As in ripgrep, a glob such as "*.yml" finds dotfiles too.
        includeHidden: Boolean(glob) && !glob?.startsWith('!'),
        limit: limit ?? undefined,
      })
      const matches = result.matches.map(({ path: file, line, text }) => ({ path: this.#toHost(file), line, text }))
      return { matches, ...gaps(result, matches.length) }
    } catch (error) {
      return refusal(error)
    }
  }

  override async glob(pattern: string, path = '/'): Promise<GlobResult> {
    try {
      // The built-in glob reads no ignore files.
      const options = { path: this.#fromHost(path), includeIgnored: true }
      const result = await this.#open().glob(pattern.replace(/^\//, ''), options)
      const files = result.paths.map((file) => ({ path: this.#toHost(file), is_dir: false }))
      return { files, ...gaps(result, files.length) }
    } catch (error) {
      return refusal(error)
    }
  }

  /** Not in the constructor, because the first write may be what creates the directory. */
  #open(): Workspace {
    return (this.#workspace ??= new Workspace(this.cwd))
  }

  /** In `virtualMode` "/" is the root. It is also what the tools send, in either mode, when the model gives no path. */
  #fromHost(path: string): string {
    const absolute = this.virtualMode || path === '/' ? join(this.cwd, path) : resolve(this.cwd, path)
    return relative(this.cwd, absolute) || '.'
  }

  #toHost(path: string): string {
    return this.virtualMode ? `/${path}` : join(this.cwd, path)
  }
}

/** deepagents reports an empty list as "No matches found" even if it is truncated, so that needs an error. */
function gaps({ complete, skipped }: Outcome, found: number): { truncated?: true; error?: string } {
  if (complete) return {}
  if (found > 0) return { truncated: true }
  const cause = skipped[0] ? `${skipped[0].path} was skipped (${skipped[0].reason})` : 'it stopped early'
  return { error: `Nothing was found, but the search is incomplete: ${cause}.` }
}

function refusal(error: unknown): { error: string } {
  if (error instanceof SearchError) return { error: error.message }
  throw error
}
