// The edits of the cache's model test. As a child process, it makes the edits that it is sent.

import fs from 'node:fs'
import path from 'node:path'
import { dropPrivileges } from './user.mjs'

const put = (file, text) => (fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text))

/** Makes all that is in `directory` readable again. It leaves the rest alone, so that their change times stay. */
export function unlock(directory) {
  for (const name of fs.readdirSync(directory)) {
    const entry = path.join(directory, name)
    const stats = fs.lstatSync(entry)
    const needed = stats.isDirectory() ? 0o700 : 0o600
    if (!stats.isSymbolicLink() && (stats.mode & needed) !== needed) fs.chmodSync(entry, needed)
    if (stats.isDirectory()) unlock(entry)
  }
}

export const edits = {
  write: ({ file, text }) => put(file, text),
  append: ({ file, text }) => fs.appendFileSync(file, text),
  truncate: ({ file }) => fs.truncateSync(file),
  // Only the change time tells.
  disguise({ file, text }) {
    const { size, atime, mtimeMs } = fs.statSync(file)
    fs.writeFileSync(file, text.padEnd(size).slice(0, size), { flag: 'r+' })
    fs.utimesSync(file, atime, mtimeMs / 1000)
  },
  writeAndKeepOpen: ({ file, text }) => fs.writeSync(fs.openSync(file, 'a'), text),
  saveAtomically: ({ file, outside, text }) => (put(`${outside}/saved`, text), fs.renameSync(`${outside}/saved`, file)),
  remove: ({ file }) => fs.rmSync(file),
  rename: ({ file, otherFile }) => fs.renameSync(file, otherFile),
  linkFile: ({ file, otherFile }) => (fs.rmSync(file, { force: true }), fs.symlinkSync(otherFile, file)),
  hardLink: ({ file, outside, text }) => (
    fs.rmSync(`${outside}/twin`),
    put(`${outside}/twin`, text),
    fs.rmSync(file, { force: true }),
    fs.linkSync(`${outside}/twin`, file)
  ),
  writeThroughHardLink: ({ outside, text }) => fs.appendFileSync(`${outside}/twin`, text),
  removeDirectory: ({ directory }) => fs.rmSync(directory, { recursive: true }),
  renameDirectory: ({ directory, otherDirectory }) => fs.renameSync(directory, otherDirectory),
  swapDirectory({ directory, outside }) {
    for (const [from, to] of [
      [directory, `${outside}/leaving`],
      [`${outside}/spare`, directory],
      [`${outside}/leaving`, `${outside}/spare`],
    ])
      fs.renameSync(from, to)
  },
  linkDirectory: ({ directory, otherDirectory }) => (
    fs.rmSync(directory, { recursive: true }),
    fs.symlinkSync(otherDirectory, directory)
  ),
  gitignore: ({ directory, rule }) => put(`${directory}/.gitignore`, rule),
  gitignoreAtRoot: ({ root, rule }) => put(`${root}/.gitignore`, rule),
  gitignoreAboveRoot: ({ outside, rule }) => put(`${outside}/.gitignore`, rule),
  exclude: ({ outside, rule }) => put(`${outside}/.git/info/exclude`, rule),
  removeGitignore: ({ directory }) => fs.rmSync(`${directory}/.gitignore`),
  nestRepository: ({ directory }) => fs.mkdirSync(`${directory}/.git`),
  lockFile: ({ file }) => fs.chmodSync(file, 0),
  lockThroughHardLink: ({ outside }) => fs.chmodSync(`${outside}/twin`, 0),
  lockGitignore: ({ root }) => fs.chmodSync(`${root}/a/.gitignore`, 0),
  lockDirectory: ({ directory }) => fs.chmodSync(directory, 0),
  forbidListing: ({ directory }) => fs.chmodSync(directory, 0o300),
  forbidEntering: ({ directory }) => fs.chmodSync(directory, 0o600),
  unlock: ({ outside }) => unlock(outside),
}

/** Earlier edits can make one impossible, and it then stays half done. */
export function apply(edit) {
  try {
    edits[edit.kind](edit)
  } catch (error) {
    if (!error.code) throw error
  }
}

if (process.argv[2] === 'serve') {
  dropPrivileges()
  process.on('message', (edit) => (apply(edit), process.send('done')))
}
