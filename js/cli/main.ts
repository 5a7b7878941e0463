#!/usr/bin/env node
import { messageOf } from '../core/format.js'
import { HELP, version } from './arguments.js'
import { warn } from './print.js'
import { rg } from './rg.js'
import { glob, grep, search } from './search.js'

async function run([command, ...args]: string[]): Promise<number> {
  if (command === 'grep') return grep(args)
  if (command === 'glob') return glob(args)
  if (command === 'search') return search(args)
  if (command === 'outline') return (await import('./outline.js')).outline(args)
  if (command === 'warm') return (await import('./warm.js')).warm(args)
  if (command === 'rg') return rg(args)
  // Only this command loads the MCP SDK.
  if (command === 'mcp') return (await import('./mcp.js')).serve(args)
  if (command === '--help' || command === '-h' || command === '--version') {
    console.log(command === '--version' ? version() : HELP)
    return 0
  }
  throw new Error(`${command ? `unknown command "${command}"` : 'no command given'}; see globgrep --help`)
}

function fail(error: unknown): number {
  warn(messageOf(error))
  return 2
}

// A closed pipe means that the reader has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : fail(error)))

void run(process.argv.slice(2))
  .catch(fail)
  .then((code) => (process.exitCode = code))
