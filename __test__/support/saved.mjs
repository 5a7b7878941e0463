// What the tests of the saved cache share. A tree's cache is saved beside it.

import fs from 'node:fs'
import path from 'node:path'

export const directoryOf = (root) => path.join(root, '../saved')
export const folderOf = (root) => path.join(directoryOf(root), 'globgrep-v1')

export function savedFiles(root) {
  const folder = folderOf(root)
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : []
}

export const savedBytes = (root) => savedFiles(root).reduce((sum, file) => sum + fs.statSync(file).size, 0)
export const savedText = (root) =>
  savedFiles(root)
    .map((file) => fs.readFileSync(file, 'latin1'))
    .join('')
