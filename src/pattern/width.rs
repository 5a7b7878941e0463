//! Estimates what a pattern costs, without compiling it.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Roughly how many states of the pattern's NFA can be alive at once, which is the most work that one byte of text can
/// cause. Counted repetitions are unrolled, and a class of many ranges counts as several. It is at least 1.
pub fn width(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => 2 + class.ranges().len() / 64,
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            width(&repetition.sub).saturating_add(1).saturating_mul(copies as usize)
        }
        other => other.subs().iter().map(width).fold(1, usize::saturating_add),
    }
}
