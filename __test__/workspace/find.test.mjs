// `find` gives the files whose paths resemble a query, best first, and no others.

import assert from 'node:assert/strict'
import test from 'node:test'
import { Workspace } from 'globgrep'
import { hits, tree } from '../support/trees.mjs'

const files = hits(
  'src/session-manager.ts src/session-manager.test.ts src/manager.ts docs/Résumé.md net/ipv4/tcp.c net/ipv4/tcp_input.c ' +
    'net/ipv4/udp.c net/ipv6/tcp.c io/stream/JsonReader.java a/JsonReader.java',
)
const manager = ['src/session-manager.ts', 'src/session-manager.test.ts']

for (const [query, expected] of [
  ['SessionManager', manager],
  ['session_manager.js', manager],
  ['sesion-manager', manager],
  ['session mnaager', manager],
  ['manager session', manager],
  ['manager', ['src/manager.ts', ...manager]],
  ['session-manager.test', manager.toReversed()],
  ['stream\\JsonReader.java:12', ['io/stream/JsonReader.java', 'a/JsonReader.java']],
  ['ipv4 tcp', ['net/ipv4/tcp.c', 'net/ipv4/tcp_input.c']],
  ['ipv6/tcp.c', ['net/ipv6/tcp.c', 'net/ipv4/tcp.c']],
  ['resume', ['docs/Résumé.md']],
  ['sesman', manager],
  ['jsnrdr', ['a/JsonReader.java', 'io/stream/JsonReader.java']],
  ['ipv6tcp', ['net/ipv6/tcp.c']],
  ['net/ipv6/', ['net/ipv6/tcp.c']],
  ['IO\\', ['io/stream/JsonReader.java']],
  ['payment.ts', []],
  ['***', []],
  ['session '.repeat(500), []],
]) {
  test(`find ${query.slice(0, 30)}`, async () =>
    assert.deepEqual((await new Workspace(tree(files)).find(query)).paths, expected))
}

test('an empty query lists the shallowest files first, in pages', async () => {
  const workspace = new Workspace(tree(hits('a/b/c a/d z y')))
  assert.deepEqual((await workspace.find(' ')).paths, ['y', 'z', 'a/d', 'a/b/c'])
  const { paths, ranges, nextOffset } = await workspace.find('', { offset: 1, limit: 2 })
  assert.deepEqual([paths, ranges, nextOffset], [['z', 'a/d'], [[], []], 3])
})

for (const [query, marked] of [
  ['core', 'core/😀/[core].ts'],
  ['rescon', 'src/[res]olve[Con]fig.ts'],
  ['src/config', '[src]/resolve[Config].ts'],
  ['resume', 'docs/[Re\u0301sume\u0301].md'],
  ['rslve-config.js', 'src/[r]e[s]o[lveConfig].ts'],
  ['resolve_confgi', 'src/[resolveConfi]g.ts'],
  ['trcp', 'test/src/utils/[trp]c.ts'],
  ['设置', '[设置]页.vue'],
]) {
  test(`the ranges of ${query}`, async () => {
    const { paths, ranges } = await new Workspace(tree(hits(marked.replace(/[[\]]/g, '')))).find(query)
    const mark = (path, [start, end]) => `${path.slice(0, start)}[${path.slice(start, end)}]${path.slice(end)}`
    assert.equal(ranges[0].reduceRight(mark, paths[0]), marked)
  })
}
