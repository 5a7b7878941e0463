// A Mastra file system whose grep is globgrep: `new Workspace({ filesystem: new GlobgrepFilesystem({ basePath }) })`.
// If `grep` throws, Mastra logs the reason and searches by itself.

import { posix, relative, resolve, sep } from 'node:path'
import { type FilesystemGrepOptions, type FilesystemGrepResult, LocalFilesystem } from '@mastra/core/workspace'
import { Workspace } from 'globgrep'

export class GlobgrepFilesystem extends LocalFilesystem {
  #workspace?: Workspace

  async grep(options: FilesystemGrepOptions): Promise<FilesystemGrepResult[]> {
    // Not in the constructor, because Mastra creates the directory later.
    this.#workspace ??= new Workspace(this.basePath)
    const directory = this.resolveAbsolutePath(options.path) ?? resolve(this.basePath, options.path)
    const path = relative(this.basePath, directory).replaceAll(sep, '/') || '.'
    // Mastra drops files by its glob and its ignore rules afterwards, so a cap on the total would lose matches.
    // A cap on each file loses none.
    const cap = Math.min(options.maxCountPerFile ?? Infinity, options.maxTotalMatches ?? Infinity)
    const pages = this.#workspace.grepPages(options.pattern, {
      path,
      syntax: 'javascript',
      ignoreCase: !options.caseSensitive,
      includeHidden: options.includeHidden,
      context: options.contextLines,
      maxPerFile: Math.max(1, Math.ceil(cap)),
      maxLineLength: Infinity,
    })

    const files: FilesystemGrepResult[] = []
    for await (const { matches, timedOut, skipped } of pages) {
      // The result has no way to say that it is partial.
      if (timedOut) throw new Error('The search timed out')
      if (skipped[0]) throw new Error(`Could not search ${skipped[0].path}: ${skipped[0].reason}`)
      for (const match of matches) {
        const file = posix.relative(path, match.path)
        if (files.at(-1)?.path !== file) files.push({ path: file, matches: [] })
        files.at(-1)?.matches.push({
          line: match.line,
          column: match.column - 1,
          text: match.text,
          before: match.before?.map(({ text }) => text),
          after: match.after?.map(({ text }) => text),
        })
      }
    }
    return files
  }

  override async destroy(): Promise<void> {
    this.#workspace?.close()
    this.#workspace = undefined
    await super.destroy()
  }
}
