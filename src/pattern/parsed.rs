//! A parsed pattern, in the form that all three syntaxes share.
//!
//! It is `regex-syntax`'s `Hir`, extended with lookaround and backreferences. The backtracker compiles all of it, and
//! `necessary` derives from it a plain regex for the linear engine.

use std::collections::HashMap;

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Dot, Hir, HirKind, Look, Repetition,
};

use super::width::width;
use super::{Whole, literals};

/// Only a pattern up to this width is spelt out further for the linear engine, so that none grows past the limits.
const WORTH_TIGHTENING: usize = 200;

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
        if !self.needs_backtracking() {
            return self.to_linear(&self.hir, multiline);
        }
        let tight = (width(&self.hir) <= WORTH_TIGHTENING).then(|| self.spell_out(self.with_surroundings(&self.hir)));
        let tight = tight.filter(|tight| width(tight) <= 2 * WORTH_TIGHTENING);
        let mut best = self.to_linear(tight.as_ref().unwrap_or(&self.hir), multiline);
        // In `^(?=.*foo)(?=.*bar)`, a lookahead rules out far more lines than the rest of the pattern does.
        for look in self.required_lookarounds(&self.hir) {
            let other = self.to_linear(look, multiline);
            if literals::selectivity(&other) > literals::selectivity(&best) {
                best = other;
            }
        }
        best
    }

    /// Makes a lookbehind at the start and a lookahead at the end part of the match: `(?<=a)b(?=c)` needs `abc`.
    fn with_surroundings(&self, hir: &Hir) -> Hir {
        match hir.kind() {
            HirKind::Alternation(parts) => {
                Hir::alternation(parts.iter().map(|part| self.with_surroundings(part)).collect())
            }
            HirKind::Concat(parts) => {
                let (before, after) = (self.outer_look(parts.iter(), true), self.outer_look(parts.iter().rev(), false));
                Hir::concat([before, Some(hir), after].into_iter().flatten().cloned().collect())
            }
            _ => hir.clone(),
        }
    }

    /// The body of a positive lookaround in the given direction that comes before any of `parts` consumes text.
    fn outer_look<'a>(&self, parts: impl Iterator<Item = &'a Hir>, backwards: bool) -> Option<&'a Hir> {
        for part in parts.filter(|part| !matches!(part.kind(), HirKind::Look(_))) {
            let HirKind::Capture(capture) = part.kind() else { break };
            let CaptureRole::Look { behind, negated } = self.role(capture) else { break };
            if behind == backwards && !negated {
                return Some(&capture.sub);
            }
        }
        None
    }

    /// Replaces a backreference with what its group can match: `(\d+)-\1` needs `\d+-\d+`. Both must be parts of the
    /// outermost sequence, where the group is sure to be set.
    fn spell_out(&self, hir: Hir) -> Hir {
        let HirKind::Concat(parts) = hir.kind() else { return hir };
        let mut groups = HashMap::new();
        let spelt = parts.iter().map(|part| {
            if let HirKind::Capture(capture) = part.kind() {
                match self.role(capture) {
                    CaptureRole::Group(group) => _ = groups.insert(group, &capture.sub),
                    CaptureRole::Backref { group, ignore_case: false } if groups.contains_key(&group) => {
                        return without_assertions(groups[&group]);
                    }
                    _ => {}
                }
            }
            part.clone()
        });
        Hir::concat(spelt.collect())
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

fn without_assertions(hir: &Hir) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(without_assertions).collect();
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(without_assertions(&repetition.sub))),
        HirKind::Capture(capture) => {
            Hir::capture(Capture { index: capture.index, name: None, sub: Box::new(without_assertions(&capture.sub)) })
        }
        _ => hir.clone(),
    }
}

fn without_newline(mut class: Class) -> Class {
    match &mut class {
        Class::Unicode(class) => class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')])),
        Class::Bytes(class) => class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')])),
    }
    class
}
