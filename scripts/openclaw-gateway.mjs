// The part of `openclaw.mjs` that runs in a network namespace of its own, with only loopback up. Prints what it saw.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { run } from './support.mjs'

const [token, workspace, outside, modelPort] = process.argv.slice(2)
const PORT = '18789'
const url = `http://127.0.0.1:${PORT}`

async function post(path, body, more) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...more }
  const response = await fetch(`${url}${path}`, { method: 'POST', headers, body: JSON.stringify(body) })
  return { status: response.status, body: await response.json() }
}

const invoke = (tool, args, sessionKey = 'agent:main:main') => post('/tools/invoke', { tool, args, sessionKey })

/** Runs one turn against a mock model. `/tools/invoke` allows any tool, and `tools.effective` overlooks manifests. */
async function toolsOfferedToModel() {
  const offered = new Set()
  const model = createServer(async (request, response) => {
    for (const tool of (await json(request)).tools ?? []) offered.add(tool.function.name)
    const chunk = { choices: [{ index: 0, delta: { role: 'assistant', content: 'Hello.' }, finish_reason: 'stop' }] }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`)
  })
  await once(model.listen(Number(modelPort), '127.0.0.1').unref(), 'listening')
  const turn = { model: 'openclaw/main', messages: [{ role: 'user', content: 'Hello.' }] }
  const { status, body } = await post('/v1/chat/completions', turn, { 'x-openclaw-session-key': 'agent:main:main' })
  if (status !== 200) throw new Error(`The turn failed: ${JSON.stringify(body)}`)
  return [...offered]
}

run('ip', ['link', 'set', 'lo', 'up'])
const inspected = JSON.parse(run('openclaw', ['plugins', 'inspect', 'search-files-tools', '--runtime', '--json']))
const gateway = spawn('openclaw', ['gateway', 'run', '--bind', 'loopback', '--port', PORT], { stdio: ['ignore', 2, 2] })
const exited = once(gateway, 'exit')
try {
  for (
    let seconds = 0;
    !(await fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ));
    seconds++
  ) {
    if (seconds === 240 || gateway.exitCode !== null) throw new Error('The gateway did not start')
    await sleep(1000)
  }
  const calls = {
    search: await invoke('files_search', { root: workspace, patterns: 'needle' }),
    glob: await invoke('files_glob', { root: workspace, patterns: '*.txt' }),
    outside: await invoke('files_glob', { root: outside, patterns: '*' }),
    blank: await invoke('files_search', { root: workspace, patterns: ' ' }),
  }
  const searchAs = (sessionKey) => invoke('files_search', { root: workspace, patterns: 'needle' }, sessionKey)
  const sandboxed = {
    all: await searchAs('agent:boxed:main'),
    nonMain: await searchAs('agent:main:other'),
    readOnly: await searchAs('agent:reader:main'),
  }
  const offered = await toolsOfferedToModel()
  const audit = JSON.parse(run('openclaw', ['security', 'audit', '--deep', '--json']))
  console.log(JSON.stringify({ inspected, audit, calls, sandboxed, offered }))
} finally {
  gateway.kill()
  await exited
}
