// The licences of the packages that are bundled in `dist/`.

import { readFileSync } from 'node:fs'

/** Takes the metafile of an esbuild build. */
export function noticesOf({ outputs }) {
  const directories = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
  const notices = [...new Set(directories)].toSorted().map((directory) => {
    const { name, version } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'))
    return `==== ${name} ${version} ====\n\n${readFileSync(`${directory}/LICENSE`, 'utf8').trim()}\n`
  })
  return ['The MCP server in this directory holds code from these packages.\n', ...notices].join('\n')
}
