//! How much a path resembles what was typed into a picker, or half remembered.
//!
//! A query is read as a `names::Name`, which may have a typo, as an `Abbreviation`, and if it ends in a slash, as a directory. The
//! best reading counts, and the shorter path wins a tie.

mod abbreviation;
mod highlight;
mod names;

use abbreviation::Abbreviation;
use names::{Name, unaccented};

/// The likeness of a file that is directly in the directory which the query names. It is above that of any name.
const IN_DIRECTORY: usize = 4000;
const FROM_THE_ROOT: usize = 1500;

pub struct Resemblance {
    query: String,
    name: Name,
    abbreviation: Option<Abbreviation>,
    /// In lower case, with a final slash. The empty query is the root.
    directory: Option<Vec<u8>>,
}

impl Resemblance {
    #[must_use]
    pub fn new(query: &str, may_abbreviate: bool) -> Self {
        let query = query.trim().replace('\\', "/");
        let plain = unaccented(query.trim_start_matches("./").trim_start_matches('/').as_bytes()).to_ascii_lowercase();
        let directory = Some(plain).filter(|plain| plain.last().is_none_or(|&last| last == b'/'));
        let abbreviation = (may_abbreviate && directory.is_none()).then(|| Abbreviation::new(&query)).flatten();
        Self { name: Name::new(&query), abbreviation, directory, query }
    }

    /// Higher is better. `None` if the path is unrelated.
    #[must_use]
    pub fn score(&self, directory: &[u8], name: &[u8]) -> Option<i64> {
        let likeness = self.as_directory(directory).or_else(|| {
            let as_name = self.name.likeness(directory, name);
            let abbreviation = self.abbreviation.as_ref().filter(|_| as_name < Some(abbreviation::MOST));
            as_name.max(abbreviation.and_then(|abbreviation| abbreviation.likeness(directory, name)))
        })?;
        // The files of a directory stay in path order.
        let length = if likeness > FROM_THE_ROOT { 0 } else { directory.len() + name.len() };
        i64::try_from(likeness * 1024 + 1023_usize.saturating_sub(length)).ok()
    }

    /// The parts of a path that match, in order and in UTF-16 units.
    #[must_use]
    pub fn ranges(&self, path: &str) -> Vec<[usize; 2]> {
        let (directory, name) = path.as_bytes().split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let is_name = !self.query.contains(' ') && self.name.likeness(directory, name) > Some(abbreviation::MOST);
        highlight::ranges(&self.query, path, is_name)
    }

    /// The nearer a file is to the directory, the better.
    fn as_directory(&self, directory: &[u8]) -> Option<usize> {
        let (wanted, directory) = (self.directory.as_ref()?, unaccented(directory));
        let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'/', &directory).map(|slash| slash + 1));
        let is_there =
            |&at: &usize| directory.get(at..at + wanted.len()).is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let start = starts.find(is_there)?;
        let depth = bytecount::count(&directory[start + wanted.len()..], b'/');
        Some(IN_DIRECTORY + usize::from(start == 0) * FROM_THE_ROOT - depth.min(FROM_THE_ROOT - 1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const TEXT: &str = "[a-cA-CéÉİßǅ\u{301}设한😀ſK/._ :1-]{0,12}";

    proptest! {
        #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn ranges_are_in_order_and_end_at_whole_characters(query in TEXT, directory in TEXT, name in TEXT) {
            let (resemblance, path) = (Resemblance::new(&query, true), format!("{directory}/{name}"));
            _ = resemblance.score(&path.as_bytes()[..=directory.len()], name.as_bytes());
            let (ranges, units) = (resemblance.ranges(&path), path.encode_utf16().collect::<Vec<_>>());
            prop_assert!(ranges.as_flattened().is_sorted_by(|a, b| a < b));
            prop_assert!(ranges.iter().all(|&[start, end]| String::from_utf16(&units[start..end]).is_ok()));
        }
    }
}
