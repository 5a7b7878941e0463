// Installs the packed plugin into the real OpenClaw, in a scratch home, and calls it through the gateway.
// Needs Linux, `unshare`, `ip`, and Node 24 or micromamba.

import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { cleanEnv, nodeBin, pack, project, run, scratchDirectory } from './support.mjs'

const scratch = scratchDirectory()
const [home, state, workspace, outside, host] = ['home', 'state', 'workspace', 'outside', 'host'].map(
  (name) => `${scratch}/${name}`,
)
for (const directory of [home, state, workspace, outside, host]) mkdirSync(directory)
writeFileSync(`${workspace}/notes.txt`, 'first\nneedle\n')
writeFileSync(`${outside}/secret.txt`, 'needle\n')

const token = randomUUID()
const MODEL_PORT = '18900'
// Nothing here lets the gateway call out or advertise itself.
const config = {
  gateway: {
    mode: 'local',
    bind: 'loopback',
    auth: { mode: 'token', token },
    controlUi: { enabled: false },
    http: { endpoints: { chatCompletions: { enabled: true } } },
  },
  update: { checkOnStart: false },
  models: {
    catalogRefresh: { enabled: false },
    providers: {
      mock: {
        baseUrl: `http://127.0.0.1:${MODEL_PORT}/v1`,
        apiKey: 'unused',
        api: 'openai-completions',
        models: [{ id: 'model', name: 'Mock' }],
      },
    },
  },
  discovery: { mdns: { mode: 'off' } },
  tools: {
    profile: 'coding',
    fs: { workspaceOnly: true },
    // Otherwise the host keeps the tools from a sandboxed agent, and the plugin is never asked.
    sandbox: { tools: { alsoAllow: ['files_search', 'files_glob'] } },
  },
  agents: {
    ownership: 'explicit',
    defaults: { workspace, model: 'mock/model', heartbeat: { every: '0m' }, sandbox: { mode: 'non-main' } },
    entries: {
      main: { workspace },
      boxed: { workspace, sandbox: { mode: 'all' } },
      reader: { workspace, sandbox: { mode: 'all', workspaceAccess: 'ro' } },
    },
  },
}
writeFileSync(`${state}/openclaw.json`, JSON.stringify(config), { mode: 0o600 })

const PATH = `${host}/node_modules/.bin:${nodeBin(scratch, 24)}:${process.env.PATH}`
run('npm', ['install', '--silent', '--ignore-scripts', '--prefix', host, 'openclaw@2026.9.6'], {
  env: { ...cleanEnv, PATH },
})

const quiet = ['NO_AUTO_UPDATE', 'DISABLE_BONJOUR', 'SKIP_CHANNELS', 'SKIP_CRON', 'NO_RESPAWN'].map((name) => [
  `OPENCLAW_${name}`,
  '1',
])
const env = {
  ...cleanEnv,
  ...Object.fromEntries(quiet),
  DO_NOT_TRACK: '1',
  PATH,
  HOME: home,
  OPENCLAW_STATE_DIR: state,
}
run('openclaw', ['plugins', 'install', `npm-pack:${pack(scratch)}`, '--force', '--accept-capabilities'], {
  env,
  cwd: scratch,
})
console.log('Installed the packed plugin.')

const namespace = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user']
const gateway = ['node', `${project}/scripts/openclaw-gateway.mjs`, token, workspace, outside, MODEL_PORT]
const { inspected, audit, calls, sandboxed, offered } = JSON.parse(
  run('unshare', [...namespace, ...gateway], { env, cwd: scratch }),
)

assert.deepEqual([inspected.plugin.status, inspected.diagnostics], ['loaded', []])
assert.deepEqual(calls.search.body.result.details.matches, [
  { path: 'notes.txt', line: 2, text: 'needle', before: [{ line: 1, text: 'first' }] },
])
assert.deepEqual(calls.glob.body.result.details.files, ['notes.txt'])
console.log('Both tools answer on /tools/invoke.')
assert.deepEqual([calls.outside.status, calls.blank.status], [403, 400])
assert.match(calls.blank.body.error.message, /patterns/)
console.log('A root outside the workspace gives 403, and a blank pattern 400.')
assert.deepEqual(
  [sandboxed.all.status, sandboxed.nonMain.status, sandboxed.readOnly.status],
  [403, 403, 200],
  JSON.stringify(sandboxed),
)
for (const { body } of [sandboxed.all, sandboxed.nonMain])
  assert.match(body.error.message, /no access to the workspace/)
console.log('A sandboxed agent reads the workspace only if it has access to it.')
assert.deepEqual(offered.filter((name) => name.startsWith('files_')).toSorted(), ['files_glob', 'files_search'])
console.log('The coding profile offers both tools to a model.')
assert.deepEqual(
  audit.findings.filter((finding) => /globgrep|search-files-tools|code_safety/.test(JSON.stringify(finding))),
  [],
)
console.log(
  `The deep audit says nothing about the plugin. Its findings: ${audit.findings.map(({ checkId }) => checkId).join(', ')}`,
)
