//! How much a path resembles a half-remembered name.
//!
//! The query is read in two ways, and the better one counts. As a name, its letters are compared with those of the
//! file's name, without case, separators or ending; directories before it only add to the score. As words, each has to
//! start a word somewhere in the path. Most paths lack some of the query's letters, and are turned away before either.

use std::borrow::Cow;

use bstr::ByteSlice;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

/// Only the end of a longer query is read, which bounds the work for each path.
const MAX_QUERY_BYTES: usize = 200;
const MAX_WORDS: usize = 8;
const MAX_ENDING: usize = 5;
const MIN_MISTYPED_WORD: usize = 5;

// What the file's name scores, from the same letters down to a directory that merely holds it.
const SAME: usize = 1000;
const STARTS_A_WORD: usize = 650;
const ONE_TYPO: usize = 640;
const TWO_TYPOS: usize = 500;
const INSIDE_A_WORD: usize = 350;
const TYPO_IN_A_PART: usize = 250;
const SCATTERED_WORDS: usize = 100;

type Letters = SmallVec<[u8; 64]>;

pub struct Name {
    /// The letters of the query's last segment, with and without its ending.
    whole: Letters,
    stem: Letters,
    ending: Vec<u8>,
    /// The segments before it, the nearest first.
    directories: Vec<Vec<u8>>,
    /// The words of the stem, the longest first. Empty if there are too many.
    words: Vec<Letters>,
    stem_set: u64,
    typos: u32,
}

impl Name {
    pub fn new(query: &str) -> Self {
        let query = query.as_bytes();
        let query = unaccented(&query[query.len().saturating_sub(MAX_QUERY_BYTES)..]);
        let mut segments = without_line_number(query.trim_ascii()).rsplit(|byte| b"/\\".contains(byte));
        let name = segments.find(|segment| has_letters(segment)).unwrap_or_default();
        let directories = segments.filter(|segment| has_letters(segment)).take(MAX_WORDS);
        let (stem, ending) = split_ending(name);
        let mut words: Vec<_> = words_of(stem).map(letters).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let stem = letters(stem);
        Self {
            whole: letters(name),
            ending: ending.to_vec(),
            directories: directories.map(<[u8]>::to_vec).collect(),
            words: if words.len() <= MAX_WORDS { words } else { Vec::new() },
            stem_set: set_of(&stem),
            typos: u32::from(stem.len() >= 4) + u32::from(stem.len() >= 10),
            stem,
        }
    }

    /// From 50 to about 1,300. `None` if the path is unrelated.
    pub fn likeness(&self, directory: &[u8], name: &[u8]) -> Option<usize> {
        if self.stem.is_empty() {
            return None;
        }
        let (directory, name) = (unaccented(directory), unaccented(name));
        let missing = self.stem_set & !set_of(&name);
        let (stem, ending) = split_ending(&name);
        let as_name = (missing.count_ones() <= self.typos).then(|| self.as_name(&name, stem, missing)).flatten();
        let has_letters = || (missing & !set_of(&directory)).count_ones() <= u32::from(self.forgives_a_word());
        let likeness = match as_name {
            Some(TWO_TYPOS..) => as_name,
            _ => as_name.max(has_letters().then(|| self.as_words(&directory, stem)).flatten()),
        }?;

        let place = self.place(&directory);
        let is_elsewhere = place == 0 && !self.directories.is_empty();
        let same_ending = !ending.is_empty() && ending.eq_ignore_ascii_case(&self.ending);
        // A longer name in another directory is a coincidence, and so is a short name with a typo and a second fault.
        let is_coincidence = match likeness {
            SAME.. => false,
            ONE_TYPO | TWO_TYPOS => self.stem.len() < 7 && (is_elsewhere || !(same_ending || self.ending.is_empty())),
            _ => is_elsewhere,
        };
        if is_coincidence {
            return None;
        }
        Some(likeness + place + 60 * usize::from(same_ending))
    }

    /// `missing` is the set of the query's letters that the name lacks.
    fn as_name(&self, name: &[u8], stem: &[u8], missing: u64) -> Option<usize> {
        let own = letters(stem);
        if missing == 0 {
            if own == self.whole || letters(name) == self.whole {
                return Some(SAME + 50);
            }
            if own == self.stem {
                return Some(SAME);
            }
        }
        let coverage = 100 * self.stem.len() / own.len().max(self.stem.len());
        let from_each_word = || {
            let starts = words_of(stem).scan(0, |end, word| Some(std::mem::replace(end, *end + word.len())));
            starts.map(|start| &own[start..])
        };
        let is_inside =
            missing == 0 && own.windows(self.stem.len()).any(|part| part[0] == self.stem[0] && part == &self.stem[..]);
        if is_inside && from_each_word().any(|rest| rest.starts_with(&self.stem)) {
            let ends_a_word = from_each_word().any(|rest| own[..own.len() - rest.len()].ends_with(&self.stem));
            let is_whole = ends_a_word || own.ends_with(&self.stem);
            return Some(
                STARTS_A_WORD + coverage + 40 * usize::from(is_whole) + 20 * usize::from(own.starts_with(&self.stem)),
            );
        }
        if own.len().abs_diff(self.stem.len()) <= 2 {
            match (1..=self.typos).find(|&typos| is_close(&self.stem, &own, typos, true)) {
                Some(1) => return Some(ONE_TYPO),
                Some(_) => return Some(TWO_TYPOS),
                None => {}
            }
        }
        if is_inside && self.stem.len() >= 4 {
            return Some(INSIDE_A_WORD + coverage);
        }
        let has_typo = self.stem.len() >= 7 && from_each_word().any(|rest| is_close(&self.stem, rest, 1, false));
        has_typo.then_some(TYPO_IN_A_PART + coverage)
    }

    /// A typo in a query of one word is for `as_name` to forgive.
    fn forgives_a_word(&self) -> bool {
        self.words.len() > 1 && self.words[0].len() >= MIN_MISTYPED_WORD
    }

    /// The more of the file's name the words account for, the better. One of them may have a typo.
    fn as_words(&self, directory: &[u8], stem: &[u8]) -> Option<usize> {
        let mut in_name = 0;
        let mut absent: Option<&[u8]> = None;
        for word in &self.words {
            if starts_a_word(word, stem) {
                in_name += word.len();
            } else if !starts_a_word(word, directory) {
                if absent.is_some() || word.len() < MIN_MISTYPED_WORD || !self.forgives_a_word() {
                    return None;
                }
                absent = Some(word);
            }
        }
        if let Some(word) = absent {
            let is_mistyped =
                |other: &[u8]| other.len().abs_diff(word.len()) <= 1 && is_close(word, &letters(other), 1, true);
            if words_of(stem).any(is_mistyped) {
                in_name += word.len();
            } else if !words_of(directory).any(is_mistyped) {
                return None;
            }
        }
        let is_whole =
            |word: &&Letters| words_of(stem).chain(words_of(directory)).any(|other| other.eq_ignore_ascii_case(word));
        let whole = self.words.iter().filter(is_whole).count();
        let own = stem.iter().filter(|&&byte| is_letter(byte)).count();
        let coverage = 300 * in_name.min(own) / own.max(1);
        (whole > 0)
            .then(|| SCATTERED_WORDS + coverage + 90 * whole / self.words.len() - 50 * usize::from(absent.is_some()))
    }

    /// Up to 200, for the query's directories that the path has, and most if it ends with them.
    fn place(&self, directory: &[u8]) -> usize {
        let segments = || directory.rsplit(|&byte| byte == b'/').filter(|segment| !segment.is_empty());
        let in_order = self.directories.iter().zip(segments()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        let anywhere = self.directories.iter().filter(|wanted| starts_a_word(wanted, directory)).count();
        100 * (in_order + anywhere) / self.directories.len().max(1)
    }
}

/// Whether `typos` wrong, missing, extra or swapped letters at most turn `wanted` into `text`, or into its start.
fn is_close(wanted: &[u8], text: &[u8], typos: u32, whole: bool) -> bool {
    let same = wanted.iter().zip(text).take_while(|(a, b)| a == b).count();
    let (wanted, text) = (&wanted[same..], &text[same..]);
    if wanted.is_empty() && (text.is_empty() || !whole) {
        return true;
    }
    let skipping = |ours: usize, theirs: usize| {
        wanted
            .get(ours..)
            .zip(text.get(theirs..))
            .is_some_and(|(wanted, text)| is_close(wanted, text, typos - 1, whole))
    };
    let is_swap = matches!((wanted, text), ([a, b, ..], [c, d, ..]) if a == d && b == c);
    typos > 0 && (skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (is_swap && skipping(2, 2)))
}

/// Bytes beyond ASCII count as letters, and so do digits.
fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

fn has_letters(text: &[u8]) -> bool {
    text.iter().copied().any(is_letter)
}

fn letters(text: &[u8]) -> Letters {
    let mut letters = Letters::from_slice(text);
    let (all, mut length) = (&mut letters[..], 0);
    // This runs for most names in a tree, so it does without a branch.
    for &byte in text {
        all[length] = byte.to_ascii_lowercase();
        length += usize::from(is_letter(byte));
    }
    letters.truncate(length);
    letters
}

/// One bit for each letter, in either case. Some share a bit, which only lets more paths through.
static BITS: [u64; 256] = {
    let (mut bits, mut byte) = ([0; 256], 0);
    while byte < 256 {
        bits[byte] = 1 << ((byte & 31) | (byte & 64) >> 1);
        byte += 1;
    }
    bits
};

fn set_of(text: &[u8]) -> u64 {
    text.iter().fold(0, |set, &byte| set | BITS[usize::from(byte)])
}

/// Words end at separators, and where `camelCase` or `HTTPServer` starts a new one.
fn is_word_start(text: &[u8], at: usize) -> bool {
    let Some(&before) = text[..at].last() else { return true };
    let starts_lower_case = || text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    !is_letter(before) || (text[at].is_ascii_uppercase() && (!before.is_ascii_uppercase() || starts_lower_case()))
}

fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..text.len()).find(|&at| is_letter(text[at]))?;
        end = (start + 1..text.len()).find(|&at| !is_letter(text[at]) || is_word_start(text, at)).unwrap_or(text.len());
        Some(&text[start..end])
    })
}

fn starts_a_word(word: &[u8], text: &[u8]) -> bool {
    memchr::memchr2_iter(word[0].to_ascii_lowercase(), word[0].to_ascii_uppercase(), text).any(|at| {
        text.get(at..at + word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word)) && is_word_start(text, at)
    })
}

fn split_ending(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().rev().take(MAX_ENDING + 1).position(|&byte| byte == b'.').map(|length| name.len() - length) {
        Some(start) if has_letters(&name[..start]) => (&name[..start - 1], &name[start..]),
        _ => (name, &[]),
    }
}

/// Stack traces and results name a place as `file.ts:12:5`.
pub fn without_line_number(query: &[u8]) -> &[u8] {
    match query.rsplit_once_str(":") {
        Some((path, number)) if number.iter().all(u8::is_ascii_digit) => without_line_number(path),
        _ => query,
    }
}

/// Beyond ASCII, letters are decomposed, put in lower case and stripped of their accents.
pub fn unaccented(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::new();
    for letter in String::from_utf8_lossy(text).nfd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter)) {
        if letter.is_ascii() {
            plain.push(letter);
        } else {
            plain.extend(letter.to_lowercase());
        }
    }
    Cow::Owned(plain.into_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn one_typo_is_what_strsim_counts_as_one(a in "[abc]{0,5}", b in "[abc]{0,5}") {
            prop_assert_eq!(super::is_close(a.as_bytes(), b.as_bytes(), 1, true), strsim::osa_distance(&a, &b) <= 1);
        }
    }
}
