//! Skips to the few lines that are worth a regex. A gate gives the same answer before and after text is cleaned.

use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::literals;

/// Shorter literals and runs hit so often that the regex engine does better alone.
const MIN_LITERAL: usize = 3;
const MIN_RUN: usize = 5;

pub enum Gate {
    /// Every match holds one of these literals, which SIMD finds.
    Literals(Prefilter),
    /// Every match holds this many bytes of a set in a row, as in `[A-Z]{12}`. Most bytes are then never looked at.
    Run { set: Box<[bool; 256]>, length: usize },
}

impl Gate {
    pub fn new(hir: &Hir) -> Option<Self> {
        hir.properties().is_utf8().then(|| Self::literals(hir).or_else(|| Self::run(hir))).flatten()
    }

    fn literals(hir: &Hir) -> Option<Self> {
        let literals = literals::required(hir)?;
        // 0xEF starts U+FFFD, which raw text spells in other ways.
        let usable = literals.iter().all(|literal| literal.len() >= MIN_LITERAL && !literal.contains(&0xEF));
        usable
            .then(|| Prefilter::new(MatchKind::LeftmostFirst, &literals))?
            .filter(Prefilter::is_fast)
            .map(Self::Literals)
    }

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
    pub fn find(&self, text: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::Literals(literals) => literals.find(text, (from..text.len()).into()).map(|span| span.start),
            Self::Run { set, length } => {
                // `start..known` is in the set. The rest of the run is tested from its end, to jump past a miss.
                let (mut start, mut known) = (from, from);
                loop {
                    let end = start.checked_add(*length)?;
                    let Some(miss) = text.get(known..end)?.iter().rposition(|&byte| !set[usize::from(byte)]) else {
                        return Some(start);
                    };
                    (start, known) = (known + miss + 1, end);
                }
            }
        }
    }
}

/// Runs of spaces and of lower-case letters are everywhere.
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
