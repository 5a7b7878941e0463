//! The translation of patterns. Nothing panics, errors point into the pattern, the `regex` crate agrees on what it
//! understands, the engines agree, and no gate skips a line that matches.
#![no_main]

use globgrep::internals::{Control, Matcher, Options, Syntax};
use globgrep_fuzz::Case;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(case) = Case::parse(input).filter(|case| !case.is_slow() && !case.subject.contains('\n')) {
        check(&case);
    }
});

fn check(&Case { options, pattern, subject }: &Case) {
    let (line, control) = (subject.as_bytes(), Control::default());
    let is_plain_regex = options.syntax == Syntax::Regex && options.whole.is_none();
    let oracle = || regex::bytes::RegexBuilder::new(pattern).case_insensitive(options.ignore_case).build().ok();
    let oracle = is_plain_regex.then(oracle).flatten();
    let matcher = match Matcher::new(&[pattern.to_owned()], options) {
        Ok(matcher) => matcher,
        Err(error) => {
            assert!(oracle.is_none(), "{}", error.message);
            return assert!(error.position.is_some_and(|position| position <= pattern.encode_utf16().count()));
        }
    };
    let Ok(is_match) = matcher.is_match(line, &control) else { return };
    // A pattern in bytes can match nothing inside a character, where the crate's `bytes` module sees a match.
    if let Some(oracle) = oracle.filter(|_| subject.is_ascii() || !pattern.contains("-u")) {
        assert_eq!(is_match, oracle.is_match(line), "the regex crate disagrees");
    }
    if is_match && !options.multiline {
        let lines = format!("{subject}\n");
        assert!(matcher.candidate(lines.as_bytes(), 0, &control).unwrap().is_some(), "the gate skips a match");
        let found = matcher.next(line, None, &control).unwrap().expect("a line that matches has a match");
        assert!(subject.get(found).is_some(), "the match splits a character");
    }
    // A long alternative that cannot match makes the pattern too wide for the library, so we step it ourselves.
    if let Ok(wide) = Matcher::new(&[pattern.to_owned(), "w".repeat(line.len() + 500)], options) {
        assert_eq!(wide.is_match(line, &control), Ok(is_match), "the stepped engine disagrees");
    }
    if let Some(backtracked) = with_backtracking(pattern, options).filter(|_| !matcher.backtracks()) {
        assert!(backtracked.is_match(line, &control) != Ok(!is_match), "the two engines disagree");
    }
}

/// An empty lookahead changes only the engine.
fn with_backtracking(pattern: &str, options: Options) -> Option<Matcher> {
    Matcher::new(&[format!("{pattern}(?=)")], options).ok().filter(|_| options.syntax != Syntax::Literal)
}
