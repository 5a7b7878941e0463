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
        r"(^|/)(docs?|documentation)/.*\.html?$",
        // Man pages, and the scripts that complete a command in a shell.
        r"[a-z]\.[1-9](\.in)?$|\.(man|roff|ronn?|scd)$",
        r"(^|/)[^/]*complet(e|ions?)([._-][^/]*|/([^/]*/)?[^/]*)?\.(bash|zsh|fish|sh|ps1|elv|nu)$",
        r"(^|/)[^/]*completions?/([^/]*/)?[^/.]+$|(bash|zsh|fish)[._-]completions?$",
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
    /// As far as the path alone can tell. That of a directory ends in "/".
    pub fn of_path(path: &str) -> Self {
        Self::of(path, false, false)
    }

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

/// Whether one of the first lines of a text is a comment which says that a program wrote it.
pub fn is_generated(text: &[u8]) -> bool {
    const HEADER_BYTES: usize = 1024;
    static WORDS: LazyLock<Regex> = LazyLock::new(|| any_of(&["(?-i)enerated|ENERATED|DO NOT EDIT"]));
    static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
        let automatic = "(auto-?|auto |automatically |machine[- ])";
        let markers = [
            r"@generated\b",
            r"[^\n]*(generated[^\n]*do not (edit|modify)|do not (edit|modify)[^\n]*generated)",
            r"(?-i:DO NOT EDIT)( this file| by hand| manually)?\W*$",
            &format!(r"(warning|note)?\W*this (\w+ )?(file|code|module) (is|was|has been) {automatic}?generated"),
            &format!(r"this is an? {automatic}?generated (\w+ )?(file|code)"),
            &format!(r"(code |file )?{automatic}generated( (file|code|by|from|with|using)\b|\W*$|[.,:;!])"),
            r"(code |file )?generated (automatically )?by\b",
        ];
        // A quote would start a string, as in the program that writes the marker.
        any_of(&[&format!(r#"(?m)^[ \t]*([^\w\s"'`]|"{{3}})[^\w\n"'`]*({})"#, markers.join("|"))])
    });
    let header = &text[..text.len().min(HEADER_BYTES)];
    WORDS.is_match(header) && MARKERS.is_match(header)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_says_what_kind_of_file_it_is() {
        for (tier, paths) in [
            (Tier::Source, "src/größe.rs a/contest.java chat/completions/a.py complete.rs bin/python3.9"),
            (Tier::Test, "a/FooTest.java tests/"),
            (
                Tier::ProseOrData,
                "README docs/a/b.html doc/rg.1 flags/complete/rg.zsh completions/_fd etc/git-completion.bash",
            ),
            (Tier::NotWrittenHere, "Vendor/a.go"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(Tier::of_path(path), tier, "{path}"));
        }
    }

    #[test]
    fn only_a_marker_makes_a_file_generated() {
        let marked = [
            "// Code generated by stringer. DO NOT EDIT.",
            "/**\r\n * @generated\r\n */",
            "// <auto-generated>",
            "# This file is automatically generated",
            "/*\n * Generated by orval v7\n */",
            "\"\"\"Auto-generated file, für später.\"\"\"",
        ];
        let unmarked = [
            "/** Returns an auto-generated id. */",
            "// Auto-generated ids start at 1.",
            "const header = '// Code generated by us. DO NOT EDIT.'",
            "  \"// Code generated by us. DO NOT EDIT.\",",
            "// DO NOT EDIT this list without a migration.",
        ];
        for text in marked {
            assert!(is_generated(text.as_bytes()), "{text}");
        }
        for text in unmarked {
            assert!(!is_generated(text.as_bytes()), "{text}");
        }
    }
}
