// The text `Client.send` is in the code that mentions the method, and not in its definition. This finds that too.

import type { ToolCall } from '../call.js'
import type { Search } from '../grep-pattern.js'
import type { Probe } from '../probes.js'
import { type Found, rank, WHOLE_NAME } from './ranking.js'

const QUALIFIED = /^(?:\\b)?(?!(?:self|this)\b)([\p{L}\d_]+)(?:\\?\.|::|#)([\p{L}_][\p{L}\d_]*)(?:\\b|\\?\()?$/u
/** Hits that look like definitions are ranked first, so these many reach those of about ten files. */
const CANDIDATES = 30

/** Nothing, unless the pattern is a qualified name. The probe finds nothing that is among `shown` already. */
export function qualifiedDefinition(call: ToolCall, search: Search, shown: (Found | undefined)[] = []): Probe | false {
  const [, owner, name] = QUALIFIED.exec(search.written.join('|')) ?? []
  if (!owner || !name || search.options.invert || shown.some((match) => match?.defines?.closeness === WHOLE_NAME))
    return false
  return {
    change: `${owner}.${name} is defined at`,
    async run({ limit, ...limits }) {
      const options = { ...search.options, ...limits, syntax: 'literal', whole: 'word', onlyMatching: false } as const
      const page = { offset: 0, limit: CANDIDATES, before: 0, after: 0 }
      const { found, outcome } = await rank(call, { patterns: [name], written: [name], options }, page)
      const paths = found
        .filter((match): match is Found => match?.defines?.closeness === WHOLE_NAME && belongsTo(match, owner))
        .map(({ path, line, defines }) => `${path}:${line}-${defines!.definition.endLine}`)
      return { paths: paths.slice(0, limit), truncated: paths.length > limit, timedOut: outcome.timedOut }
    },
  }
}

/** The owner is a definition around it, a receiver before its name, or for a free function, its file or its directory. */
function belongsTo({ path, text, ranges, scopes }: Found, owner: string): boolean {
  const around = scopes.slice(0, -1).map(({ name }) => name)
  const places = around.length > 0 ? around : [text.slice(0, ranges[0]![0]), ...path.split('/').slice(-2)]
  return places.some((place) =>
    place
      .toLowerCase()
      .split(/[^\p{L}\d_]+/u)
      .includes(owner.toLowerCase()),
  )
}
