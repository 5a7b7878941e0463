// Calls Mastra's own grep tool over its file system and over ours.

import assert from 'node:assert/strict'
import test from 'node:test'
import { createWorkspaceTools, LocalFilesystem, Workspace, WORKSPACE_TOOLS } from '@mastra/core/workspace'
import { GlobgrepFilesystem } from '../mastra.ts'
import { awkward, repository, scratch } from './trees.mjs'

async function grep(filesystem, input) {
  const name = WORKSPACE_TOOLS.FILESYSTEM.GREP
  const workspace = new Workspace({ filesystem, tools: { [name]: { maxOutputTokens: 1e6 } } })
  return (await createWorkspaceTools(workspace))[name].execute(input, { workspace })
}

/** Mastra keeps the CR of a line, and may order the files in another way. */
const lines = (answer) => answer.replaceAll('\r', '').split('\n').sort()

function agrees(basePath, input) {
  test(`${basePath === awkward ? 'awkward' : 'repository'} ${JSON.stringify(input)}`, async (t) => {
    const filesystem = new GlobgrepFilesystem({ basePath })
    const { mock } = t.mock.method(filesystem, 'grep')
    const ours = await grep(filesystem, input)
    // Had it thrown, Mastra's own search would have given both answers.
    assert.ok((await mock.calls[0].result).length > 0)
    assert.deepEqual(lines(ours), lines(await grep(new LocalFilesystem({ basePath }), input)))
  })
}

for (const input of [
  { pattern: 'needle' },
  { pattern: 'needle', caseSensitive: false, includeHidden: true },
  { pattern: 'needle', path: 'src/deep', contextLines: 1 },
  { pattern: 'needle', path: './src/', maxCount: 1 },
  { pattern: 'needle', path: 'src', maxCount: 0 },
  { pattern: 'needle', path: `${awkward}/src` },
  { pattern: 'needle', path: 'linked' },
  { pattern: 'needle', path: '{src,app}/**/*.ts' },
  { pattern: 'needle', path: 'dist' },
  { pattern: 'needle', path: 'node_modules/dep' },
  { pattern: 'needle', path: '.config' },
  { pattern: '(?<=\\u00e9 )\\w+|(a), \\1' },
  { pattern: 'common' },
  // Three thousand matches come before the one that the glob selects.
  { pattern: 'common', path: '**/*.ts' },
]) {
  agrees(awkward, input)
}
agrees(repository, { pattern: 'copyright|todo', caseSensitive: false })
agrees(repository, { pattern: '^(func|fn) \\w+', path: '**/*.{go,rs}', maxCount: 1, contextLines: 2 })

test('an allowed path outside the root is left to Mastra', async () => {
  const filesystem = new GlobgrepFilesystem({ basePath: awkward, allowedPaths: [scratch] })
  assert.match(await grep(filesystem, { pattern: 'needle outside', path: scratch }), /outside\.txt:1:1: needle outside/)
})
