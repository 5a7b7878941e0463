//! A parsed pattern, in the form that all three syntaxes share.
//!
//! It is `regex-syntax`'s `Hir`, extended with lookaround and backreferences. The backtracker compiles all of it, and
//! `necessary` derives from it a plain regex for the linear engine.

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Dot, Hir, HirKind, Look, Repetition,
};

use super::{Whole, literals};

/// `Hir` has no lookaround or backreference, so a capture stands in for each, and `roles` says which is what.
pub struct ParsedPattern {
    pub hir: Hir,
    /// By capture index.
    pub roles: Vec<CaptureRole>,
}

#[derive(Clone, Copy, Debug)]
pub enum CaptureRole {
    /// A group that captures nothing, such as `(?:a)`.
    Plain,
    /// The capture group with this number.
    Group(usize),
    /// A lookahead or lookbehind for what the capture holds.
    Look { behind: bool, negated: bool },
    /// A backreference to `group`. The capture's own content is a placeholder, and is never matched.
    Backref { group: usize, ignore_case: bool },
}

impl ParsedPattern {
    pub fn plain(hir: Hir) -> Self {
        Self { hir, roles: Vec::new() }
    }

    pub fn role(&self, capture: &Capture) -> CaptureRole {
        self.roles.get(capture.index as usize).copied().unwrap_or(CaptureRole::Plain)
    }

    pub fn needs_backtracking(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, CaptureRole::Look { .. } | CaptureRole::Backref { .. }))
    }

    /// Adds the assertions that make the pattern match only a whole word or line.
    pub fn within(self, whole: Option<Whole>) -> Self {
        let (start, end) = match whole {
            None => return self,
            Some(Whole::Word) => (Look::WordStartHalfUnicode, Look::WordEndHalfUnicode),
            Some(Whole::Line) => (Look::StartLF, Look::EndLF),
        };
        Self { hir: Hir::concat(vec![Hir::look(start), self.hir, Hir::look(end)]), ..self }
    }

    /// A linear regex that matches wherever this pattern does. Without backtracking it is the pattern itself.
    pub fn necessary(&self, multiline: bool) -> Hir {
        let mut best = self.to_linear(&self.hir, multiline);
        // In `^(?=.*foo)(?=.*bar)`, a lookahead rules out far more lines than the rest of the pattern does.
        for look in self.required_lookarounds(&self.hir) {
            let other = self.to_linear(look, multiline);
            if literals::selectivity(&other) > literals::selectivity(&best) {
                best = other;
            }
        }
        best
    }

    /// The bodies of the positive lookarounds that every match has to satisfy.
    fn required_lookarounds<'a>(&self, hir: &'a Hir) -> Vec<&'a Hir> {
        match hir.kind() {
            HirKind::Concat(parts) => parts.iter().flat_map(|part| self.required_lookarounds(part)).take(16).collect(),
            HirKind::Capture(capture) => match self.role(capture) {
                CaptureRole::Look { negated: false, .. } => vec![&capture.sub],
                CaptureRole::Plain | CaptureRole::Group(_) => self.required_lookarounds(&capture.sub),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Drops lookaround and lets a backreference match anything. Unless `multiline`, nothing matches "\n" and every
    /// anchor is a line's, so a whole buffer can be searched in one go.
    fn to_linear(&self, hir: &Hir, multiline: bool) -> Hir {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.to_linear(part, multiline)).collect();
        match hir.kind() {
            HirKind::Concat(parts) => Hir::concat(each(parts)),
            HirKind::Alternation(parts) => Hir::alternation(each(parts)),
            HirKind::Repetition(repetition) => {
                Hir::repetition(repetition.with(self.to_linear(&repetition.sub, multiline)))
            }
            HirKind::Capture(capture) => match self.role(capture) {
                CaptureRole::Plain | CaptureRole::Group(_) => self.to_linear(&capture.sub, multiline),
                CaptureRole::Look { .. } => Hir::empty(),
                CaptureRole::Backref { .. } => {
                    let any = Hir::dot(if multiline { Dot::AnyChar } else { Dot::AnyCharExceptLF });
                    Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub: Box::new(any) })
                }
            },
            _ if multiline => hir.clone(),
            HirKind::Literal(literal) if literal.0.contains(&b'\n') => Hir::fail(),
            HirKind::Class(class) => Hir::class(without_newline(class.clone())),
            HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
            HirKind::Look(Look::End) => Hir::look(Look::EndLF),
            _ => hir.clone(),
        }
    }

    /// Whether the pattern, or one of its outermost alternatives, can match only across a line end. One such
    /// alternative is enough: in `a|b\nc`, the matches of `a` alone would look like a complete answer.
    pub fn needs_newline(&self) -> bool {
        match self.hir.kind() {
            HirKind::Alternation(parts) => parts.iter().any(|part| self.spans_lines(part)),
            _ => self.spans_lines(&self.hir),
        }
    }

    fn spans_lines(&self, hir: &Hir) -> bool {
        match hir.kind() {
            HirKind::Literal(literal) => literal.0.contains(&b'\n'),
            HirKind::Concat(parts) => parts.iter().any(|part| self.spans_lines(part)),
            HirKind::Alternation(parts) => parts.iter().all(|part| self.spans_lines(part)),
            HirKind::Repetition(repetition) => repetition.min > 0 && self.spans_lines(&repetition.sub),
            HirKind::Capture(capture) => {
                !matches!(self.role(capture), CaptureRole::Look { negated: true, .. }) && self.spans_lines(&capture.sub)
            }
            _ => false,
        }
    }
}

fn without_newline(mut class: Class) -> Class {
    match &mut class {
        Class::Unicode(class) => class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')])),
        Class::Bytes(class) => class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')])),
    }
    class
}
