// Tells the model what the walk did not enter, and how to search it.

import { mostThatFit } from '../core/budget.js'
import type { Outcome } from '../index.js'

const MOST_NAMED = 5

const sentences = {
  link: (list: string): string => `Links were not followed${list}. Set followSymlinks to search them.`,
  worktree: (list: string): string => `Other git worktrees were left out${list}. Give one as root to search it.`,
}

/** Empty if nothing was passed over. It names as many paths as fit in `room` characters of JSON. */
export function passedOverNote(passedOver: NonNullable<Outcome['passedOver']>, room: number): string {
  const naming = (most: number): string =>
    Object.entries(sentences)
      .flatMap(([reason, sentence]) => {
        const paths = passedOver.filter((each) => each.reason === reason).map(({ path }) => JSON.stringify(path))
        const named = paths.slice(0, most).join(', ')
        return paths.length === 0 ? [] : sentence(named && `${paths.length > most ? ', such as' : ':'} ${named}`)
      })
      .join(' ')
  return naming(mostThatFit(MOST_NAMED, (most) => JSON.stringify(naming(most)).length <= room))
}
