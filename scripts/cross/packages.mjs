// Lays out the released packages as napi-rs does for npm. Each function fills a directory, and returns it.

import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { project } from '../support.mjs'
import { binaryName, packageName, targets } from './targets.mjs'

const manifest = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'))
export const { version } = manifest

function layOut(directory, ownManifest, files) {
  rmSync(directory, { recursive: true, force: true })
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'package.json'), `${JSON.stringify(ownManifest, null, 2)}\n`)
  for (const name of ['LICENSE', ...files]) cpSync(join(project, name), join(directory, name), { recursive: true })
  return directory
}

const portableFiles = ['README.md', ...manifest.files.filter((name) => !name.endsWith('.node'))]
const withoutBuild = { ...manifest, scripts: undefined, devDependencies: undefined }

/** The checkout's own manifest cannot name the platform packages: they are on no registry for its lock file to find. */
export function mainPackage(directory) {
  const optionalDependencies = Object.fromEntries(targets.map((target) => [packageName(target), version]))
  return layOut(directory, { ...withoutBuild, files: portableFiles, optionalDependencies }, portableFiles)
}

export function platformPackage(directory, target, library) {
  const ownManifest = {
    name: packageName(target),
    version,
    description: `The ${target.name} binary of globgrep`,
    license: manifest.license,
    engines: manifest.engines,
    os: [target.os],
    cpu: [target.cpu],
    libc: target.libc && [target.libc],
    main: binaryName(target),
    files: [binaryName(target)],
  }
  copyFileSync(library, join(layOut(directory, ownManifest, []), binaryName(target)))
  return directory
}

/** The main package with one binary inside, for an installer that takes a single tarball, as OpenClaw's does. */
export function standalonePackage(directory, target, library) {
  copyFileSync(library, join(layOut(directory, withoutBuild, portableFiles), binaryName(target)))
  return directory
}
