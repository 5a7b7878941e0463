// What `secretFiles` hides and leaves, and where it is the default. Every secret here is a dummy.

import assert from 'node:assert/strict'
import test from 'node:test'
import { secretFiles, Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import plugin from 'globgrep/openclaw'
import { giveAdviceTime } from '../support/clock.mjs'
import { assertFails, hits, open, tree } from '../support/trees.mjs'

giveAdviceTime()

const words = (text) => text.trim().split(/\s+/)
const hidden =
  words(`.env .env.local .env-prod .env~ .envrc api/prod.env .dev.vars .bash_history .netrc .git-credentials .npmrc
  .pypirc auth.json .git/config .git/modules/lib/config mirror.git/config home/.aws/credentials .docker/config.json .kube/config
  .cargo/credentials.toml .config/gcloud/adc.json keys/my-service-account.json kubeconfig infra/terraform.tfstate.backup prod.tfvars
  .pgpass .ssh/work id_ed25519_work id_rsa.bak deploy_rsa tls.key.old AuthKey_1.p8 Release.JKS`)
const visible =
  words(`.env.example .env.dist .env.staging.sample .env.local.template .envrc.example example.env .env.d.ts src/env.ts
  app.env.ts credentials.ts secrets.py id_ed25519.pub id_rsa_test.go locales/en/auth.json pkg/kubeconfig/load.go crypto_rsa/lib.rs
  .aws/task-definition.json chart/templates/secrets.yaml terraform.tfvars.example config .git/HEAD clone.git/config/app.js`)

test('it hides credentials, and leaves templates and source', () => {
  const workspace = open(hits([...hidden, ...visible].join(' ')), { deny: secretFiles })
  assert.deepEqual(workspace.grepFilesSync('hit', { path: ['.', '.git'] }).files.sort(), visible.toSorted())
})

test('no error tells whether a secret file exists', () => {
  for (const path of hidden) assertFails(() => open({}, { deny: secretFiles }).grepSync('hit', { path }), 'DENIED')
})

test("its exceptions bring back nothing else that a caller's earlier rule hides", () => {
  assert.deepEqual(
    open(hits('private.ts a.example'), { deny: ['private.ts', 'a.*', ...secretFiles] }).globSync('*').paths,
    [],
  )
})

test('an empty answer has the same note with secret files as without, and no near miss leads to one', async () => {
  for (const [tool, input] of [
    ['grep', { pattern: 'dummy' }],
    ['glob', { pattern: '.npmrc' }],
  ]) {
    const ask = async (files) =>
      (await agentTools(tree({ '.ignore': '.npmrc\n', ...files }))[tool].execute(input)).content
    assert.equal(await ask({ '.npmrc': 'dummy' }), await ask({}))
    assert.match(await ask({}), /Secret and denied files are never searched/)
  }
  assert.doesNotMatch((await agentTools(new Workspace(tree())).grep.execute({ pattern: 'x' })).content, /denied/)
})

async function searchInOpenClaw(root, pluginConfig) {
  const tools = []
  plugin.register({ pluginConfig, registerTool: (make) => tools.push(make({})) })
  return (await tools[0].execute('1', { root, patterns: 'hit', outputMode: 'files', includeHidden: true })).details
    .files
}

test('the OpenClaw plugin starts from it, wherever the root is', async () => {
  const root = tree(hits('a .env .npmrc .aws/credentials .aws/notes .git/config .git/modules/m/config .ssh/work'))
  assert.deepEqual(await searchInOpenClaw(root), ['.aws/notes', 'a'])
  assert.deepEqual(await searchInOpenClaw(root, { deny: ['!.npmrc', 'a'] }), ['.aws/notes', '.npmrc'])
  assert.deepEqual(await searchInOpenClaw(`${root}/.aws`), ['notes'])
  for (const inside of ['.git', '.git/modules/m']) assert.deepEqual(await searchInOpenClaw(`${root}/${inside}`), [])
  await assert.rejects(searchInOpenClaw(`${root}/.ssh`), { name: 'ToolAuthorizationError' })
})
