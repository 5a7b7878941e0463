// Compares the function around each match with the one that another parser finds, and fails below the language's goal.
//
//   node scripts/outline-agreement.mjs go|python|typescript|c DIRECTORY...
//
// Every line with a word is a match, in up to 1,000 files spread over each directory. It needs `go`, `python3`, `npm` or
// Universal Ctags.

import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { Workspace } from '../dist/index.js'
import { functionAt, oracles } from './outline-oracles.mjs'

const MAX_FILES = 1000
const MAX_FILE_BYTES = 1 << 20

const [language, ...directories] = process.argv.slice(2)
const oracle = oracles[language]
if (!oracle || directories.length === 0) throw new Error('Give go, python, typescript or c, and then directories.')

function isComparable(scope, line, lines, functions) {
  // To TypeScript's parser, a test or a wrapped function is only an argument of a call.
  const isArgument = /^\s*(describe|it|test|suite|bench)\b|[=:] [\w.]+(<.*>)?\(|['`](, .*|,)$/.test(
    lines[scope.line - 1],
  )
  if (language === 'typescript' && isArgument)
    return functions.some(([name, first]) => name === scope.name && first === scope.line)
  // Ctags starts a function at its name and not its type, and does not count macros.
  return language !== 'c' || (scope.line <= line && !/^\s*#/.test(lines[scope.line - 1]))
}

for (const directory of directories) {
  const workspace = new Workspace(directory)
  const all = workspace.globSync(`**/${oracle.files}`, { limit: Infinity }).paths
  const sample = all
    .filter((_, index) => index % Math.ceil(all.length / MAX_FILES) === 0)
    .filter((path) => statSync(resolve(directory, path)).size <= MAX_FILE_BYTES)
  const parsed = oracle.parse(sample.map((path) => resolve(directory, path)))
  let [files, matches, wrong] = [0, 0, 0]
  for (const path of sample) {
    const functions = parsed.get(resolve(directory, path))
    if (!functions) continue
    const lines = readFileSync(resolve(directory, path), 'utf8').split('\n')
    files++
    for (const { line, scopes } of workspace.grepSync('\\w', { path, scopes: true, limit: Infinity }).matches) {
      const ours = scopes.findLast(
        (scope) => scope.kind === 'function' && isComparable(scope, line, lines, functions),
      )?.name
      const theirs = functionAt(functions, line)
      matches++
      if (ours !== theirs && wrong++ % 100 === 0) console.log(`${path}:${line}: ${ours}, but ${theirs} expected`)
    }
  }
  const percent = 100 - (100 * wrong) / matches
  console.log(`${directory}: ${percent.toFixed(2)}% of ${matches} matches in ${files} files agree`)
  if (!(percent >= oracle.goal)) process.exitCode = 1
}
