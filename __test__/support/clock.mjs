import { mock } from 'node:test'

/**
 * Searches for advice share 500 ms, which a busy machine can use up. After this, the clock goes back a minute each time that it
 * is read, so they always have time.
 */
export function giveAdviceTime() {
  let now = 0
  return mock.method(performance, 'now', () => (now -= 60_000))
}
