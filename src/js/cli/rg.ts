// The rg command. The engine parses the flags, and reads standard input itself.

import { once } from 'node:events'
import { fstatSync } from 'node:fs'
import { Run } from '../ripgrep/run.js'

export async function rg(args: string[]): Promise<number> {
  const [input, output] = [fstatSync(0), fstatSync(1, { bigint: true })]
  const { env, stdout } = process
  const run = new Run(
    args,
    // A cache that is not saved would end with the process, before it had been of use.
    { cache: env.GLOBGREP_CACHE_DIR ? 'stat' : 'off' },
    {
      isStreamed: true,
      ownsInput: true,
      hasInput: input.isFile() || input.isFIFO() || input.isSocket(),
      isTerminal: stdout.isTTY,
      prefersColor: stdout.isTTY && env.NO_COLOR === undefined && env.TERM !== 'dumb',
      ownOutput: output.isFile() ? [String(output.dev), String(output.ino)] : undefined,
    },
  )
  for (;;) {
    const page = await run.next()
    if (page.stderr) process.stderr.write(page.stderr)
    for (const bytes of page.stdout) if (!stdout.write(bytes)) await once(stdout, 'drain')
    if (page.code !== undefined) return page.code
  }
}
