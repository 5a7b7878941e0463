// One listener per signal, however many calls share it: Node warns about a leak from the eleventh on.

const subscribers = new WeakMap<AbortSignal, Set<() => void>>()

function notify(this: AbortSignal): void {
  for (const subscriber of subscribers.get(this) ?? []) subscriber()
}

/** Returns the function that unsubscribes. */
export function onAbort(signal: AbortSignal, subscriber: () => void): () => void {
  const all = subscribers.get(signal) ?? new Set()
  subscribers.set(signal, all.add(subscriber))
  signal.addEventListener('abort', notify)
  return () => {
    all.delete(subscriber)
    if (all.size === 0) signal.removeEventListener('abort', notify)
  }
}
