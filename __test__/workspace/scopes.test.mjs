// The definitions around a match.

import assert from 'node:assert/strict'
import test from 'node:test'
import { inNewProcess, open, tree } from '../support/trees.mjs'

function scopes(file, text) {
  const [match] = open({ [file]: text }).grepSync('hit', { scopes: true }).matches
  return match.scopes.map(({ kind, name, line, endLine }) => `${kind} ${name} ${line}-${endLine}`).join(', ')
}

const stairs = Array.from({ length: 600 }, (_, depth) => `${' '.repeat(depth)}if x:\n`).join('')
const longName = 'A'.repeat(300)

for (const [rule, name, text, expected] of [
  ['a function bound to a name', 'a.ts', 'export const f = () => {\n  const local = hit\n}', 'function f 1-3'],
  ['a class field', 'a.tsx', 'class A {\n  f = () => <b>{hit}</b>\n}', 'type A 1-3, function f 2-2'],
  ['an export', 'a.js', 'exports.f = function () {\n  hit()\n}', 'function f 1-3'],
  ['overloads', 'a.ts', 'interface A<in out T> {\n  <B>(b: B): T\n  <C>(c: C): hit\n}', 'type A 1-4'],
  ['a decorator', 'a.py', '@hit\ndef f():\n    pass\n    # after\n', 'function f 2-3'],
  ['one of a group', 'a.go', 'package a\nconst (\n\tA = 1\n\tB = hit\n)', 'variable B 4-4'],
  ['a missing brace', 'a.go', 'package a\nfunc f() {\n\tif x {\n}\nfunc g() {\n\thit()\n}', 'function g 5-7'],
  ['an impl', 'a.rs', 'impl<T> B for A<T> {\n  fn f() { hit }\n}', 'type A 1-3, function f 2-2'],
  ['a constructor', 'A.java', 'class A {\n  A() { int x = hit; }\n}', 'type A 1-3, function A 2-2'],
  ['attribute macros', 'a.c', 'static int __init\nf(void) __acquires(x)\n{\n\thit();\n}', 'function f 2-5'],
  ['two headers', 'a.c', '#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\nhit();\n}', 'function f 2-7'],
  ['a macro', 'a.h', '#define F(x) \\\n\thit(x)\n', 'function F 1-2'],
  ['a variable', 'a.c', 'static int x __read_mostly = hit;', 'variable x 1-1'],
  ['a prototype is none', 'a.h', 'struct a *hit(struct b *p);', ''],
  ['a cut function', 'a.c', 'int f(void) {\n\tif (x) {\n\t\thit(', 'function f 1-3'],
  [
    'C++ in a header',
    'a.h',
    'namespace n {\nclass A : B {\n public:\n  A() : x(1) { hit(); }\n};\n}',
    'module n 1-6, type A 2-5, function A 4-4',
  ],
  ['a method outside its class', 'a.cc', 'template <class T>\nint A<T>::f() const {\n  hit();\n}', 'function f 2-4'],
  ['a property', 'a.cs', 'class A {\n  int P => hit;\n}', 'type A 1-3, variable P 2-2'],
  ['a heredoc', 'a.rb', 'def f\n  x = <<~A\n  end\n  A\n  hit\nend', 'function f 1-6'],
  ['a method', 'a.php', '<?php\nclass A {\n  function f() { hit(); }\n}', 'type A 2-4, function f 3-3'],
  ['headings', 'a.md', '---\na: b\n---\nA\n===\n## B ##\n```\n# C\n```\nhit\n\n# D', 'section A 4-10, section B 6-10'],
  [
    'an export macro',
    'a.h',
    'class API_X(1) Größe final : public B\n{\n  void f() { hit(); }\n};',
    'type Größe 1-4, function f 3-3',
  ],
  ['an import type', 'a.ts', "function f(a: import('./a').B[]): typeof import('c') {\n  hit()\n}", 'function f 1-3'],
  [
    'a wrapped function',
    'a.tsx',
    'const A = memo(forwardRef(() => {\n  const b = c.map((d) => {\n    hit\n  })\n}))',
    'function A 1-5',
  ],
  [
    'tests',
    'a.js',
    "describe.skip('süß', () => {\n  it.each([1])(`b`, () => hit)\n})",
    'function süß 1-3, function b 2-2',
  ],
  [
    'a test',
    'a.rb',
    'RSpec.describe A do\n  it "b" do\n    hit\n  end\nend',
    'section RSpec.describe 1-5, function b 2-4',
  ],
  ['a callback', 'a.js', "app.get('/a', (b) => {\n  hit()\n})", "section app.get('/a') 1-3"],
  [
    "a macro's body",
    'a.rs',
    'mod m {\n  cfg_if! {\n    fn f() {\n      hit();\n    }\n  }\n}',
    'module m 1-7, function f 3-5',
  ],
  ['a script', 'a.svelte', '<p>a</p>\n<script>\n  function f() {\n    hit()\n  }\n</script>', 'function f 3-5'],
  ['a kernel', 'a.cu', '__global__ void f(int *a) {\n  hit(a);\n}', 'function f 1-3'],
  ['an interpreter', 'report', '#!/usr/bin/env -S python3.12 -u\ndef f(): hit', 'function f 2-2'],
  ['no grammar', 'a.kt', 'class A {\n  fun f() {\n    hit()\n  }\n}', 'type A 1-5, function f 2-4'],
  ['too large to parse', 'a.ts', `${'a()\n'.repeat(300_000)}function f() {\n  hit()\n}`, 'function f 300001-300003'],
  ['past a bound of the parser', 'a.ts', `x = ${'(a, '.repeat(99_000)}\nfunction f() {\n  hit()\n}`, 'function f 2-4'],
  ['a long heredoc name', 'a.rb', `def f\n  hit <<${longName}\n${longName}\nend`, 'function f 1-4'],
  ['deep indentation', 'a.py', `def f():\n  hit\n${stairs}${' '.repeat(600)}"a"\n`, 'function f 1-2'],
]) {
  test(`${name}: ${rule}`, () => assert.equal(scopes(name, text), expected))
}

for (const [name, start, repeated, expected] of [
  ['a.c', 'int f(void) { hit(); }\nint x = ', '(a)*', 'f'],
  ['A.java', 'class A { void f() { hit(); } }\nclass B { int x = ', 'a<', 'A f'],
  ['a.cc', 'int f() { hit(); }\nint x = ', 'a<', 'f'],
  ['a.cs', 'class A { void F() { hit(); } }\nclass B { int x = ', '(a)-', 'A F'],
  ['a.ts', 'function f() { hit() }\nx = ', '(a, ', 'f'],
  ['a.py', 'def f():\n  hit()\nx = [', 'a,', 'f'],
]) {
  test(`${name}: a megabyte of ${repeated} takes bounded memory, and keeps the scopes before it`, () => {
    const search = async ({ Workspace, peakMemory, input }) => {
      const before = peakMemory()
      const { matches } = new Workspace(input).grepSync('hit', { scopes: true })
      return { matches, megabytes: (peakMemory() - before) / 2 ** 20 }
    }
    const { matches, megabytes } = inNewProcess(search, tree({ [name]: `${start.padEnd(1e6, repeated)}\nhit\n` }))
    assert.equal(matches.length, 2)
    assert.equal(matches[0].scopes.map((scope) => scope.name).join(' '), expected)
    assert.ok(megabytes < 200, `${megabytes} MB`)
  })
}
