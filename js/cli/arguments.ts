import { readFileSync } from 'node:fs'
import { parseArgs, type ParseArgsConfig } from 'node:util'

export const HELP = `Usage:
  globgrep grep PATTERN [PATH...]   search file contents; the PATH - is standard input
  globgrep glob PATTERN [PATH]      list files
  globgrep search QUESTION [PATH]   find the passages that best answer a question
  globgrep outline FILE...          list the definitions in files, with their lines
  globgrep rg ARGS...               search with ripgrep's flags, rules and output; see globgrep rg --help
  globgrep mcp [ROOT...]            serve grep and glob as tools over stdio; by default, the client's roots
  globgrep warm [ROOT]              index a tree, and save the cache for later processes

grep:
  -e, --regexp PATTERN       a pattern; repeat it for alternatives
  -F, --fixed-strings        patterns are plain text
  -w, --word-regexp          match whole words
  -x, --line-regexp          match whole lines
  -v, --invert-match         select the lines that do not match
  -U, --multiline            let matches span lines
  -l, --files-with-matches   print only the files
  -c, --count                print each file's count
  -m, --max-count N          take N matches from a file at most
  -A, -B, -C N               lines of context after, before, and on both sides
  -n, --line-number          accepted; lines are always numbered

grep and glob:
  -i, --ignore-case          match any letter case
  -g, --glob GLOB            keep only these files; a leading ! leaves them out
  -t, --type TYPE            keep only this file type or extension
  -L, --follow               follow links that stay inside the root
  --no-ignore                search ignored files too
  --root DIRECTORY           refuse to leave this directory
  --json                     print the result as JSON
  --color WHEN               auto, always or never

search:
  --limit N                  the most passages to list; default 10
  -g, -t, -L, --no-ignore, --root and --json are as for grep

outline:
  --json                     print a line of JSON for each file

mcp:
  --deny RULE                hide these paths besides the usual secrets; gitignore syntax
  --answers KIND             plain (default), as ripgrep prints, or rich, with the code around matches
  --search                   add the search tool
  --cache MODE               stat (default), watch or off
  --persist[=DIRECTORY]      use and keep a saved cache. A word after --persist is its DIRECTORY, unless it is
                             the only ROOT. So with several roots, write --persist=DIRECTORY or put it last.

warm:
  --persist DIRECTORY        where to save; default GLOBGREP_CACHE_DIR, or else the user's cache directory

Searches use the saved cache when GLOBGREP_CACHE_DIR is set.

grep, glob, search and outline exit with 0 after results, 1 after none, and 2 after an error or an incomplete search.`

export function version(): string {
  return JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version
}

type Options = NonNullable<ParseArgsConfig['options']>
type Parsed<Known extends Options> = ReturnType<typeof parseArgs<{ options: Known; allowPositionals: true }>>

/** Returns nothing if it printed the help. */
export function parse<const Known extends Options>(args: string[], known: Known): Parsed<Known> | undefined {
  const options = { ...known, help: { type: 'boolean', short: 'h' } } as const
  // Strict parsing refuses `-e --flag`, so a lenient pass first ties each value to its option.
  const tied = parseArgs({ args, options, strict: false, tokens: true }).tokens.map((token) => {
    if (token.kind === 'option') return token.value === undefined ? token.rawName : `--${token.name}=${token.value}`
    return token.kind === 'positional' ? token.value : '--'
  })
  const parsed = parseArgs({ args: tied, options, allowPositionals: true })
  if (!('help' in parsed.values)) return parsed as Parsed<Known>
  console.log(HELP)
  return undefined
}

export function wholeNumber(flag: string, text: string | undefined): number | undefined {
  if (text !== undefined && !/^\d+$/.test(text)) throw new Error(`${flag} takes a whole number, not "${text}"`)
  return text === undefined ? undefined : Number(text)
}
