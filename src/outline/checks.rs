//! What must hold for the outline of any text. The fuzz target and the seeded test share it.

use std::cell::Cell;

use super::languages::LANGUAGES;
use super::{Definition, Outline};

/// Outlines `text` in the language with this number, and then once more with a stop part way. `stop` picks the moment,
/// among all at which the first run looked at its deadline.
///
/// # Panics
///
/// If an outline is not well formed, or a run that was stopped gives one.
pub fn check_outline(language: usize, text: &[u8], stop: usize) {
    let language = &LANGUAGES[language % LANGUAGES.len()];
    let run = |allowed_looks: usize| {
        let looks = Cell::new(0);
        let outline = Outline::of(language, text, &|| looks.replace(looks.get() + 1) >= allowed_looks);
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
