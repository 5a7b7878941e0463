// The part of `openclaw.mjs` that runs in a network namespace of its own, with only loopback up. Prints what it saw.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { run } from './support.mjs'

const [token, workspace, outside] = process.argv.slice(2)
const PORT = '18789'
const url = `http://127.0.0.1:${PORT}`

async function invoke(tool, args) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(`${url}/tools/invoke`, { method: 'POST', headers, body: JSON.stringify({ tool, args }) })
  return { status: response.status, body: await response.json() }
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
  const audit = JSON.parse(run('openclaw', ['security', 'audit', '--deep', '--json']))
  console.log(JSON.stringify({ inspected, audit, calls }))
} finally {
  gateway.kill()
  await exited
}
