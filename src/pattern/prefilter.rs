//! Skips to the few lines that are worth running a regex on.
//!
//! A prefilter looks for something that every match must contain, so it may pass a line that does not match but never
//! misses one that does. It passes the same lines whether or not CRLFs and invalid UTF-8 have been replaced yet, so
//! the scan has to clean only those lines.

use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::literals::{self, PIECE};
use crate::control::Control;
use crate::error::Halt;

/// Shorter literals and runs hit so often that the regex engine does better alone.
const MIN_LITERAL: usize = 3;
const MIN_RUN: usize = 5;

pub enum Prefilter {
    /// Every match holds one of these literals, which SIMD finds.
    Literals(LiteralSearcher),
    /// Every match holds this many bytes of a set in a row, as in `[A-Z]{12}`. Most bytes are then never looked at,
    /// which makes a search for such a pattern several times cheaper.
    Run { set: Box<[bool; 256]>, length: usize },
}

impl Prefilter {
    /// `None` if the pattern has nothing that is quick to find and rare enough.
    pub fn new(hir: &Hir) -> Option<Self> {
        hir.properties().is_utf8().then(|| Self::literals(hir).or_else(|| Self::run(hir))).flatten()
    }

    fn literals(hir: &Hir) -> Option<Self> {
        let literals = literals::shortened(literals::required(hir)?);
        // 0xEF may start U+FFFD. Cleaning puts that in place of invalid bytes, so it cannot be found in raw text.
        let usable = literals.iter().all(|literal| literal.len() >= MIN_LITERAL && !literal.contains(&0xEF));
        usable
            .then(|| LiteralSearcher::new(MatchKind::LeftmostFirst, &literals))?
            .filter(LiteralSearcher::is_fast)
            .map(Self::Literals)
    }

    /// The longest stretch of consecutive parts of the pattern whose bytes, taken together, are rare.
    fn run(hir: &Hir) -> Option<Self> {
        let parts = if let HirKind::Concat(parts) = hir.kind() { parts } else { std::slice::from_ref(hir) };
        let mut best = ([false; 256], 0);
        let (mut set, mut length) = best;
        for part in parts {
            let Some(more) = add_bytes(part, &mut set).filter(|_| is_rare(&set)) else {
                (set, length) = ([false; 256], 0);
                continue;
            };
            length = more.saturating_add(length);
            if length > best.1 {
                best = (set, length);
            }
        }
        (best.1 >= MIN_RUN).then(|| Self::Run { set: Box::new(best.0), length: best.1 })
    }

    /// A position in the first line from `from` on that passes.
    #[inline]
    pub fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        match self {
            Self::Literals(searcher) => Ok(literals::find(searcher, text, from, control)?.map(|found| found.start)),
            Self::Run { set, length } => {
                // The bytes in `start..known` are known to be in the set. The rest of the window is tested backwards:
                // no run can include a byte outside the set, so the next window starts after the last such byte.
                let (mut start, mut known) = (from, from);
                loop {
                    let next_check = start + PIECE;
                    while start < next_check {
                        let end = start.saturating_add(*length);
                        let Some(window) = text.get(known..end) else { return Ok(None) };
                        let Some(miss) = window.iter().rposition(|&byte| !set[usize::from(byte)]) else {
                            return Ok(Some(start));
                        };
                        (start, known) = (known + miss + 1, end);
                    }
                    control.check()?;
                }
            }
        }
    }
}

/// Whether runs of these bytes are likely to be rare. Runs of spaces and of lower-case letters are everywhere.
fn is_rare(set: &[bool; 256]) -> bool {
    !set[usize::from(b' ')]
        && !set[usize::from(b'\n')]
        && (b'a'..=b'z').filter(|&byte| set[usize::from(byte)]).count() <= 8
}

/// Adds every byte that `hir` can match to `set`, and returns the fewest characters that it takes.
fn add_bytes(hir: &Hir, set: &mut [bool; 256]) -> Option<usize> {
    let mut add = |first: char, last: char| {
        (first..=last.min('\x7F')).for_each(|c| set[c as usize] = true);
        if !last.is_ascii() {
            set[0x80..].fill(true);
        }
    };
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(0),
        HirKind::Literal(literal) => Some(str::from_utf8(&literal.0).ok()?.chars().inspect(|&c| add(c, c)).count()),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().for_each(|range| add(range.start(), range.end()));
            Some(1)
        }
        HirKind::Repetition(repetition) => {
            Some(add_bytes(&repetition.sub, set)?.saturating_mul(repetition.min as usize))
        }
        HirKind::Concat(parts) => parts.iter().try_fold(0, |sum, part| Some(add_bytes(part, set)?.saturating_add(sum))),
        _ => None,
    }
}
