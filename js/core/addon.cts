// Loads the binary: the one built beside `dist/`, the one in this platform's package, or an executable's asset.
// CommonJS, with a literal `require` inside `try` for each: bundlers follow those, and pass over the missing ones.
// On Linux a binary for the other C library does not load, so trying both is the test for which one this is.

const packages: Record<string, string | undefined> = {
  'linux-x64': 'globgrep-linux-x64-gnu (globgrep-linux-x64-musl on Alpine)',
  'linux-arm64': 'globgrep-linux-arm64-gnu (for glibc only)',
  'darwin-arm64': 'globgrep-darwin-arm64',
  'darwin-x64': 'globgrep-darwin-x64',
  'win32-x64': 'globgrep-win32-x64-msvc',
}

const SEA_ASSET = 'globgrep.node'
const UNPACKED = 'globgrep-addon-'

function explain(platform: string, errors: NodeJS.ErrnoException[]): string {
  const heading = `globgrep has no usable binary for ${platform}.`
  // A bundle in the ES format has no `require` at all, or one that always throws.
  if (
    errors.some(
      (error) => error instanceof ReferenceError || /dynamic(ally)? require|calling `require`/i.test(error.message),
    )
  ) {
    return `${heading} This bundle has no "require" to load one with. Define it with createRequire from node:module, or keep globgrep out of the bundle.`
  }
  const build =
    'install Rust, run "npm run setup" and "npm pack" in a clone of globgrep on this platform, and install that tarball.'
  const refusals = errors.filter(({ code }) => code !== 'MODULE_NOT_FOUND').map(({ message }) => message.trim())
  if (refusals.length > 0) {
    return `${heading} One is installed, but does not load: ${refusals.join('; ')}\nInstall it again, in case it is damaged. If it does not suit this system, ${build}`
  }
  const name = packages[platform]
  const remedy = name
    ? `Install the package ${name}, which is left out by --omit=optional and by a node_modules from another platform. Or ${build}`
    : `This platform has no package, so ${build}`
  return `${heading} None is installed.\n${remedy}\nIn a bundle, have the bundler copy .node files, and keep them beside it.`
}

/** In Node's single executable the binary is an asset. Only a file can be loaded, so it is one for a moment. */
function embedded(sea: typeof import('node:sea')): unknown {
  const [fs, { join }, { tmpdir }] = [
    process.getBuiltinModule('node:fs'),
    process.getBuiltinModule('node:path'),
    process.getBuiltinModule('node:os'),
  ]
  let bytes: Uint8Array
  try {
    bytes = new Uint8Array(sea.getRawAsset(SEA_ASSET) as ArrayBuffer)
  } catch {
    throw new Error(
      `This executable lacks globgrep's binary. Add its .node file to "assets" in the configuration of the executable, as "${SEA_ASSET}".`,
    )
  }
  // Only its user can enter the directory, so no one else can swap the file.
  const [directory, addon] = [fs.mkdtempSync(join(tmpdir(), UNPACKED)), { exports: {} }]
  try {
    fs.writeFileSync(join(directory, SEA_ASSET), bytes)
    process.dlopen(addon, join(directory, SEA_ASSET))
    return addon.exports
  } catch (cause) {
    const remedy = 'It must be the one for this platform, and the temporary directory must allow programs to run.'
    throw new Error(`globgrep's binary in this executable does not load. ${remedy}`, { cause })
  } finally {
    // Windows keeps a file that is loaded, so there a later run removes it. A new one may be about to be loaded.
    const isOld = (path: string): boolean =>
      (fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - 60_000
    const names =
      process.platform === 'win32' ? fs.readdirSync(tmpdir()).filter((name) => name.startsWith(UNPACKED)) : []
    for (const path of [directory, ...names.map((name) => join(tmpdir(), name)).filter(isOld)]) {
      try {
        fs.rmSync(path, { recursive: true, force: true })
      } catch {}
    }
  }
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

const sea = process.getBuiltinModule('node:sea') as typeof import('node:sea') | undefined

export = sea?.isSea() ? embedded(sea) : binary(`${process.platform}-${process.arch}`)
