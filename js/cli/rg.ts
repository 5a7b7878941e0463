// The rg command. The engine parses the flags.

import { once } from 'node:events'
import { fstatSync } from 'node:fs'
import { Run } from '../ripgrep/run.js'
import { descriptorSource } from '../ripgrep/stdio.js'

export async function rg(args: string[]): Promise<number> {
  const [input, output] = [descriptorSource(0), fstatSync(1, { bigint: true })]
  const { env, stdout } = process
  const run = new Run(() => ({
    args,
    // A cache that is not saved would end with the process, before it had been of use.
    options: { cache: env.GLOBGREP_CACHE_DIR ? 'stat' : 'off' },
    streams: {
      isStreamed: true,
      hasInput: input.isSearchable,
      isTerminal: stdout.isTTY,
      prefersColor: stdout.isTTY && env.NO_COLOR === undefined && env.TERM !== 'dumb',
      ownOutput: output.isFile() ? [String(output.dev), String(output.ino)] : undefined,
    },
  }))
  void run.readInput(input).then(input.close)
  for (;;) {
    const page = await run.next()
    if (page.stderr) process.stderr.write(page.stderr)
    for (const bytes of page.stdout) if (!stdout.write(bytes)) await once(stdout, 'drain')
    if (page.code !== undefined) return page.code
  }
}
