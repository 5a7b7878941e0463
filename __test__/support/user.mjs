import fs from 'node:fs'

const NOBODY = 65534

/** Permissions do not bind root, so a process that runs as root becomes "nobody" for good, and keeps the paths in `owned`. */
export function dropPrivileges(...owned) {
  if (process.getuid?.() !== 0) return
  for (const path of owned) fs.chownSync(path, NOBODY, NOBODY)
  process.setgid(NOBODY)
  process.setuid(NOBODY)
}
