// Loads the binary: the one built beside `dist/`, or else the one in this platform's package.
// CommonJS, with a literal `require` inside `try` for each: bundlers follow those, and pass over the missing ones.
// On Linux a binary for the other C library does not load, so trying both is the test for which one this is.

const packages: Record<string, string | undefined> = {
  'linux-x64': 'globgrep-linux-x64-gnu (globgrep-linux-x64-musl on Alpine)',
  'linux-arm64': 'globgrep-linux-arm64-gnu (for glibc only)',
  'darwin-arm64': 'globgrep-darwin-arm64',
  'darwin-x64': 'globgrep-darwin-x64',
  'win32-x64': 'globgrep-win32-x64-msvc',
}

function explain(platform: string, errors: NodeJS.ErrnoException[]): string {
  const heading = `globgrep has no usable binary for ${platform}.`
  if (errors.some(({ message }) => message.startsWith('Dynamic require'))) {
    return `${heading} This bundle has no "require" to load one with. Define it with createRequire from node:module, or keep globgrep out of the bundle.`
  }
  const refusals = errors.filter(({ code }) => code !== 'MODULE_NOT_FOUND').map(({ message }) => message.trim())
  const cause =
    refusals.length > 0 ? `One is installed, but does not load: ${refusals.join('; ')}` : 'None is installed.'
  const build =
    'install Rust, run "npm run setup" and "npm pack" in a clone of globgrep on this platform, and install that tarball.'
  const name = packages[platform]
  const remedy = name
    ? `Install the package ${name}, which is left out by --omit=optional and by a node_modules from another platform. Or ${build}`
    : `This platform has no package, so ${build}`
  return `${heading} ${cause}\n${remedy}`
}

function binary(platform: string): unknown {
  const errors: unknown[] = []
  switch (platform) {
    case 'linux-x64':
      try {
        return require('../globgrep.linux-x64-gnu.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('../globgrep.linux-x64-musl.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-linux-x64-gnu')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-linux-x64-musl')
      } catch (error) {
        errors.push(error)
      }
      break
    case 'linux-arm64':
      try {
        return require('../globgrep.linux-arm64-gnu.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('../globgrep.linux-arm64-musl.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-linux-arm64-gnu')
      } catch (error) {
        errors.push(error)
      }
      break
    case 'darwin-arm64':
      try {
        return require('../globgrep.darwin-arm64.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-darwin-arm64')
      } catch (error) {
        errors.push(error)
      }
      break
    case 'darwin-x64':
      try {
        return require('../globgrep.darwin-x64.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-darwin-x64')
      } catch (error) {
        errors.push(error)
      }
      break
    case 'win32-x64':
      try {
        return require('../globgrep.win32-x64-msvc.node')
      } catch (error) {
        errors.push(error)
      }
      try {
        return require('globgrep-win32-x64-msvc')
      } catch (error) {
        errors.push(error)
      }
      break
    case 'win32-arm64':
      try {
        return require('../globgrep.win32-arm64-msvc.node')
      } catch (error) {
        errors.push(error)
      }
      break
    default:
      throw new Error(`globgrep does not support ${platform}. It runs on Linux, macOS and Windows, on x64 and arm64.`)
  }
  throw new Error(explain(platform, errors as NodeJS.ErrnoException[]))
}

export = binary(`${process.platform}-${process.arch}`)
