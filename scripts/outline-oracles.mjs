// The functions in files, as other parsers see them. Each oracle takes paths, and returns a map from those that it could parse
// to their functions, each as `[name, first line, last line]`.

import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { project, run, scratchDirectory } from './support.mjs'

function jsonLines(program, args, paths) {
  const output = run(program, args, { input: `${paths.join('\n')}\n`, stdio: ['pipe', 'pipe', 'inherit'] })
  return output
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

function ctags(paths) {
  const functions = new Map(paths.map((path) => [path, []]))
  const args = ['--output-format=json', '--language-force=C', '--kinds-C=f', '--fields=NFne', '--sort=no', '-L', '-']
  for (const { path, name, line, end } of jsonLines('ctags', args, paths)) functions.get(path).push([name, line, end])
  return functions
}

function typescript(paths) {
  const directory = scratchDirectory()
  run('npm', ['install', '--silent', '--prefix', directory, 'typescript@5'])
  const ts = createRequire(join(directory, 'index.js'))('typescript')

  const isCast = (node) =>
    ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isSatisfiesExpression(node)
  const isFunctionValue = (node) =>
    node &&
    (isCast(node) ? isFunctionValue(node.expression) : ts.isArrowFunction(node) || ts.isFunctionExpression(node))
  function nameOf(node) {
    if (ts.isConstructorDeclaration(node)) return node.body && 'constructor'
    if (isFunctionValue(node.initializer) && !ts.isParameter(node) && !ts.isBindingElement(node))
      return textOf(node.name)
    if (
      ts.isBinaryExpression(node) &&
      node.operatorToken.kind === ts.SyntaxKind.EqualsToken &&
      isFunctionValue(node.right)
    ) {
      return textOf(node.left.name ?? node.left)
    }
    const isBound = isFunctionValue(node) && (node.parent.initializer === node || node.parent.right === node)
    return ts.isFunctionLike(node) && node.body && !isBound && textOf(node.name)
  }
  const textOf = (name) => name && (name.text ?? name.getText())

  function functionsIn(path) {
    const file = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true)
    const lineAt = (position) => file.getLineAndCharacterOfPosition(position).line + 1
    const functions = []
    const visit = (node) => {
      const name = nameOf(node)
      if (name) functions.push([name, lineAt(node.getStart()), lineAt(node.end)])
      ts.forEachChild(node, visit)
    }
    visit(file)
    return functions
  }
  return new Map(paths.map((path) => [path, functionsIn(path)]))
}

const helper = (name) => join(project, 'scripts', name)

export const oracles = {
  go: {
    files: '*.go',
    goal: 99,
    parse: (paths) => new Map(jsonLines('go', ['run', helper('outline-functions.go')], paths)),
  },
  python: {
    files: '*.py',
    goal: 99,
    parse: (paths) => new Map(jsonLines('python3', [helper('outline-functions.py')], paths)),
  },
  typescript: { files: '*.{ts,tsx}', goal: 99, parse: typescript },
  c: { files: '*.{c,h}', goal: 90, parse: ctags },
}

/** The name of the innermost of `functions` that holds the line. */
export function functionAt(functions, line) {
  const around = functions.filter(([, first, last]) => first <= line && line <= last)
  return around.sort((a, b) => a[1] - b[1] || b[2] - a[2]).at(-1)?.[0]
}
