import { readdirSync, readFileSync } from 'node:fs'

/** The course stage in plain JavaScript: the oracle for `Tools.grep`, and its peer in the benchmark. */
export function stageGrep(root, pattern) {
  const regex = new RegExp(pattern)
  const found = []
  const search = (directory) => {
    const entries = readdirSync(`${root}/${directory}`, { withFileTypes: true })
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const file = directory + entry.name
      if (entry.isDirectory()) search(`${file}/`)
      if (!entry.isFile()) continue
      const lines = readFileSync(`${root}/${file}`, 'utf8').split('\n')
      for (let index = 0; index < lines.length; index++) {
        if (regex.test(lines[index])) found.push(`${file}:${index + 1}:${lines[index]}`)
      }
    }
  }
  search('')
  return { content: found.join('\n') }
}
