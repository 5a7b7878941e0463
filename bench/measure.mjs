// Timing, agreement and reporting.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)

/** A result's lines, free of order and of the "\r" that ripgrep keeps. */
function comparable(result) {
  const lines = Array.isArray(result) ? result : (result.toLines?.() ?? result.split('\n'))
  return lines
    .filter(Boolean)
    .map((line) => line.replace(/\r$/, ''))
    .sort()
    .join('\n')
}

let isHurried = false

/** From now on races have half their rounds, and three at least. */
export function hurry() {
  isHurried = true
}

/**
 * Runs the contestants in turn, round after round, and returns their medians in ms. Each returns text or an array
 * of lines, and all of those must agree. One that returns `{ ms }` has timed itself, and one that returns nothing is
 * only timed. Quick races get more rounds.
 */
export async function race(contestants, { rounds: asked = 3, budgetMs = 600 } = {}) {
  const rounds = isHurried ? Math.max(3, asked >> 1) : asked
  const entries = Object.entries(contestants).filter(([, run]) => run)
  let expected
  for (const [name, run] of entries) {
    const result = await run()
    if (result === undefined || result.ms !== undefined) continue
    expected ??= comparable(result)
    if (comparable(result) !== expected) throw new Error(`${name} does not agree with ${entries[0][0]}`)
  }
  const times = entries.map(() => [])
  const end = performance.now() + budgetMs
  for (let round = 0; round < rounds || (performance.now() < end && round < 500); round++) {
    for (const [index, [, run]] of entries.entries()) {
      const start = performance.now()
      const result = await run()
      times[index].push(result?.ms ?? performance.now() - start)
    }
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(times[index])]))
}

export const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3))

/** Prints Markdown as it goes, and keeps the task's times for the chart. */
export class Report {
  missed = []
  bars = []

  /** `rows` maps a label to its figures by column. */
  table(title, rows) {
    const columns = [...new Set(Object.values(rows).flatMap(Object.keys))]
    const line = (cells) => console.log(`| ${cells.join(' | ')} |`)
    console.log(`\n### ${title}\n`)
    line(['', ...columns])
    line(['---', ...columns.map(() => '---:')])
    for (const [label, row] of Object.entries(rows)) {
      line([label.replaceAll('|', '\\|'), ...columns.map((column) => (column in row ? figure(row[column]) : ''))])
    }
    console.log()
  }

  /** `bound` is `{ least }` or `{ most }`, or absent for a figure without a target. */
  result(label, value, unit, { least, most } = {}) {
    const bound = least ?? most
    const met = least === undefined ? value <= most : value >= least
    const verdict = ` (target: at ${least === undefined ? 'most' : 'least'} ${bound}${unit}, ${met ? 'met' : 'MISSED'})`
    console.log(`- ${label}: ${figure(value)}${unit}${bound === undefined ? '' : verdict}`)
    if (bound !== undefined && !met) this.missed.push(label)
    return value
  }
}

/** How many times as fast `ours` is as `theirs`, over the rows that have both. */
export function speedup(rows, ours, theirs) {
  return geometricMean(
    Object.values(rows)
      .filter((row) => ours in row && theirs in row)
      .map((row) => row[theirs] / row[ours]),
  )
}
