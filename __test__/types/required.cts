// Compiled against the shipped types as CommonJS, and never run.

import globgrep = require('globgrep')

export const lines: string = new globgrep.Tools('.').grep('a').content
