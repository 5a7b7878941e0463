import { figure } from './measure.mjs'

const escaped = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)

/** Draws `{ label, warm, cold, ours }` bars as SVG, with a panel for each state of the page cache, on one scale. */
export function chart(bars, machine) {
  const states = ['warm', 'cold'].filter((state) => state in bars[0])
  const longest = Math.max(...bars.flatMap((bar) => states.map((state) => bar[state])))
  const panels = states.flatMap((state, panel) => {
    const x = 190 + panel * 290
    const rows = bars.map((bar, index) => {
      const [y, width] = [68 + index * 28, Math.max(1, Math.round((210 * bar[state]) / longest))]
      return [
        `<rect x="${x}" y="${y}" width="${width}" height="19" fill="${bar.ours ? '#0b6bcb' : '#9aa4af'}"/>`,
        `<text x="${x + 6 + width}" y="${y + 14}">${figure(bar[state] / 1000)} s</text>`,
      ].join('')
    })
    return [`<text x="${x}" y="56" fill="#59636e">With a ${state} page cache</text>`, ...rows]
  })
  const labels = bars.map(
    ({ label }, index) => `<text x="180" y="${82 + index * 28}" text-anchor="end">${escaped(label)}</text>`,
  )
  const height = 100 + bars.length * 28
  return `<svg xmlns="http://www.w3.org/2000/svg" width="770" height="${height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="770" height="${height}" fill="#fff"/>
<text x="16" y="27" font-weight="bold">Time spent searching in an agent's task on the Linux source, from a new process</text>
${[...labels, ...panels].join('\n')}
<text x="16" y="${height - 12}" font-size="11" fill="#59636e">${escaped(machine)}</text>
</svg>
`
}
