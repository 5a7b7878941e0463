import fs from 'node:fs'

const NOBODY = 65534

/** Node 20 refuses to change its user if it uses a shared libuv, as conda-forge's does. */
function canSetUser() {
  try {
    process.setuid(process.getuid())
    return true
  } catch {
    return false
  }
}

/** The options of a test that permissions must bind. */
export const unprivileged = {
  skip: !(process.getuid?.() > 0 || canSetUser()) && 'needs a POSIX user other than root',
}

/** Permissions do not bind root, so a process that runs as root becomes "nobody" for good, and keeps the paths in `owned`. */
export function dropPrivileges(...owned) {
  if (process.getuid?.() !== 0) return
  for (const path of owned) fs.chownSync(path, NOBODY, NOBODY)
  process.setgid(NOBODY)
  process.setuid(NOBODY)
}
