//! What kind of file a path is, as far as a model's interest goes.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

/// Lower comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Source,
    Test,
    ProseOrData,
    /// Generated, vendored or minified.
    NotWrittenHere,
}

static NOT_WRITTEN_HERE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(^|/)(vendor|vendored|third[_-]?party|node_modules|\.venv|site-packages|dist|generated|__generated__|__snapshots__)/",
        r"[.-]min\.\w+$",
        r"\.(map|snap|lock)$",
        r"[._](pb|pb2|gen|generated)\.\w+$",
        r"(^|/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$",
    ])
});
static PROSE_OR_DATA: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\.(mdx?|markdown|rst|adoc|txt|json[5cl]?|ndjson|ya?ml|toml|ini|xml|[ct]sv|log|svg|po|patch|diff|golden)$",
        r"(^|/)(LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|MAINTAINERS)[^/.]*$",
    ])
});
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(^|/)(tests?|specs?|__tests?__|__mocks__|testdata|fixtures?|e2e|selftests|\w+_tests?)/",
        r"(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$",
        r"[._-](tests?|spec)\.\w+$",
        r"(?-i)[a-z]Tests?\.(java|kt|cs|php|swift|scala)$",
    ])
});

impl Tier {
    /// `is_generated` is what the file's first lines say, and `is_mostly_long` is about its matching lines.
    pub fn of(path: &str, is_generated: bool, is_mostly_long: bool) -> Self {
        if is_generated || NOT_WRITTEN_HERE.is_match(path) {
            Self::NotWrittenHere
        } else if PROSE_OR_DATA.is_match(path) {
            // Prose is often saved with a paragraph to a line. Source with such lines is minified.
            Self::ProseOrData
        } else if is_mostly_long {
            Self::NotWrittenHere
        } else if TEST.is_match(path) {
            Self::Test
        } else {
            Self::Source
        }
    }
}

/// Whether the first lines of a text say that a program wrote it.
pub fn is_generated(text: &[u8]) -> bool {
    const HEADER_BYTES: usize = 1024;
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| any_of(&["(?-i)DO NOT EDIT|@generated|uto-?generated|utomatically generated"]));
    MARKS.is_match(&text[..text.len().min(HEADER_BYTES)])
}

/// Whether a file that is no test by its tier belongs to the tests all the same.
pub fn is_test_support(path: &str) -> bool {
    static SUPPORT: LazyLock<Regex> =
        LazyLock::new(|| any_of(&[r"(^|/)(testing|[\w-]+-tests?|tests?[-_][\w-]+|test-?utils?)/", r"\.bats$"]));
    SUPPORT.is_match(path)
}

/// Whether a file shows how the project is used, or measures it, and is no part of it.
pub fn is_example(path: &str) -> bool {
    static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[r"(^|/)_?(examples?|samples?|demos?|bench(es|marks?)?|docs?|documentation[\w-]*|www|website)/"])
    });
    EXAMPLE.is_match(path)
}

fn any_of(patterns: &[&str]) -> Regex {
    let ascii = syntax::Config::new().case_insensitive(true).unicode(false).utf8(false);
    Regex::builder().syntax(ascii).build_many(patterns).expect("the patterns are constants")
}
