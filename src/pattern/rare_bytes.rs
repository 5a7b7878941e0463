//! Speeds up the search for two words, or for one in any letter case.
//!
//! The library's search for several literals takes three times as long as that for one. So each block of text is first
//! tested for a word's three rarest bytes, at their distances, and only the blocks that pass are searched.

use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_syntax::hir::literal::rank;

use super::literals::PIECE;
use crate::control::Control;
use crate::error::Halt;
use crate::platform::vectorized;

const BLOCK: usize = 256;
/// With more, the tests take as long as the search.
const MAX_WORDS: usize = 2;
/// What sets an ASCII letter's cases apart. It is ignored in every byte, which only lets more blocks pass.
const CASE_BIT: u8 = 0x20;

pub struct RareBytes {
    /// For each word, three of its bytes with their offsets.
    words: Vec<[(usize, u8); 3]>,
}

impl RareBytes {
    /// `None` if the library is as fast alone.
    pub fn new(literals: &[Vec<u8>]) -> Option<Self> {
        let mut words: Vec<_> = literals.iter().map(|literal| rarest(literal)).collect::<Option<_>>()?;
        words.sort_unstable();
        words.dedup();
        (literals.len() > 1 && words.len() <= MAX_WORDS).then_some(Self { words })
    }

    /// Where the first literal from `from` on starts. `searcher` has the same literals.
    pub fn find(
        &self,
        searcher: &LiteralSearcher,
        text: &[u8],
        mut from: usize,
        control: &Control,
    ) -> Result<Option<usize>, Halt> {
        // A literal that starts in a block ends within this.
        let reach = BLOCK + searcher.max_needle_len();
        loop {
            let next_check = from + PIECE;
            while from < next_check {
                from = vectorized!(self.skip(text, from, next_check.min(text.len().saturating_sub(reach))));
                let end = text.len().min(from + reach);
                let found = searcher.find(text, (from..end).into()).map(|found| found.start);
                from += BLOCK;
                if end == text.len() || found.is_some_and(|start| start < from) {
                    return Ok(found);
                }
            }
            control.check()?;
        }
    }

    /// The start of the first block that passes, or else of the first that does not start before `until`.
    #[inline(always)]
    fn skip(&self, text: &[u8], mut from: usize, until: usize) -> usize {
        while from < until {
            for word in &self.words {
                if may_start_in_block(word, &text[from..]) {
                    return from;
                }
            }
            from += BLOCK;
        }
        from
    }
}

/// It has no branch, so that the compiler turns it into vector instructions.
#[inline(always)]
fn may_start_in_block(&[(a, byte_a), (b, byte_b), (c, byte_c)]: &[(usize, u8); 3], text: &[u8]) -> bool {
    let (at_a, at_b, at_c) = (&text[a..][..BLOCK], &text[b..][..BLOCK], &text[c..][..BLOCK]);
    let mut least = u8::MAX;
    for index in 0..BLOCK {
        let differences = (at_a[index] ^ byte_a) | (at_b[index] ^ byte_b) | (at_c[index] ^ byte_c);
        least = least.min(differences & !CASE_BIT);
    }
    least == 0
}

/// All spellings of a word give the same. A byte that it has had before says little, and comes last.
fn rarest(literal: &[u8]) -> Option<[(usize, u8); 3]> {
    let lower = literal.to_ascii_lowercase();
    let mut bytes: Vec<(usize, u8)> = lower.iter().copied().enumerate().collect();
    bytes.sort_by_cached_key(|&(offset, byte)| (lower[..offset].contains(&byte), rank(byte)));
    bytes.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use regex_automata::MatchKind;

    use super::*;

    fn words(texts: &[&str]) -> Vec<Vec<u8>> {
        texts.iter().map(|text| text.as_bytes().to_vec()).collect()
    }

    #[test]
    fn it_serves_two_words_in_any_number_of_spellings() {
        assert!(RareBytes::new(&words(&["foo", "Foo", "FOO", "bar", "BAR"])).is_some());
        assert!(RareBytes::new(&words(&["foo", "bar", "quux"])).is_none());
        assert!(RareBytes::new(&words(&["foo"])).is_none());
    }

    #[test]
    fn it_finds_what_the_library_finds_wherever_a_literal_lies() {
        let literals = words(&["a_long_name_with_xyz_in_it", "xyz", "XYZ"]);
        let rare = RareBytes::new(&literals).unwrap();
        let searcher = LiteralSearcher::new(MatchKind::LeftmostFirst, &literals).unwrap();
        let near_edges = (0..2 * BLOCK + 40).chain(PIECE - 40..PIECE + BLOCK + 40);
        for (start, literal) in near_edges.flat_map(|start| literals.iter().map(move |literal| (start, literal))) {
            // "xYz" passes the test and is no literal.
            for (first, after) in [("...", 0), ("xYz", 1), ("...", BLOCK), ("xYz", 2 * BLOCK)] {
                let text = [first.as_bytes(), &vec![b'.'; start], literal, &vec![b'.'; after]].concat();
                for from in [0, 3, start + 4, text.len()] {
                    let expected = searcher.find(&text, (from..text.len()).into()).map(|found| found.start);
                    assert_eq!(rare.find(&searcher, &text, from, &Control::default()), Ok(expected));
                }
            }
        }
    }

    #[test]
    fn it_stops_with_the_call() {
        let (literals, control) = (words(&["foo", "bar"]), Control::default());
        let searcher = LiteralSearcher::new(MatchKind::LeftmostFirst, &literals).unwrap();
        control.stop();
        let found = RareBytes::new(&literals).unwrap().find(&searcher, &vec![b'.'; 2 * PIECE], 0, &control);
        assert_eq!(found, Err(Halt::Stopped));
    }
}
