//! Finds a set of literals such that every match contains at least one of them.
//!
//! For `\w+(foo|bar)` that is `foo` and `bar`. Where several sets would do, the one with the best `score` is taken.
//! `find` looks for such a set in a text.

use std::ops::Range;

use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};

use crate::control::Control;
use crate::error::Halt;

/// How much text is searched between two looks at the deadline.
pub const PIECE: usize = 32 << 10;
const MAX_LITERALS: usize = 64;
/// How many spellings of one stretch, such as its letter cases, are worth listing.
const MAX_SPELLINGS: usize = 32;
/// How many starting points in a sequence are tried, and how far each reads.
const MAX_PARTS: usize = 32;
/// A shorter part that several literals share lets too many lines pass.
const MIN_SHARED: usize = 8;

type Literals = Vec<Vec<u8>>;

/// The first literal from `from` on.
#[inline]
pub fn find(
    literals: &LiteralSearcher,
    text: &[u8],
    mut from: usize,
    control: &Control,
) -> Result<Option<Range<usize>>, Halt> {
    loop {
        // Pieces overlap, so that a literal that starts in one is seen whole.
        let next = from + PIECE;
        let end = text.len().min(next + literals.max_needle_len());
        let found = literals.find(text, (from..end).into());
        if end == text.len() || found.is_some_and(|found| found.start < next) {
            return Ok(found.map(|found| found.range()));
        }
        control.check()?;
        from = next;
    }
}

/// One literal is found faster than several, so a long start or end that they share stands for them all. It has to be part of
/// one name: the likes of `#define ` are on too many lines.
pub fn shortened(literals: Literals) -> Literals {
    let all = Seq::new(&literals);
    let shared = all.longest_common_prefix().into_iter().chain(all.longest_common_suffix());
    let rare = shared.filter(|part| part.len() >= MIN_SHARED && !part.iter().any(u8::is_ascii_whitespace));
    rare.max_by_key(|part| part.len()).map_or(literals, |part| vec![part.to_vec()])
}

/// Higher means that fewer lines will pass.
pub fn selectivity(hir: &Hir) -> usize {
    required(hir).as_ref().map_or(0, score)
}

/// Long literals are rarer than short ones, and few are rarer than many.
fn score(literals: &Literals) -> usize {
    let shortest = literals.iter().map(Vec::len).min().unwrap_or(0);
    (4 * shortest.min(12)).saturating_sub(2 * literals.len().max(1).ilog2() as usize)
}

/// The best set, or `None` if a match need not contain any literal.
pub fn required(hir: &Hir) -> Option<Literals> {
    let inner = match hir.kind() {
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub),
        HirKind::Alternation(parts) if parts.len() <= MAX_LITERALS => {
            let all = parts.iter().map(required).collect::<Option<Vec<_>>>();
            all.map(|all| all.concat()).filter(|all| all.len() <= MAX_LITERALS)
        }
        HirKind::Concat(parts) => {
            // Only runs of simple parts are joined, so that a nested pattern is not copied at every level.
            let runs = (1..parts.len().min(MAX_PARTS)).filter_map(|start| {
                let simple = parts[start..].iter().take(MAX_PARTS).take_while(|part| part.kind().subs().is_empty());
                prefixes(&Hir::concat(simple.cloned().collect()))
            });
            parts.iter().filter_map(required).chain(runs).rev().max_by_key(score)
        }
        _ => None,
    };
    inner.into_iter().chain(prefixes(hir)).max_by_key(score)
}

/// Literals such that every match starts with one of them.
fn prefixes(hir: &Hir) -> Option<Literals> {
    let sequence = Extractor::new().limit_total(MAX_SPELLINGS).extract(hir);
    let mut literals: Literals = sequence.literals()?.iter().map(|literal| literal.as_bytes().to_vec()).collect();
    literals.sort();
    literals.dedup();
    Some(literals).filter(|literals| score(literals) > 0)
}
