//! What must hold for the outline of any text. The fuzz target and the seeded test share it.

use std::cell::Cell;

use super::languages::{LANGUAGES, Language};
use super::{Definition, Effort, Outline, guess_defined_name};

/// Outlines `text` in the language with this number, from its layout and by its grammar. Each runs once more with a stop part way. `stop` picks the moment,
/// among all at which the first run looked at its deadline.
///
/// # Panics
///
/// If an outline is not well formed, or a run that was stopped gives one.
pub fn check_outline(language: usize, text: &[u8], stop: usize) {
    let language = &LANGUAGES[language % LANGUAGES.len()];
    for line in text.split(|&byte| byte == b'\n') {
        assert!(guess_defined_name(language, line).is_none_or(|name| line.get(name).is_some()));
    }
    check_effort(language, text, Effort::LayoutOnly, stop);
    check_effort(language, text, Effort::Parse, stop);
}

fn check_effort(language: &Language, text: &[u8], effort: Effort, stop: usize) {
    let run = |allowed_looks: usize| {
        let looks = Cell::new(0);
        let outline = Outline::of(language, text, effort, &|| looks.replace(looks.get() + 1) >= allowed_looks);
        (outline, looks.get())
    };
    let (outline, looks) = run(usize::MAX);
    let definitions = outline.expect("nothing stopped it").definitions;
    let last_line = bytecount::count(text, b'\n') + 1;
    for definition @ &Definition { comment_line, first_line, line, end_line, .. } in &definitions {
        let lines = [1, comment_line, first_line, line, end_line].map(|number| number as usize);
        assert!(lines.is_sorted() && end_line as usize <= last_line + 1, "{definition:?} of {last_line} lines");
    }
    assert!(definitions.is_sorted_by_key(|definition| definition.first_line));
    assert!(run(stop % looks).0.is_err(), "a stopped run gave an outline");
}
