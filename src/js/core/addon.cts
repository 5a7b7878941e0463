// CommonJS, with a literal `require` inside `try` for each binary: bundlers follow those, and pass over the missing ones.

const failures: string[] = []

function note(error: unknown): void {
  const { code, message } = error as NodeJS.ErrnoException
  if (code !== 'MODULE_NOT_FOUND' && !message.includes('Dynamic require')) failures.push(message)
}

function binary(platform: string): unknown {
  switch (platform) {
    case 'linux-x64':
      // A binary for the other C library does not load, so trying both is the test for which one this is.
      try {
        return require('../globgrep.linux-x64-gnu.node')
      } catch (error) {
        note(error)
      }
      try {
        return require('../globgrep.linux-x64-musl.node')
      } catch (error) {
        note(error)
      }
      break
    case 'linux-arm64':
      try {
        return require('../globgrep.linux-arm64-gnu.node')
      } catch (error) {
        note(error)
      }
      try {
        return require('../globgrep.linux-arm64-musl.node')
      } catch (error) {
        note(error)
      }
      break
    case 'darwin-arm64':
      try {
        return require('../globgrep.darwin-arm64.node')
      } catch (error) {
        note(error)
      }
      break
    case 'darwin-x64':
      try {
        return require('../globgrep.darwin-x64.node')
      } catch (error) {
        note(error)
      }
      break
    case 'win32-x64':
      try {
        return require('../globgrep.win32-x64-msvc.node')
      } catch (error) {
        note(error)
      }
      break
    case 'win32-arm64':
      try {
        return require('../globgrep.win32-arm64-msvc.node')
      } catch (error) {
        note(error)
      }
      break
    default:
      throw new Error(`globgrep does not support ${platform}. It runs on Linux, macOS and Windows, on x64 and arm64.`)
  }
  const remedy =
    'Install Rust, run "npm run setup" and "npm pack" in a clone of globgrep on this platform, and install the tarball that it makes.'
  throw new Error([`globgrep has no usable binary for ${platform}. ${remedy}`, ...failures].join('\n'))
}

export = binary(`${process.platform}-${process.arch}`)
