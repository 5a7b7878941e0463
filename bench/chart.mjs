import { figure } from './measure.mjs'

const escaped = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)

/** Draws `{ label, ms, ours }` bars, slowest first, as SVG. */
export function chart(bars, machine) {
  const longest = Math.max(...bars.map(({ ms }) => ms))
  const rows = bars
    .toSorted((a, b) => b.ms - a.ms)
    .map(({ label, ms, ours }, index) => {
      const [y, width] = [48 + index * 28, Math.max(1, Math.round((420 * ms) / longest))]
      return [
        `<text x="200" y="${y + 14}" text-anchor="end">${escaped(label)}</text>`,
        `<rect x="210" y="${y}" width="${width}" height="19" fill="${ours ? '#0b6bcb' : '#9aa4af'}"/>`,
        `<text x="${216 + width}" y="${y + 14}">${figure(ms)} ms</text>`,
      ].join('')
    })
  const height = 80 + bars.length * 28
  return `<svg xmlns="http://www.w3.org/2000/svg" width="710" height="${height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="710" height="${height}" fill="#fff"/>
<text x="16" y="27" font-weight="bold">One grep of the Linux source (geometric mean of six selective queries)</text>
${rows.join('\n')}
<text x="16" y="${height - 12}" font-size="11" fill="#59636e">${escaped(machine)}</text>
</svg>
`
}
