import fc from 'fast-check'

/** For a number of cases, and for what a test expects to meet in them. */
export const scaled = (count) => Math.ceil(count * Number(process.env.TEST_SCALE ?? 1))

/** Seeded, so a failure repeats. `TEST_SEED` and `TEST_SCALE` explore further. */
export const runs = (count) => ({ seed: Number(process.env.TEST_SEED ?? 1), numRuns: scaled(count) })

export const oneOf = (words) => fc.constantFrom(...(typeof words === 'string' ? words.trim().split(/\s+/) : words))

export const joined = (parts, maxLength, separator = '', minLength = 0) =>
  fc.array(parts, { minLength, maxLength, size: 'max' }).map((all) => all.join(separator))

/** Well-formed regexes over `atoms`, with groups that start in one of `openers`. */
export function regexes(atoms, openers, anchors) {
  const quantifier = oneOf(['', '', '', '', '*', '+', '?', '*?', '+?', '??', '{2}', '{0,2}', '{1,}'])
  const level = (depth) => {
    const group =
      depth === 0 ? [] : [fc.tuple(oneOf(openers), level(depth - 1)).map(([opener, inside]) => `${opener}${inside})`)]
    const term = fc.tuple(fc.oneof(oneOf(atoms), oneOf(atoms), ...group), quantifier).map((parts) => parts.join(''))
    const sequence = joined(fc.oneof({ arbitrary: term, weight: 6 }, oneOf(anchors)), 3, '', 1)
    return fc.oneof(sequence, sequence, joined(sequence, 2, '|', 2))
  }
  return level(2)
}

/** Trees of the given names, as `tree` takes them. A name that is a file's is never also a directory's. */
export function trees(directories, files, contents, maxLength = 12) {
  const path = fc
    .tuple(fc.array(oneOf(directories), { maxLength: 3 }), oneOf(files))
    .map(([parents, name]) => [...parents, name].join('/'))
  return fc.array(fc.tuple(path, contents), { minLength: 1, maxLength, size: 'max' }).map(Object.fromEntries)
}
