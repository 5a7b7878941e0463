//! Finds a question's terms in a text, in any letter case, at the start of a word or of a part of one.

use std::cell::Cell;

use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter;

use super::terms::{Term, is_unspaced};

/// What a word counts that starts as a term does, but is not a form of it, as "retrieve" is not of "retry".
const OTHER_WORD: f32 = 0.25;
/// A shorter term counts only in its own forms.
const MIN_PREFIX_BYTES: usize = 4;

thread_local! {
    static LOWER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub struct Finder {
    /// The spellings of the terms' prefixes once ASCII is in lower case, each with its term's index and the rest of its word.
    needles: Vec<(Vec<u8>, usize, Vec<u8>)>,
    /// A search for exact bytes in a lower-case copy is several times as fast as one that ignores case.
    searcher: Prefilter,
}

impl Finder {
    /// `None` if there are no terms.
    pub fn new(terms: &[Term]) -> Option<Self> {
        let mut needles = Vec::new();
        for (index, Term { prefix, word, .. }) in terms.iter().enumerate() {
            let with_capitals = |count| {
                prefix.chars().enumerate().map(|(at, c)| if at < count { capital(c) } else { c }).collect::<String>()
            };
            let mut spellings = [0, 1, usize::MAX].map(with_capitals).to_vec();
            spellings.sort();
            spellings.dedup();
            needles.extend(
                spellings.into_iter().map(|spelling| (spelling.into_bytes(), index, word[prefix.len()..].into())),
            );
        }
        let literals: Vec<_> = needles.iter().map(|(needle, ..)| needle).collect();
        Some(Self { searcher: Prefilter::new(MatchKind::LeftmostFirst, &literals)?, needles })
    }

    /// Gives `each` the offset, the term and the worth of every occurrence, in order. It is worth 1 if it is a form of the word.
    pub fn find(&self, text: &[u8], mut each: impl FnMut(usize, usize, f32)) {
        let mut lower = LOWER.take();
        lower.clear();
        lower.extend(text.iter().map(u8::to_ascii_lowercase));
        let mut from = 0;
        while let Some(found) = self.searcher.find(&lower, (from..lower.len()).into()) {
            let start = found.start;
            from = start + 1;
            if !starts_part(text, start) {
                continue;
            }
            for (needle, term, own_ending) in self
                .needles
                .iter()
                .filter(|(needle, ..)| needle[0] == lower[start] && lower[start..].starts_with(needle))
            {
                let end = start + needle.len();
                let ending = &lower[end..][..(end..text.len())
                    .take(16)
                    .take_while(|&at| text[at].is_ascii_alphabetic() && !starts_part(text, at))
                    .count()];
                if ending == own_ending || is_ending(ending, lower[end - 1]) || !needle.is_ascii() {
                    each(start, *term, 1.0);
                } else if needle.len() >= MIN_PREFIX_BYTES {
                    each(start, *term, OTHER_WORD);
                }
            }
        }
        // A pool thread lives on, and must not keep the copy of a large text.
        lower.clear();
        lower.shrink_to(256 << 10);
        LOWER.set(lower);
    }
}

/// Outside ASCII, and only where that is the same letter to a regex, which is what the cache's filters are asked.
fn capital(c: char) -> char {
    let capital = c.to_uppercase().next().filter(|capital| !c.is_ascii() && capital.to_lowercase().eq([c]));
    capital.unwrap_or(c)
}

fn starts_part(text: &[u8], at: usize) -> bool {
    match (at.checked_sub(1).map(|before| text[before]), text[at]) {
        (Some(b'a'..=b'z'), byte) if byte.is_ascii() => byte.is_ascii_uppercase(),
        (Some(b'A'..=b'Z'), byte) if byte.is_ascii() => {
            byte.is_ascii_uppercase() && text.get(at + 1).is_some_and(u8::is_ascii_lowercase)
        }
        (None, _) => true,
        (Some(before), _) if before.is_ascii() && !before.is_ascii_alphabetic() => true,
        _ => {
            let [before, here] =
                [bstr::decode_last_utf8(&text[..at]), bstr::decode_utf8(&text[at..])].map(|(c, _)| c.unwrap_or(' '));
            !before.is_alphabetic()
                || is_unspaced(before)
                || is_unspaced(here)
                || (before.is_lowercase() && here.is_uppercase())
        }
    }
}

/// Whether English makes another form of a word with it. `last` is the letter before it, which may be doubled.
fn is_ending(ending: &[u8], last: u8) -> bool {
    let ending = ending.strip_prefix(&[last]).filter(|rest| rest.len() > 1).unwrap_or(ending);
    matches!(
        ending.strip_suffix(b"s").unwrap_or(ending),
        b"" | b"e"
            | b"y"
            | b"ie"
            | b"ed"
            | b"ied"
            | b"ing"
            | b"ying"
            | b"er"
            | b"ier"
            | b"or"
            | b"ion"
            | b"tion"
            | b"ation"
            | b"ate"
            | b"ated"
            | b"ating"
            | b"ator"
            | b"ment"
            | b"ement"
            | b"al"
            | b"ly"
            | b"ive"
            | b"able"
            | b"ity"
            | b"ize"
            | b"ized"
            | b"izer"
            | b"izing"
            | b"ization"
            | b"ic"
            | b"ent"
            | b"ence"
            | b"ency"
            | b"encie"
            | b"ance"
    )
}
