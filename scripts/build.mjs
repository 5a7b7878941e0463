// Builds the JavaScript in `dist/`. It is bundled because Node spends over a millisecond on each module that it loads.

import { rmSync, writeFileSync } from 'node:fs'
import { build } from 'esbuild'
import { noticesOf } from './notices.mjs'

const common = { outbase: 'js', outdir: 'dist', platform: 'node', target: 'node20' }
const bundled = { ...common, bundle: true, format: 'esm', packages: 'external' }

/** The other entry points share the addon, and take the classes from the main one, so that `instanceof` works across them. */
const sharedModules = {
  name: 'shared modules',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\.?\/(index|error)\.js$/ }, () => ({ path: '../index.js', external: true }))
    onResolve({ filter: /^\.\/addon\.cjs$/ }, () => ({ path: '../addon.cjs', external: true }))
  },
}
const adapters = { ...bundled, plugins: [sharedModules] }

rmSync('dist', { recursive: true, force: true })
await Promise.all([
  build({
    ...common,
    entryPoints: ['js/core/addon.cts'],
    outbase: 'js/core',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
  build({ ...bundled, entryPoints: ['js/index.ts'], external: ['./addon.cjs'] }),
  build({
    ...adapters,
    entryPoints: ['agent', 'compat', 'openclaw', 'ripgrep'].map((name) => `js/${name}/index.ts`),
  }),
  // The MCP SDK is bundled, so that the package has no dependency, and split off, so that only the server loads it.
  build({
    ...adapters,
    entryPoints: ['js/cli/main.ts'],
    packages: 'bundle',
    alias: { '@modelcontextprotocol/server/_shims': './js/cli/mcp-shims.ts' },
    splitting: true,
    chunkNames: 'cli/[name]-[hash]',
    metafile: true,
  }).then(({ metafile }) => writeFileSync('dist/cli/NOTICES.txt', noticesOf(metafile))),
])
