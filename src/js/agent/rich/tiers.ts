// What kind of file a path is, as far as a model's interest goes.

const [SOURCE, TEST] = [0, 1]
export const PROSE_OR_DATA = 2
/** Generated, vendored or minified. */
export const LAST_TIER = 3

const NOT_WRITTEN_HERE =
  /(^|\/)(vendor|vendored|third[_-]?party|node_modules|\.venv|site-packages|dist|generated|__generated__|__snapshots__)\/|[.-]min\.\w+$|\.(map|snap|lock)$|[._](pb|pb2|gen|generated)\.\w+$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/i
const PROSE_OR_DATA_ENDING =
  /\.(mdx?|markdown|rst|adoc|txt|json[5cl]?|ndjson|ya?ml|toml|ini|xml|[ct]sv|log|svg|po|patch|diff|golden)$|(^|\/)(LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|MAINTAINERS)[^/.]*$/i
const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests?__|__mocks__|testdata|fixtures?|e2e|selftests|\w+_tests?)\/|(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](tests?|spec)\.\w+$/i
const TEST_CLASS = /[a-z]Tests?\.(java|kt|cs|php|swift|scala)$/

/** Lower comes first. */
export function tierOf(path: string, facts: { isGenerated: boolean; isMostlyLong: boolean }): number {
  if (facts.isGenerated || NOT_WRITTEN_HERE.test(path)) return LAST_TIER
  // Prose is often saved with a paragraph to a line. Source with such lines is minified.
  if (PROSE_OR_DATA_ENDING.test(path)) return PROSE_OR_DATA
  if (facts.isMostlyLong) return LAST_TIER
  return TEST_PATH.test(path) || TEST_CLASS.test(path) ? TEST : SOURCE
}
