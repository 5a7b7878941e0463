// Calls of the agent tools in a new process, beside spawned ripgrep, with a warm or a cold page cache.

import { accessSync, constants, writeFileSync } from 'node:fs'
import { median } from './measure.mjs'
import { inNewProcess } from './peers.mjs'
import { flushDisk } from './workload.mjs'

const DROP_CACHES = '/proc/sys/vm/drop_caches'
/** What a model takes to think, at the least. */
const PAUSE_MS = 1000

export function canGoCold() {
  try {
    accessSync(DROP_CACHES, constants.W_OK)
    return true
  } catch {
    console.log(`\nThe cold figures were not measured: they need root on Linux, to write to ${DROP_CACHES}.`)
    return false
  }
}

function dropPageCache() {
  flushDisk()
  writeFileSync(DROP_CACHES, '3')
}

function ripgrepArguments({ tool, input: { pattern, output_mode: mode, '-i': ignoreCase, ...context } }) {
  if (tool === 'glob') return ['--files', '--glob', pattern]
  const flags = Object.entries(context).map(([flag, lines]) => `${flag}${lines}`)
  if (mode !== 'content' || !flags.every((flag) => /^-[ABC]\d+$/.test(flag)))
    throw new Error(`A task's grep takes output_mode "content", -i, -A, -B and -C; see the call for ${pattern}`)
  return ['-n', ...flags, ...(ignoreCase ? ['-i'] : []), '-e', pattern]
}

/** Each call's time and output. ripgrep's program is loaded first, as ours is, and gains nothing from a pause. */
const byRipgrep = (root, calls) =>
  inNewProcess(`
    const { ripgrep } = await import('./bench/ripgrep.mjs')
    await ripgrep(${JSON.stringify(root)}, '--version')
    const answers = []
    for (const args of ${JSON.stringify(calls.map(ripgrepArguments))}) {
      const start = performance.now()
      const content = await ripgrep(${JSON.stringify(root)}, ...args)
      answers.push({ content, ms: performance.now() - start })
    }
    console.log(JSON.stringify(answers))`)

/** The first call's time includes opening the workspace. */
const byAgentTools = (root, calls, options) =>
  inNewProcess(
    `const [{ agentTools }, timers] = [await import('globgrep/agent'), await import('node:timers/promises')]
    const answers = []
    let tools
    for (const { tool, input } of ${JSON.stringify(calls)}) {
      if (tools) await timers.setTimeout(${PAUSE_MS})
      const start = performance.now()
      tools ??= agentTools(${JSON.stringify(root)}, ${JSON.stringify(options)})
      answers.push({ ...(await tools[tool].execute(input)), ms: performance.now() - start })
    }
    console.log(JSON.stringify(answers))`,
  )

/** The paths of a glob, or the places of a grep's matches. An answer's notes follow a blank line. */
function found(tool, content) {
  if (/^No (matches|files)/.test(content)) return []
  const lines = content.split('\n\n', 1)[0].split('\n').filter(Boolean)
  if (tool === 'glob') return lines
  return lines.map((line) => /^.+?([:-])\d+\1/.exec(line)).flatMap((place) => (place?.[1] === ':' ? [place[0]] : []))
}

/** The same for a rich answer, which gives each path once, above its lines. */
function foundInRich(content) {
  return content
    .split('\n\n')
    .flatMap((block) => [...block.matchAll(/^\d+:/gm)].map(([line]) => `${block.split('\n', 1)[0]}:${line}`))
}

/** An answer has all that ripgrep found, or else a part of it and the offset of the rest. */
function check({ tool, input }, isRich, answer, expected) {
  const ours = isRich && tool === 'grep' ? foundInRich(answer.content) : found(tool, answer.content)
  const theirs = new Set(found(tool, expected.content))
  const isWhole = new Set(ours).size === theirs.size || (ours.length > 0 && /\n\n.*offset=\d/s.test(answer.content))
  if (answer.isError || !isWhole || !ours.every((place) => theirs.has(place)))
    throw new Error(`The agent tools do not agree with ripgrep on ${input.pattern}:\n${answer.content}`)
}

/** `ways` maps a label to options of `agentTools`. Returns the median time of all the calls for each, and for `rg`. */
export function raceFresh(root, calls, ways, { rounds, isCold = false }) {
  const times = {}
  const timed = (label, run) => {
    if (isCold) dropPageCache()
    const answers = run()
    times[label] = [...(times[label] ?? []), answers.reduce((sum, { ms }) => sum + ms, 0)]
    return answers
  }
  if (!isCold) byRipgrep(root, calls.slice(0, 1))
  for (let round = 0; round < rounds; round++) {
    const expected = timed('rg', () => byRipgrep(root, calls))
    for (const [label, options] of Object.entries(ways)) {
      const answers = timed(label, () => byAgentTools(root, calls, options))
      calls.forEach((call, index) => check(call, options.answers === 'rich', answers[index], expected[index]))
    }
  }
  return Object.fromEntries(Object.entries(times).map(([label, all]) => [label, median(all)]))
}

/** Fills and saves the cache in a new process. Returns the time, and what `cacheInfo()` says afterwards. */
export const save = (root, persist) =>
  inNewProcess(
    `const { Workspace, secretFiles } = await import('globgrep')
    const [start, before] = [performance.now(), process.memoryUsage.rss()]
    const workspace = new Workspace(${JSON.stringify(root)}, { deny: secretFiles, git: true, persist: ${JSON.stringify(persist)} })
    await workspace.warm()
    const [ms, resident] = [performance.now() - start, process.memoryUsage.rss() - before]
    console.log(JSON.stringify({ ms, resident, ...workspace.cacheInfo() }))`,
  )
