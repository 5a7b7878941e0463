// Ranked search: its speed beside `rg -ic`, and its scores beside ripgrep with the question's keywords.

import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Workspace } from '../../dist/index.js'
import { race } from '../measure.mjs'
import { ripgrep } from '../peers.mjs'

const DEPTH = 10
const STOP_WORDS = /^(and|are|does|for|from|how|into|not|that|the|this|used|what|when|where|with)$/
/** Each file of questions, whether the whole repository is searched, and the least score. */
const SETS = [
  ['questions.json', false, 0.83],
  ['questions.json', true, 0.8],
  ['bug-reports.json', false, 0.7],
]

export async function run({ linux, go, clones, data }, report) {
  const rows = {}
  for (const [name, root, question] of [
    ['Linux', linux, 'retransmit timer backoff'],
    ['Linux', linux, 'flush dirty page cache'],
    ['Go', go, 'parse certificate expiry'],
    ['Go', go, 'close idle connection timeout'],
    ['fs/xfs', join(linux, 'fs/xfs'), 'flush dirty page cache'],
  ]) {
    const workspace = new Workspace(root, { cache: 'off' })
    // The two answer different questions, so they are only timed.
    rows[`${name}: ${question}`] = await race({
      search: async () => void (await workspace.search(question)),
      'rg -ic': async () => void (await ripgrep(root, '-ic', question.replaceAll(' ', '|'))),
    })
  }
  report.table('Workspace.search, uncached', rows)
  const all = Object.values(rows)
  report.result(
    'A question against rg -ic, at worst',
    Math.min(...all.slice(0, -1).map((row) => row['rg -ic'] / row.search)),
    '×',
    { least: 0.9 },
  )
  report.result('A question on a few hundred files', all.at(-1).search, ' ms', { most: 50 })
  if (!clones || !data) return console.log('\nThe scores were not measured: they need --clones and --data.')
  for (const [file, isWhole, least] of SETS) {
    const [ours, theirs] = await scores(JSON.parse(readFileSync(join(data, file), 'utf8')), clones, isWhole)
    const label = `NDCG@10 on ${file}${isWhole ? ', whole repositories' : ''}`
    report.result(label, ours, '', { least })
    report.result(`${label}, by ripgrep with the keywords`, theirs, '')
  }
}

/** It checks each commit out in its clone. */
async function scores(sets, clones, isWhole) {
  const rows = []
  for (const { repository, commit, path: source, queries } of sets) {
    const [root, path] = [join(clones, repository.replace('/', '+')), isWhole ? '.' : source]
    execFileSync('git', ['-C', root, '--git-dir=.git', 'checkout', '--quiet', '--detach', commit])
    const workspace = new Workspace(root, { cache: 'off' })
    for (const { text, relevant } of queries) {
      const ours = (await workspace.search(text, { path, limit: 50 })).results.map((result) => result.path)
      rows.push([ours, await byKeywords(root, path, text)].map((paths) => ndcg([...new Set(paths)], relevant)))
    }
  }
  return [0, 1].map((side) => rows.reduce((sum, row) => sum + row[side], 0) / rows.length)
}

/** The files with the most lines that have one of the question's first 64 words. */
async function byKeywords(root, path, question) {
  const words = [...new Set(question.toLowerCase().match(/\w{3,}/g))]
    .filter((word) => !STOP_WORDS.test(word))
    .slice(0, 64)
  const counts = [
    ...(await ripgrep(root, '-ic', '--sort=path', words.join('|'), path)).matchAll(/^(?:\.\/)?(.+):(\d+)$/gm),
  ]
  return counts.sort((a, b) => b[2] - a[2]).map(([, file]) => file)
}

function ndcg(paths, relevant) {
  const gain = (ranked) =>
    ranked.slice(0, DEPTH).reduce((sum, path, rank) => sum + relevant.includes(path) / Math.log2(rank + 2), 0)
  return gain(paths) / gain(relevant)
}
