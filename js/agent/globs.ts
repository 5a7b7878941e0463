// Reads globs as they were meant. Another reading is taken only if the glob as written selects no file.

import { homedir } from 'node:os'
import { sep } from 'node:path'
import { anchorGlobs } from '../core/anchor.js'
import { SearchError, type SearchOptions } from '../index.js'
import { type ToolCall, unlessRefused } from './call.js'
import { quoted, splitList, unquoted } from './lists.js'
import { deepened, spellingsOf } from './paths.js'

/** A `filter` without a slash matches a name at any depth. A `pattern` is the glob tool's, and does not. */
type Use = 'filter' | 'pattern'

interface Scope extends Pick<SearchOptions, 'includeIgnored' | 'followSymlinks'> {
  path: string[] | undefined
}

type Selects = (glob: string) => Promise<boolean>

export async function readGlobs(call: ToolCall, written: string[], use: Use, scope: Scope): Promise<string[]> {
  const { searcher, signal, notes } = call
  const selects: Selects = async (glob) => {
    const { globs } = await anchorGlobs(searcher, [glob.replace(/^!(?!\()/, '')], scope.path, signal)
    const options = { ...scope, limit: 0, signal, ...(use === 'filter' && { include: globs }) }
    const result = await searcher.glob(use === 'filter' ? '**' : globs, options).catch(unlessRefused)
    return result?.truncated === true
  }

  const meant: string[] = []
  for (const text of written) {
    const parts = await split(text, use, selects)
    const read: string[] = []
    for (const part of parts) read.push(await respelled(call, part, use, selects))
    // grep's description offers lists, so splitting one is no news.
    const expected = use === 'filter' ? parts : [text]
    if (quoted(read) !== quoted(expected)) notes.push(`The glob ${quoted([text])} was read as ${quoted(read)}.`)
    meant.push(...read)
  }
  const { globs, anchored } = await anchorGlobs(searcher, meant, scope.path, signal)
  if (anchored.length > 0) notes.push(`The glob ${quoted(anchored)} starts with path, so it was read from the root.`)
  return globs
}

/** Splits "*.ts,*.js", but not a glob that finds a file as written, such as "My Docs/*.md". */
async function split(text: string, use: Use, selects: Selects): Promise<string[]> {
  const parts = splitList(text)
  if (parts.length === 0 || parts[0] === text) return parts
  if (use === 'filter' && parts.every((part) => /^[*!]/.test(part))) return parts
  if (await selects(text)) return [text]
  if (parts.slice(1).every((part) => /^[*!]/.test(part))) return parts
  const withSpaces = splitList(text, /[,|]/)
  for (const part of withSpaces) if (/\s/.test(part) && (await selects(part))) return withSpaces
  for (const part of parts) if (part.includes('*') || (await selects(part))) return parts
  return [unquoted(text)]
}

/** The glob for a simple regex on names, such as `.*_test\.go$`. */
function fromRegex(regex: string): string {
  const glob = regex
    .replace(/\.[*+]/g, '*')
    .replaceAll('\\.', '.')
    .replace(/\$$/, '')
  return glob.replace(/^\^|^(?=\.)/, (start) => (start ? '' : '*'))
}

async function respelled(call: ToolCall, glob: string, use: Use, selects: Selects): Promise<string> {
  const negation = /^!(?!\()/.test(glob) ? '!' : ''
  const body = glob.slice(negation.length)
  const floats = use === 'filter' && !/[/\\]/.test(body)
  // As in an ignore file, "/*.tf" means the files at the top. Without its slash, a filter would match at any depth.
  if (/^\/[^/\\]+\/?$/.test(body) && !body.startsWith('/**')) return `${negation}.${body}`
  const anchored = (spelling: string): string =>
    use === 'filter' && !/[/\\]/.test(spelling) ? `./${spelling}` : spelling
  const readings = spellingsOf(call, body).map((spelling) => (floats ? spelling : anchored(deepened(spelling))))
  const anyDepth = use === 'filter' ? '' : '**/'
  const extension = (floats ? /^\.?(\w{1,6})$/ : /^\.(\w{1,6})$/).exec(body)?.[1]
  if (extension && !negation) readings.push(`${anyDepth}*.${extension}`)
  if (/\\\.|\$$/.test(body)) readings.push(deepened(`**/${fromRegex(body)}`))
  if (readings.length > 1) {
    for (const reading of readings) if (await selects(reading)) return negation + reading
  }
  if (!negation && /^~[/\\]/.test(body)) return inHome(call, body, use)
  return negation + (readings[0] ?? '')
}

/** For a glob under "~" that selects nothing. If that is because it leads out of the root, the model must not hear "no matches". */
function inHome({ searcher }: ToolCall, glob: string, use: Use): string {
  const absolute = homedir().replaceAll(sep, '/') + glob.slice(1).replaceAll('\\', '/')
  if (absolute.startsWith(`${searcher.root.replaceAll(sep, '/')}/`)) return absolute
  throw new SearchError('OUTSIDE_ROOT', `The glob ${quoted([glob])} is outside the root`, {
    path: glob,
    argument: use === 'filter' ? 'include' : 'pattern',
  })
}
