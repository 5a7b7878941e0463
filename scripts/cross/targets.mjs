// The platforms that have a package. `name` is napi-rs's name for the platform, and `triple` is Rust's.

export const targets = [
  { name: 'linux-x64-gnu', triple: 'x86_64-unknown-linux-gnu', os: 'linux', cpu: 'x64', libc: 'glibc' },
  { name: 'linux-x64-musl', triple: 'x86_64-unknown-linux-musl', os: 'linux', cpu: 'x64', libc: 'musl' },
  { name: 'linux-arm64-gnu', triple: 'aarch64-unknown-linux-gnu', os: 'linux', cpu: 'arm64', libc: 'glibc' },
  { name: 'darwin-arm64', triple: 'aarch64-apple-darwin', os: 'darwin', cpu: 'arm64' },
  { name: 'darwin-x64', triple: 'x86_64-apple-darwin', os: 'darwin', cpu: 'x64' },
  // Named for the Node that loads it. It is linked with MinGW, so it needs no redistributable.
  { name: 'win32-x64-msvc', triple: 'x86_64-pc-windows-gnullvm', os: 'win32', cpu: 'x64' },
]

export const OLDEST_GLIBC = '2.17'
export const OLDEST_MACOS = '11.0'

export const binaryName = (target) => `globgrep.${target.name}.node`
export const packageName = (target) => `globgrep-${target.name}`

/** The targets that `names` asks for, or all of `known` if it is empty. */
export function chooseTargets(names, known = targets) {
  if (names.length === 0) return known
  return names.map((name) => {
    const target = known.find((each) => each.name === name)
    if (!target) throw new Error(`"${name}" is not one of ${known.map((each) => each.name).join(', ')}`)
    return target
  })
}
