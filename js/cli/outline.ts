// The outline command. A file that fails costs the others nothing.

import { realpathSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { messageOf, visible } from '../core/format.js'
import { type OutlineResult, Workspace } from '../index.js'
import { parse } from './arguments.js'
import { warn } from './print.js'

export async function outline(args: string[]): Promise<number> {
  const parsed = parse(args, { json: { type: 'boolean' } })
  if (!parsed) return 0
  const { values, positionals: paths } = parsed
  if (paths.length === 0) throw new Error('outline takes one FILE or more')
  let [hasResults, hasFailed, hasPrinted] = [false, false, false]
  for (const path of paths) {
    try {
      const result = await outlineOf(path)
      if (values.json) console.log(JSON.stringify({ path, ...result }))
      else console.log(`${hasPrinted ? '\n' : ''}${[visible(path), ...result.definitions.map(lineOf)].join('\n')}`)
      hasPrinted = true
      hasResults ||= result.definitions.length > 0
      if (!result.complete) throw new Error('it is too large, so only its start was outlined')
    } catch (error) {
      warn(`${visible(path)}: ${messageOf(error)}`)
      hasFailed = true
    }
  }
  if (hasFailed) return 2
  return hasResults ? 0 : 1
}

function outlineOf(path: string): Promise<OutlineResult> {
  const real = realpathSync(path)
  return new Workspace(dirname(real), { cache: 'off', timeoutMs: Infinity }).outline(basename(real))
}

function lineOf({ name, kind, line, endLine, depth }: OutlineResult['definitions'][number]): string {
  return `${'  '.repeat(depth)}${line}-${endLine} ${kind} ${visible(name)}`
}
