// `git: true` against git itself, on generated repositories.

import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import test from 'node:test'
import fc from 'fast-check'
import { Workspace } from 'globgrep'
import { joined, oneOf, runs, trees } from '../support/generate.mjs'
import { posix, scratch, tree, write } from '../support/trees.mjs'

// The machine's own configuration must not reach the oracle.
const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' }
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' })
const commit = (top) =>
  git(top, '-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'a')

// No two names differ only in case, since some file systems could not hold both.
const DIRECTORIES = 'src dist Build dist-x é'
const FILES = 'a.js b.log C.LOG keep.log dist.js [id].js'
const RULES = `dist dist/ /dist dist/* dist/** **/dist/src build/ Build SRC/ src src/* /src/dist é/ * */ /* *.log *.LOG *.js
  /a.js [a-c].* [B-C].log .gitignore !dist !dist/ !src/ !build !*/ !keep.log !*.js !c.log !dist/a.js !**/src/*`
const rules = joined(oneOf(RULES), 4, '\n')

const repositories = fc.record({
  files: trees(DIRECTORIES, FILES, fc.constantFrom('untracked', 'tracked', 'tracked', 'deleted', 'intended'), 24),
  gitignore: rules,
  nested: trees(DIRECTORIES, '.gitignore', rules, 4),
  infoExclude: fc.option(rules, { freq: 2 }),
  excludesFile: fc.option(fc.record({ rules, isRelative: fc.boolean() }), { freq: 2 }),
  ignoreCase: fc.boolean(),
})

/**
 * Each way to store the index: the options of `git init`, and what to do once the files are added. `intends` allows
 * `git add -N`, which would turn version 2 into 3 and keep a sparse index from folding a directory.
 */
const FORMATS = {
  'version 2': { intends: false, finish: (top) => git(top, 'update-index', '--index-version', '2') },
  // Only an entry with extended flags makes git write version 3.
  'version 3': { finish: (top) => git(write(top, { 'new.log': 'hit' }), 'add', '--force', '-N', 'new.log') },
  'version 4': { finish: (top) => git(top, 'update-index', '--index-version', '4') },
  'SHA-256': { init: ['--object-format=sha256'], finish: commit },
  split: { finish: split },
  'split, version 4 and SHA-256': {
    init: ['--object-format=sha256'],
    finish: (top) => split(top, '4'),
  },
  sparse: {
    intends: false,
    finish(top) {
      commit(top)
      git(top, 'sparse-checkout', 'set', '--cone', '--sparse-index', 'src', 'dist/src')
    },
  },
}

/** Leaves an addition, a removal and a replacement that the shared index does not have. */
function split(top, version = '2') {
  git(top, 'config', 'splitIndex.maxPercentChange', '100')
  git(write(top, { 'old.log': 'hit', 'dist/changed.log': 'hit' }), 'add', '--force', 'old.log', 'dist/changed.log')
  git(top, 'update-index', '--index-version', version)
  git(top, 'update-index', '--split-index')
  git(
    write(top, { 'new.log': 'hit', 'dist/changed.log': 'hit again' }),
    'add',
    '--force',
    'new.log',
    'dist/changed.log',
  )
  git(top, 'rm', '--cached', 'old.log')
  assert.match(git(top, 'rev-parse', '--shared-index-path'), /sharedindex/)
}

function build(
  { files, gitignore, nested, infoExclude, excludesFile, ignoreCase },
  { init = [], intends = true, finish },
) {
  const named = (...states) => Object.keys(files).filter((path) => states.includes(files[path]))
  const contents = Object.fromEntries(Object.keys(files).map((path) => [path, 'hit']))
  const top = tree({ ...contents, ...nested, '.gitignore': gitignore })
  git(top, 'init', '--template=', ...init)
  if (infoExclude !== null) write(top, { '.git/info/exclude': infoExclude })
  if (excludesFile !== null) {
    write(top, { '../excludes': excludesFile.rules })
    git(top, 'config', 'core.excludesFile', excludesFile.isRelative ? '../excludes' : `${top}/../excludes`)
  }
  git(top, 'config', 'core.ignoreCase', String(ignoreCase))
  git(top, '--literal-pathspecs', 'add', '--force', '--', ...named('tracked', 'deleted'))
  if (intends) git(top, '--literal-pathspecs', 'add', '--force', '-N', '--', ...named('intended'))
  finish(top)
  for (const path of named('deleted')) fs.rmSync(`${top}/${path}`, { force: true })
  return top
}

function isIgnored(top, directory) {
  return spawnSync('git', ['check-ignore', '--no-index', '--quiet', directory], { cwd: top, env }).status === 0
}

function listedByGit(root) {
  const paths = git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  return paths.filter((path) => path && fs.existsSync(`${root}/${path}`)).sort()
}

for (const [name, format] of Object.entries(FORMATS)) {
  test(`the files are those of git ls-files, with an index that is ${name}`, posix, () => {
    const agrees = (repository) => {
      const top = build(repository, format)
      const below = ['src', 'dist', 'Build', 'dist/src'].filter((directory) => fs.existsSync(`${top}/${directory}`))
      // Naming a directory overrides ignoring it, for the root too, so there git's list is only the least.
      for (const directory of below.filter((each) => isIgnored(top, each))) {
        const { paths } = new Workspace(`${top}/${directory}`, { git: true }).globSync('**')
        assert.deepEqual(
          listedByGit(`${top}/${directory}`).filter((path) => !paths.includes(path)),
          [],
        )
      }
      for (const directory of ['.', ...below.filter((each) => !isIgnored(top, each))]) {
        const root = `${top}/${directory}`
        const { paths, skipped } = new Workspace(root, { git: true }).globSync('**')
        assert.deepEqual([directory, paths.sort(), skipped], [directory, listedByGit(root), []])
      }
    }
    // Each format gets repositories of its own.
    const { seed, numRuns } = runs(8)
    fc.assert(fc.property(repositories, agrees), { seed: seed + Object.keys(FORMATS).indexOf(name), numRuns })
  })
}
