// Replays real calls of agents, and says how often a rich answer holds the code that the agent read next, and at what length.

import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { agentTools } from '../../dist/agent/index.js'

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length

export async function run({ clones, data }, report) {
  if (!clones || !data) return console.log('\nThe replays were not run: they need --clones and --data.')
  const read = (file) => JSON.parse(readFileSync(join(data, file), 'utf8'))
  const goCalls = read('agent-calls.json')
    .flat()
    .filter(({ input }) => input.output_mode === 'content')
  const go = await replay([{ repository: 'entireio/cli', commit: 'f446dcf', calls: goCalls }], clones)
  const tasks = await replay(read('agent-tasks.json'), clones)
  console.log('\n### Replays\n')
  for (const [name, answers, least, most] of [
    ['Go', go, 58, 1.25],
    ['TypeScript, Rust and Python', tasks, 55, 1.4],
  ]) {
    const labelled = answers.filter(({ wanted }) => wanted)
    const held = (kind) => 100 * mean(labelled.map((each) => holds(each[kind], each.wanted)))
    const length = (kind) => mean(answers.map((each) => each[kind].content.length))
    report.result(`${name}: rich answers that hold the next read`, held('rich'), '%', { least })
    report.result(`${name}: plain answers that do`, held('plain'), '%')
    report.result(`${name}: the length of rich answers over plain ones`, length('rich') / length('plain'), '', { most })
    report.result(`${name}: answers that lose a match`, 100 * mean(answers.map(losesMatch)), '%', { most: 1 })
  }
  report.result('The reciprocal rank of the file that was opened next', mean(tasks.flatMap(reciprocalRank)), '', {
    least: 0.67,
  })
}

/** It checks each commit out in its clone, over whatever is there. */
async function replay(tasks, clones) {
  const answers = []
  for (const { repository, commit, calls } of tasks) {
    const git = ['-C', join(clones, repository.replace('/', '+')), '--git-dir=.git']
    // A partial clone may lack its largest files. Git then fails, but writes the others.
    spawnSync('git', [...git, 'checkout', '--quiet', '--force', '--detach', commit])
    const output = (...args) => execFileSync('git', [...git, ...args], { encoding: 'utf8', maxBuffer: Infinity })
    if (!output('rev-parse', 'HEAD').startsWith(commit)) throw new Error(`${repository} lacks ${commit}`)
    const files = new Set(output('ls-files', '-z').split('\0'))
    const [plain, rich] = ['plain', 'rich'].map((kind) => agentTools(git[1], { answers: kind }).grep)
    for (const call of calls.filter(({ tool }) => tool === 'grep')) {
      const ask = async (tool) => parse((await tool.execute(call.input)).content, files)
      answers.push({ ...call, plain: await ask(plain), rich: await ask(rich) })
    }
  }
  return answers
}

/** The files that an answer lists, and its numbered lines. A plain line starts with its path, and a rich one follows it. */
function parse(content, files) {
  const [paths, lines] = [new Set(), []]
  let path
  for (const row of content.startsWith('No ') ? [] : content.split('\n')) {
    const starts = [...row.matchAll(/[:-]|$/g)].map(({ index }) => row.slice(0, index))
    const own = starts.findLast((start) => start && files.has(start))
    if (own) paths.add((path = own))
    const [, line, mark] = /^(\d+)([:=-])/.exec(own ? row.slice(own.length + 1) : row) ?? []
    if (line) lines.push({ path, line: Number(line), mark })
  }
  return { content, paths: [...paths], lines }
}

/** An answer holds a range if it shows nine tenths of it. */
function holds({ lines }, { path, from, to }) {
  return (
    lines.filter((each) => each.path === path && each.line >= from && each.line <= to).length >= 0.9 * (to - from + 1)
  )
}

/** Where the plain answer is whole, the rich one must have each of its matches and files. */
function losesMatch({ plain, rich }) {
  const matches = ({ lines }) => lines.filter(({ mark }) => mark === ':').map(({ path, line }) => `${path}:${line}`)
  const shown = new Set([...matches(rich), ...rich.paths])
  return !/offset=\d/.test(plain.content) && [...matches(plain), ...plain.paths].some((each) => !shown.has(each))
}

/** Only a call that lists three files or more, with one that was opened, has an order to judge. */
function reciprocalRank({ opened = [], plain, rich }) {
  if (plain.paths.length < 3 || !opened.some((path) => plain.paths.includes(path))) return []
  const rank = rich.paths.findIndex((path) => opened.includes(path)) + 1
  return rank && 1 / rank
}
