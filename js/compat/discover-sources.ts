import { formatGaps } from '../core/format.js'
import { type OneOrMany, Workspace } from '../index.js'
import { checkOptions, fileNames } from '../core/options.js'

const IGNORED = ['.venv', '__pycache__', 'node_modules']

/**
 * BuildRAG's `discover_sources`: the files that match any pattern, relative to `root`, each once, sorted as whole
 * strings. It reads no ignore files, and throws rather than return a partial list.
 *
 * `ignoredDirectories` replaces `.venv`, `__pycache__` and `node_modules`. `.git` always stays out.
 */
export function discoverSources(
  root: string,
  patterns: OneOrMany,
  options?: { ignoredDirectories?: readonly string[] },
): string[] {
  const { ignoredDirectories = IGNORED } = checkOptions(options, { ignoredDirectories: fileNames })
  const workspace = new Workspace(root)
  if (Array.isArray(patterns) && patterns.length === 0) return []
  const exclude = ['.git', ...ignoredDirectories].map((name) => `${name.replace(/[*?[{(!]/g, '\\$&')}/`)
  const result = workspace.globSync(patterns, { exclude, includeIgnored: true })
  if (!result.complete) throw new Error(`The listing is incomplete. ${formatGaps(result) || 'It is over 64 MiB.'}`)
  return result.paths.filter((path) => !path.endsWith('/')).sort()
}
