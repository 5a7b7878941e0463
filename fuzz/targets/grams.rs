//! The extraction of n-grams. The filter of a text never rules out a pattern that matches it.
#![no_main]

use globgrep::internals::{Charge, Content, Control, FilterBuilder, FilterStore, GramQuery, Matcher};
use globgrep_fuzz::Case;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some(case) = Case::parse(input).filter(|case| !case.is_slow()) {
        check(&case);
    }
});

fn check(&Case { options, pattern, subject }: &Case) {
    let Ok(matcher) = Matcher::new(&[pattern.to_owned()], options) else { return };
    let Some(query) = GramQuery::of(matcher.necessary()) else { return };
    // Random text seldom matches, but a pattern often matches its own spelling.
    let stripped = pattern.replace(['(', ')', '[', ']', '?', '*', '+', '|', '\\', '^', '$'], "");
    for text in [subject, pattern, &stripped, &stripped.to_uppercase(), &stripped.to_lowercase()] {
        let mut builder = FilterBuilder::new(text.len()).unwrap();
        builder.add(text.as_bytes());
        let filter =
            FilterStore::default().store(&builder.finish(Content::Plain), |_| Some(Charge::default())).unwrap();
        let passes = filter.test_block(&query) >> filter.column & 1 == 1;
        let is_found = || matcher.may_match(text.replace("\r\n", "\n").as_bytes(), &Control::default()).unwrap();
        assert!(passes || !is_found(), "the filter rules out {text:?}");
    }
}
