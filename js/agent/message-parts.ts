// The near miss for a message that the source builds from parts, or splits over lines: its longest part that occurs.

import type { Match } from '../index.js'
import type { ToolCall } from './call.js'
import type { Search } from './grep-pattern.js'
import type { TextProbe } from './text-probes.js'

const MAX_WORDS = 60
const MAX_LINES = 200

/** Where a word starts and ends in the message. */
type Span = [start: number, end: number]

/** Nothing, unless the pattern is three words or more of plain text. */
export function longestPartProbe({ searcher }: ToolCall, { written, options }: Search): TextProbe | false {
  const isRegex = options.syntax !== 'literal'
  if (written.length > 1 || (isRegex && /\|/.test(written[0]!))) return false
  const message = isRegex ? written[0]!.replace(/\\(\W)/g, '$1') : written[0]!
  if (message.trim().split(/ +/).length < 3 || message.includes('\n')) return false
  const words = [...message.matchAll(/[\p{L}\p{M}\p{N}_]+/gu)]
    .slice(0, MAX_WORDS)
    .map(({ 0: word, index }): Span => [index, index + word.length])
  // A shorter part would be found by chance.
  const patterns = partsOf(message, words, Math.min(20, Math.max(9, message.length / 4)))
  const fold = (text: string): string => (options.ignoreCase ? text.toLowerCase() : text)

  return (
    patterns.length > 0 && {
      change: 'A part occurs',
      isFallback: true,
      patterns,
      changed: { syntax: 'literal', whole: undefined, multiline: false },
      async look(own, clock) {
        let [best, holders, timedOut] = ['', [] as Match[], false]
        // A common part can fill a page of lines, so the search goes on with the parts that are longer.
        for (let parts = patterns; parts.length > 0 && !timedOut;) {
          const result = await searcher.grep(parts, { ...own, ...clock(), limit: MAX_LINES, maxLineLength: 2000 })
          const holding = (part: string): Match[] =>
            result.matches.filter(({ text }) => fold(text).includes(fold(part)))
          const longer = (): string[] => partsOf(message, words, best.length + 1)
          const before = best
          for (
            let found = parts;
            (found = found.filter((part) => holding(part).length > 0)).length > 0;
            found = longer()
          ) {
            best = found.reduce((a, b) => (b.length > a.length ? b : a))
            holders = holding(best)
          }
          timedOut = result.timedOut
          parts = result.truncated && best !== before ? longer() : []
        }
        const paths = holders.slice(0, own.limit).map(({ path, line }) => `${path}:${line}`)
        const change = `Only a part occurs, ${JSON.stringify(best)}`
        return { change, paths, truncated: holders.length > paths.length, timedOut }
      },
    }
  )
}

/** From each word on, the shortest run of two words or more that has `length`. */
function partsOf(message: string, words: Span[], length: number): string[] {
  return words.flatMap(([start], index) => {
    const last = words.slice(index + 1).find(([, end]) => end - start >= length)
    return last ? [message.slice(start, last[1])] : []
  })
}
