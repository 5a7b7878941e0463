export { discoverSources } from './discover-sources.js'
export { searchTools } from './search-tools.js'
export type { SearchTools } from './types.js'
