//! Finds a query's letters in a path, in order and with gaps, as `rslvcfg` is in `resolveConfig.ts`. The matching is `nucleo`'s.

use std::cell::RefCell;

use nucleo_matcher::{Config, Matcher, Utf32Str, chars};

use super::names::{unaccented, without_line_number};

/// The likeness of the best abbreviation. It is below that of a name with a typo.
pub const MOST: usize = 490;
/// What a match across directories loses beside one within the file's name.
const ACROSS_DIRECTORIES: usize = 30;
/// In percent of the score of an exact match. Below that, the letters are there by chance.
const LEAST_IN_NAME: usize = 50;
const LEAST_IN_PATH: usize = 75;
/// A longer query is no abbreviation, and fewer letters would be found in most names, or in most paths.
pub const MAX_LETTERS: usize = 64;
const MIN_LETTERS: usize = 3;
const MIN_ACROSS: usize = 4;

thread_local! {
    /// It holds 135 KB of tables.
    pub static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Config::DEFAULT.match_paths()));
}

pub struct Abbreviation {
    /// Without accents, and in lower case. Outside ASCII, each byte counts as a letter.
    letters: Vec<u8>,
    exact_score: usize,
}

impl Abbreviation {
    /// `None` if the query has too few letters, or too many.
    pub fn new(query: &str) -> Option<Self> {
        let mut letters = unaccented(without_line_number(query.as_bytes())).to_ascii_lowercase();
        letters.retain(|byte| !b" _-".contains(byte));
        let is_usable = (MIN_LETTERS..=MAX_LETTERS).contains(&letters.len()) && query.contains(char::is_alphanumeric);
        let exact_score = is_usable.then(|| score(&letters, &letters)).flatten()?;
        Some(Self { letters, exact_score })
    }

    pub fn likeness(&self, directory: &[u8], name: &[u8]) -> Option<usize> {
        let (directory, name) = (unaccented(directory), unaccented(name));
        let percent = |text: &[u8], least| {
            Some((100 * score(text, &self.letters)? / self.exact_score).min(100)).filter(|&percent| percent >= least)
        };
        let before_name = without_ending_in(&self.letters, &name);
        if before_name.is_empty()
            && let Some(percent) = percent(&name, LEAST_IN_NAME)
        {
            return Some(MOST * percent / 100);
        }
        // Most paths are turned away here, which is cheaper than joining them.
        let may_match = self.letters.len() >= MIN_ACROSS && without_ending_in(before_name, &directory).is_empty();
        let percent = may_match.then(|| percent(&[&*directory, &*name].concat(), LEAST_IN_PATH)).flatten()?;
        Some(MOST * percent / 100 - ACROSS_DIRECTORIES)
    }
}

/// The start of `letters` that is left once `text` has taken as many from their end as it has in order.
fn without_ending_in<'a>(mut letters: &'a [u8], mut text: &[u8]) -> &'a [u8] {
    while let [start @ .., last] = letters
        && let Some(at) = memchr::memrchr2(*last, last.to_ascii_uppercase(), text)
    {
        (letters, text) = (start, &text[..at]);
    }
    letters
}

fn score(text: &[u8], letters: &[u8]) -> Option<usize> {
    let (mut wide_text, mut wide_letters) = (Vec::new(), Vec::new());
    let (text, letters) = (as_letters(text, &mut wide_text), as_letters(letters, &mut wide_letters));
    MATCHER.with_borrow_mut(|matcher| matcher.fuzzy_match(text, letters)).map(usize::from).filter(|&score| score > 0)
}

fn as_letters<'a>(text: &'a [u8], wide: &'a mut Vec<char>) -> Utf32Str<'a> {
    if text.is_ascii() {
        return Utf32Str::Ascii(text);
    }
    wide.extend(String::from_utf8_lossy(text).chars().map(|c| if c.is_ascii() { c } else { folded(c) }));
    Utf32Str::Unicode(wide)
}

/// As the matcher needs the letters of a query.
pub fn folded(c: char) -> char {
    chars::to_lower_case(chars::normalize(c))
}
