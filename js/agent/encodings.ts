// The near misses for text that is stored in another way: in another encoding, or as escapes.

import { hintsOf } from '../core/extras.js'
import type { GrepOptions, GrepOutcome } from '../index.js'
import type { ToolCall } from './call.js'
import { escaped } from './dialect.js'
import type { Search } from './grep-pattern.js'
import type { Probe } from './probes.js'

/** The usual encodings of each script, the likeliest first. The last row serves any other text. */
const ENCODINGS: [script: RegExp, labels: string][] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, 'shift_jis euc-jp gb18030 utf-16le'],
  [/\p{sc=Hangul}/u, 'euc-kr utf-16le'],
  [/\p{sc=Han}/u, 'gb18030 big5 shift_jis euc-jp euc-kr utf-16le'],
  [/\p{sc=Cyrillic}/u, 'windows-1251 koi8-r ibm866'],
  [/\p{sc=Greek}/u, 'windows-1253'],
  [/\p{sc=Hebrew}/u, 'windows-1255'],
  [/\p{sc=Arabic}/u, 'windows-1256'],
  [/\p{sc=Thai}/u, 'windows-874'],
  [/^/, 'windows-1252 windows-1250 iso-8859-2 windows-1254 windows-1257 macintosh gb18030 shift_jis'],
]

/** Binary files that are surely no text in UTF-16. */
const NO_TEXT =
  /\.(png|jpe?g|gif|webp|ico|bmp|tiff?|mp[34]|mov|wav|ogg|webm|woff2?|[ot]tf|pdf|zip|jar|t?gz|xz|zst|7z|wasm|class|pyc|[oa]|so|dll|dylib|exe|node|db|sqlite)$/i

const ENTITY_ENDINGS: Record<string, string> = {
  '\u0300': 'grave',
  '\u0301': 'acute',
  '\u0302': 'circ',
  '\u0303': 'tilde',
  '\u0308': 'uml',
  '\u030a': 'ring',
  '\u0327': 'cedil',
}

/** Tries the usual encodings of the pattern's script on the files that are not UTF-8. */
export function inOtherEncodings(call: ToolCall, search: Search, { skipped, skippedCount }: GrepOutcome): Probe[] {
  const files = skipped.filter(({ reason }) => reason === 'undecodable').map(({ path }) => path)
  if (files.length === 0) return []
  const [, labels] = ENCODINGS.find(([script]) => script.test(search.patterns.join()))!
  return labels
    .split(' ')
    .map((label) => inEncoding(call, search, label, skippedCount > skipped.length ? undefined : files))
}

/** UTF-16 without a byte order mark passes for binary. */
export function inUtf16(call: ToolCall, search: Search, outcome: GrepOutcome): Probe[] {
  const { binaryFiles } = hintsOf(outcome)
  const files = binaryFiles.filter((path) => !NO_TEXT.test(path))
  const isWhole = binaryFiles.length === outcome.binaryFiles
  if (isWhole && files.length === 0) return []
  return ['utf-16le', 'utf-16be'].map((label) => inEncoding(call, search, label, isWhole ? files : undefined))
}

/** Without `files`, it searches wherever the call did. */
function inEncoding({ searcher }: ToolCall, { patterns, options }: Search, encoding: string, files?: string[]): Probe {
  const among: GrepOptions | undefined = files && {
    path: files,
    include: undefined,
    exclude: undefined,
    type: undefined,
  }
  return {
    change: `encoding="${encoding}" finds`,
    async run(limits) {
      const result = await searcher.grepFiles(patterns, { ...options, ...among, ...limits, encoding })
      return { ...result, paths: result.files }
    },
  }
}

/** Lets each character outside ASCII also be an escape of JSON, C, Python, HTML or a URL. It runs in any letter case. */
export function withEscapes(regex: string): string {
  return regex.replace(/\\[\0-\x7f]|\[[^\]]{0,200}\]|(\P{ASCII})/gu, (token, character: string | undefined) =>
    character ? `(?:${[character, ...escapesOf(character)].map(escaped).join('|')})` : token,
  )
}

function escapesOf(character: string): string[] {
  const hex = (number: number, digits = 0): string => number.toString(16).padStart(digits, '0')
  const [code, bytes] = [character.codePointAt(0)!, [...Buffer.from(character)]]
  const [letter, accent = ''] = character.normalize('NFD')
  const entity = character === 'ß' ? 'szlig' : ENTITY_ENDINGS[accent] && letter + ENTITY_ENDINGS[accent]
  return [
    character.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
    `\\u{${hex(code)}}`,
    code < 0x100 ? `\\x${hex(code)}` : `\\U${hex(code, 8)}`,
    ...['\\x', '%'].map((mark) => bytes.map((byte) => mark + hex(byte)).join('')),
    bytes.map((byte) => `\\${byte.toString(8)}`).join(''),
    `&#${code};`,
    `&#x${hex(code)};`,
    ...(entity ? [`&${entity};`] : []),
  ]
}
