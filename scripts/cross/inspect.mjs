// Checks that a binary asks no more of its system than the manual says. For macOS, this is the only check made here.

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { run } from '../support.mjs'
import { OLDEST_GLIBC, OLDEST_MACOS } from './targets.mjs'
import { rust } from './tools.mjs'

const MOST_BYTES = 25_000_000
const ENTRY = 'napi_register_module_v1'

const llvm = (tool, ...args) => run(join(rust(), 'lib/rustlib/x86_64-unknown-linux-gnu/bin', `llvm-${tool}`), args)
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1])
const byVersion = (a, b) => a.localeCompare(b, 'en', { numeric: true })

function assertOnly(libraries, allowed) {
  assert.ok(libraries.length > 0, 'no library was listed')
  const others = libraries.filter((name) => !allowed.test(name))
  assert.deepEqual(others, [], `needs ${others.join(', ')}`)
}

function linux(file, { libc }) {
  assert.ok(llvm('nm', '--dynamic', '--defined-only', file).includes(ENTRY), `does not export ${ENTRY}`)
  const headers = llvm('objdump', '--private-headers', file)
  const libraries = captures(headers, /NEEDED +(\S+)/g)
  assertOnly(libraries, libc === 'musl' ? /^libc\.so$/ : /^(lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux-.*)$/)
  if (libc === 'musl') return libraries.join(' ')
  const newest = captures(headers, /GLIBC_([\d.]+)/g)
    .toSorted(byVersion)
    .at(-1)
  assert.ok(byVersion(newest, OLDEST_GLIBC) <= 0, `needs glibc ${newest}`)
  return `glibc ${newest}, ${libraries.join(' ')}`
}

function win32(file) {
  assert.ok(llvm('readobj', '--coff-exports', file).includes(ENTRY), `does not export ${ENTRY}`)
  const libraries = [...new Set(captures(llvm('readobj', '--coff-imports', file), /Name: (\S+)/g))]
  // All are part of Windows 10.
  const system =
    /^(api-ms-win-.*|advapi32|bcryptprimitives|combase|kernel32|ntdll|ole32|shell32|user32|userenv|ws2_32)\.dll$/i
  assertOnly(libraries, system)
  return libraries.join(' ')
}

/** An ad hoc signature is a hash of each page before it. The layout is `CS_CodeDirectory` in Apple's cs_blobs.h. */
function assertSigned(bytes, start) {
  const directory = bytes.subarray(start + bytes.readUInt32BE(start + 16))
  assert.equal(directory.readUInt32BE(0), 0xfade0c02, 'the signature has no code directory')
  const [hashes, pages, end] = [16, 28, 32].map((offset) => directory.readUInt32BE(offset))
  const pageSize = 2 ** directory[39]
  assert.deepEqual([end, pages], [start, Math.ceil(start / pageSize)], 'the signature does not cover the file')
  for (let page = 0; page < pages; page++) {
    const content = bytes.subarray(page * pageSize, Math.min((page + 1) * pageSize, end))
    const signed = directory.subarray(hashes + page * 32, hashes + (page + 1) * 32)
    assert.ok(createHash('sha256').update(content).digest().equals(signed), `page ${page} is not as it was signed`)
  }
}

function darwin(file) {
  assert.deepEqual(captures(llvm('objdump', '--macho', '--exports-trie', file), /^0x\w+ +_(\S+)/gm), [ENTRY])
  const commands = llvm('objdump', '--macho', '--private-headers', file)
  assertOnly(captures(commands, /LC_LOAD_DYLIB\n.*\n +name (\S+)/g), /^\/usr\/lib\/libSystem\.B\.dylib$/)
  assert.deepEqual(captures(commands, /minos (\S+)/g), [OLDEST_MACOS])
  const [strings] = captures(commands, /stroff (\d+)/g)
  assert.equal(strings % 8, 0, 'macOS 27 refuses a string table that is not aligned to 8 bytes')
  const [signature] = captures(commands, /LC_CODE_SIGNATURE\n.*\n +dataoff (\d+)/g)
  assert.ok(signature, 'is not signed')
  assertSigned(readFileSync(file), Number(signature))
  return `macOS ${OLDEST_MACOS}, one export, libSystem only, aligned tables, a valid signature`
}

/** Throws if the binary is not fit to ship, and otherwise describes it. */
export function inspect(target, file) {
  const { size } = statSync(file)
  const facts = `${(size / 1e6).toFixed(1)} MB, ${{ linux, win32, darwin }[target.os](file, target)}`
  if (Object.keys(process.env).some((name) => name.startsWith('CARGO_PROFILE_RELEASE_'))) {
    return `${facts} (a trial: the profile was changed, so the size is not checked)`
  }
  assert.ok(size < MOST_BYTES, `${target.name} is too large: ${facts}`)
  return facts
}
