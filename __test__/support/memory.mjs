/**
 * The most bytes that this process has had resident. On Linux, `maxRSS` can count its parent's too, and under qemu
 * `memoryUsage.rss()` gives 0. Its source is pasted into other processes, so it uses no import.
 */
export function peakMemory() {
  if (process.platform !== 'linux') return 1024 * process.resourceUsage().maxRSS
  const status = process.getBuiltinModule('fs').readFileSync('/proc/self/status', 'utf8')
  return 1024 * status.match(/VmHWM:\s*(\d+)/)[1]
}
