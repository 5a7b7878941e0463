// The least that npm needs of a registry, on loopback.

import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { basename } from 'node:path'

/** Serves `packages`, each a `{ manifest, tarball }`, until the test ends. `fetched` names those whose tarball was asked for. */
export async function serveRegistry(context, packages) {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  context.after(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  const fetched = []

  server.on('request', (request, response) => {
    for (const { manifest, tarball } of packages) {
      const { name, version } = manifest
      const path = `/${name}/-/${basename(tarball)}`
      if (request.url === `/${name}`) {
        const versions = { [version]: { ...manifest, dist: { tarball: url + path } } }
        response.setHeader('content-type', 'application/json')
        return response.end(JSON.stringify({ name, 'dist-tags': { latest: version }, versions }))
      }
      if (request.url === path) {
        fetched.push(name)
        return response.end(readFileSync(tarball))
      }
    }
    return response.writeHead(404).end()
  })
  return { url, fetched }
}
