// Tells a model what git knows of, and the disk lacks.

import type { Hints } from './extras.js'

const MOST_NAMED = 5

const sentences = {
  sparse: (list: string): string =>
    `This is a sparse checkout, so these are not on disk and were not searched: ${list}.`,
  submodule: (list: string): string => `These submodules are not checked out, and were not searched: ${list}.`,
  repository: (list: string): string =>
    `${list} names a git repository that is not here, so files that .gitignore matches were left out even if they are tracked.`,
}

/** One for each reason. A missing repository changes any result, but the others are told only of an empty one. */
export function absenceNotes(absent: Hints['absent'], isEmpty: boolean): string[] {
  return Object.entries(sentences).flatMap(([reason, sentence]) => {
    const paths = absent.filter((each) => each.reason === reason).map(({ path }) => path)
    const list = paths.slice(0, MOST_NAMED).join(', ') + (paths.length > MOST_NAMED ? ' and more' : '')
    return paths.length > 0 && (isEmpty || reason === 'repository') ? sentence(list) : []
  })
}
