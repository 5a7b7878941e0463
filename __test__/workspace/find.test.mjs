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
  ['smt', []],
  ['payment.ts', []],
  ['***', []],
  ['session '.repeat(500), []],
]) {
  test(`find ${query.slice(0, 30)}`, async () =>
    assert.deepEqual((await new Workspace(tree(files)).find(query)).paths, expected))
}
