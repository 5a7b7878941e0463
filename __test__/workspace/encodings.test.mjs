// Text that is not plain UTF-8 is never a reason to say "no matches".

import assert from 'node:assert/strict'
import test from 'node:test'
import { Tools, Workspace } from 'globgrep'
import { agentTools } from 'globgrep/agent'
import { ripgrep } from 'globgrep/ripgrep'
import { giveAdviceTime } from '../support/clock.mjs'
import { settle, tree } from '../support/trees.mjs'

giveAdviceTime()

const latin1 = (text) => Buffer.from(text, 'latin1')
const root = tree({
  'bom.txt': Buffer.concat([Buffer.from('\uFEFFplain '), latin1('\xff\n')]),
  'fr.php': latin1('echo "Quantité livrée";\n'),
  'late.txt': Buffer.concat([Buffer.from(`livrée\n${'filler\n'.repeat(60_000)}`), latin1('é\n')]),
  'photo.png': Buffer.alloc(100, '\0\xff', 'latin1'),
  'utf8.txt': 'livrée\nlivrée\n',
})
await settle()
await new Workspace(root).warm()
const skipped = ['fr.php', 'late.txt'].map((path) => ({ path, reason: 'undecodable' }))

for (const cache of ['off', 'stat', 'watch']) {
  test(`${cache}: a file that is not UTF-8 is named, and its matches still come`, () => {
    const workspace = new Workspace(root, { cache })
    for (const pattern of ['livrée', 'livr\\xe9e', '(?i)LIVRÉE', 'livr[é]e', /livrée/]) {
      const results = ['grepSync', 'grepFilesSync', 'grepCountsSync'].map((method) => workspace[method](pattern))
      for (const result of results) assert.deepEqual([result.complete, result.skipped], [false, skipped])
      assert.deepEqual(results[1].files, ['late.txt', 'utf8.txt'])
    }
    for (const offset of [1, 2, 3]) assert.deepEqual(workspace.grepSync('livrée', { offset }).skipped, skipped)
  })
}

test('nothing changes for a pattern in ASCII, a given encoding, Tools or ripgrep', async () => {
  const workspace = new Workspace(root)
  assert.ok(['absent', '\\w+e', '[^\\x00-\\x7f]'].every((pattern) => workspace.grepFilesSync(pattern).complete))
  assert.ok(['utf-8', 'latin1'].every((encoding) => workspace.grepFilesSync('livrée', { encoding }).complete))
  assert.deepEqual(new Tools(root).grep('absenté'), { content: '' })
  assert.equal((await ripgrep(['absenté'], { cwd: root })).code, 1)
})

const ask = async (files, input) =>
  (await agentTools(tree(files)).grep.execute({ output_mode: 'content', ...input })).content

// The bytes are from iconv.
for (const [encoding, text, hex] of [
  ['windows-1252', 'café', '636166e9'],
  ['windows-1250', 'žluťoučký', '9e6c759d6f75e86bfd'],
  ['windows-1251', 'привет', 'eff0e8e2e5f2'],
  ['gb18030', '转速', 'd7aacbd9'],
  ['big5', '轉速', 'c2e0b374'],
  ['shift_jis', 'テスト', '836583588367'],
  ['euc-kr', '한글', 'c7d1b1db'],
]) {
  test(`the near miss names ${encoding}, which then finds the text`, async () => {
    const files = { f: Buffer.from(`782f2f20${hex}0a`, 'hex') }
    assert.match(
      await ask(files, { pattern: text }),
      new RegExp(`^The search is incomplete[^]*encoding="${encoding}" finds: f]`),
    )
    assert.equal(await ask(files, { pattern: text, encoding }), `f:1:x// ${text}`)
  })
}

test('so it does beyond the hundred files that are listed', async () => {
  const files = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`f${index}`, latin1('été\n')]))
  assert.match(await ask({ ...files, z: latin1('café\n') }, { pattern: 'café' }), /windows-1252" finds: z]/)
})

test('UTF-16 without a byte order mark is a near miss', async () => {
  const wide = Buffer.from('Server=primary;Timeout=30\r\n', 'utf16le')
  assert.match(await ask({ 'a.ini': wide }, { pattern: 'Timeout' }), /encoding="utf-16le" finds: a\.ini]/)
  assert.match(await ask({ 'a.ini': wide.swap16() }, { pattern: '^Server' }), /encoding="utf-16be" finds: a\.ini]/)
})

for (const [pattern, stored] of [
  ['café', 'caf\\u00E9'],
  ['订单 😀', '\\u8ba2\\u5355 \\ud83d\\ude00'],
  ['café', 'caf&eacute;'],
  ['café', 'caf&#233;'],
  ['café', 'caf%C3%A9'],
  ['café', 'caf\\303\\251'],
]) {
  test(`text stored as ${stored} is a near miss`, async () => {
    assert.ok((await ask({ f: `"${stored}"\n` }, { pattern })).includes(`[Spelled "${stored}": f:1]`))
  })
}
