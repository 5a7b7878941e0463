//! A parsed pattern, and the linear versions of it.

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Dot, Hir, HirKind, Look, Repetition,
};

use super::{Whole, literals};

/// `Hir` has no lookaround or backreference, so a capture stands in for each, and `roles` says which is what.
pub struct Tree {
    pub hir: Hir,
    /// By capture index.
    pub roles: Vec<Role>,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Only groups.
    Plain,
    /// The capture group with this number.
    Group(usize),
    Look {
        behind: bool,
        negated: bool,
    },
    /// What the capture holds is a placeholder.
    Backref {
        group: usize,
        ignore_case: bool,
    },
}

impl Tree {
    pub fn plain(hir: Hir) -> Self {
        Self { hir, roles: Vec::new() }
    }

    pub fn role(&self, capture: &Capture) -> Role {
        self.roles.get(capture.index as usize).copied().unwrap_or(Role::Plain)
    }

    pub fn needs_backtracking(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, Role::Look { .. } | Role::Backref { .. }))
    }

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
        let mut best = self.loosen(&self.hir, multiline);
        // In `^(?=.*foo)(?=.*bar)`, the lookaheads say far more than the rest.
        for look in self.mandatory_looks(&self.hir) {
            let other = self.loosen(look, multiline);
            if literals::selectivity(&other) > literals::selectivity(&best) {
                best = other;
            }
        }
        best
    }

    fn mandatory_looks<'a>(&self, hir: &'a Hir) -> Vec<&'a Hir> {
        match hir.kind() {
            HirKind::Concat(parts) => parts.iter().flat_map(|part| self.mandatory_looks(part)).take(16).collect(),
            HirKind::Capture(capture) => match self.role(capture) {
                Role::Look { negated: false, .. } => vec![&capture.sub],
                Role::Plain | Role::Group(_) => self.mandatory_looks(&capture.sub),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Drops lookaround and lets a backreference match anything. Unless `multiline`, nothing matches "\n" and every
    /// anchor is a line's, so a whole buffer can be searched in one go.
    fn loosen(&self, hir: &Hir, multiline: bool) -> Hir {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.loosen(part, multiline)).collect();
        match hir.kind() {
            HirKind::Concat(parts) => Hir::concat(each(parts)),
            HirKind::Alternation(parts) => Hir::alternation(each(parts)),
            HirKind::Repetition(repetition) => {
                Hir::repetition(repetition.with(self.loosen(&repetition.sub, multiline)))
            }
            HirKind::Capture(capture) => match self.role(capture) {
                Role::Plain | Role::Group(_) => self.loosen(&capture.sub, multiline),
                Role::Look { .. } => Hir::empty(),
                Role::Backref { .. } => {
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

    /// Whether the pattern, or one of its outermost alternatives, can match only across a line end. Running the
    /// other alternatives alone would pass for a complete answer.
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
                !matches!(self.role(capture), Role::Look { negated: true, .. }) && self.spans_lines(&capture.sub)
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
