//! Works out which grams a text must hold if a pattern is to match in it, as a tree of ANDs and ORs.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::filter::{self, EXACT_GRAM_BYTES, Gram, LOWERCASE_GRAM_BYTES};

/// Bounds the work for each pattern, and so for each filter. What lies beyond is taken to need nothing.
const STEPS: usize = 2000;
const MAX_TAILS: usize = 16;
const MAX_CLASS: usize = 6;

#[derive(Debug, PartialEq, Eq)]
pub enum GramQuery {
    Gram(Gram),
    All(Vec<GramQuery>),
    Any(Vec<GramQuery>),
}

impl GramQuery {
    /// No filter passes.
    pub const IMPOSSIBLE: Self = Self::Any(Vec::new());

    /// `None` if any text may match.
    pub fn of(hir: &Hir) -> Option<Self> {
        // A pattern in bytes can match part of the U+FFFD that stands for a stray byte.
        if !hir.properties().is_utf8() {
            return None;
        }
        let mut all = Vec::new();
        for folds in [false, true] {
            Extractor { folds, steps: STEPS }.pattern(hir, &mut vec![Tail::UNKNOWN], &mut all);
        }
        // Single grams cost least and usually settle it, the written ones soonest.
        all.sort_by_key(|query| !matches!(query, Self::Gram(_)));
        (!all.is_empty()).then_some(Self::All(all))
    }

    /// Of the filters whose bits are set in `asked`, those that pass. `holding` gives those that have a gram.
    pub fn narrow(&self, asked: u64, holding: &impl Fn(Gram) -> u64) -> u64 {
        match self {
            Self::Gram(gram) => asked & holding(*gram),
            Self::All(parts) => {
                let keep = |left, part: &Self| Some(part.narrow(left, holding)).filter(|&left| left != 0);
                parts.iter().try_fold(asked, keep).unwrap_or(0)
            }
            Self::Any(parts) => parts.iter().fold(0, |passed, part| passed | part.narrow(asked & !passed, holding)),
        }
    }

    fn any(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::Any(parts) }
    }

    fn add_to(self, all: &mut Vec<Self>) {
        if !all.contains(&self) {
            all.push(self);
        }
    }
}

/// The last bytes that a match has passed, up to one fewer than a gram has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tail {
    bytes: u64,
    length: u8,
}

impl Tail {
    const UNKNOWN: Self = Self { bytes: 0, length: 0 };
}

/// Follows a pattern from left to right. `tails` holds every way in which a match can end so far.
struct Extractor {
    folds: bool,
    steps: usize,
}

impl Extractor {
    fn pattern(&mut self, hir: &Hir, tails: &mut Vec<Tail>, all: &mut Vec<GramQuery>) {
        if !self.step() {
            return forget(tails);
        }
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                for c in String::from_utf8_lossy(&literal.0).chars() {
                    self.character(c, tails, all);
                }
            }
            HirKind::Class(class) => match self.members(class) {
                Some(members) => self.choice(members, Self::character, tails, all),
                None => forget(tails),
            },
            HirKind::Repetition(repetition) => {
                if repetition.min > 0 {
                    self.pattern(&repetition.sub, tails, all);
                }
                forget(tails);
            }
            HirKind::Capture(capture) => self.pattern(&capture.sub, tails, all),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.pattern(part, tails, all)),
            HirKind::Alternation(parts) => self.choice(parts, Self::pattern, tails, all),
        }
    }

    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    /// `None` for a class that is too wide to tell anything. As written, that is every class.
    fn members(&self, class: &Class) -> Option<Vec<char>> {
        let class = match class {
            _ if !self.folds => return None,
            Class::Unicode(class) => class,
            Class::Bytes(class) => &class.to_unicode_class()?,
        };
        let members = class.iter().flat_map(|range| range.start()..=range.end()).take(MAX_CLASS + 1);
        let mut members: Vec<char> = members.map(|c| c.to_ascii_lowercase()).collect();
        let is_narrow = members.len() <= MAX_CLASS;
        members.sort_unstable();
        members.dedup();
        is_narrow.then_some(members)
    }

    fn choice<Branch>(
        &mut self,
        branches: impl IntoIterator<Item = Branch>,
        follow: fn(&mut Self, Branch, &mut Vec<Tail>, &mut Vec<GramQuery>),
        tails: &mut Vec<Tail>,
        all: &mut Vec<GramQuery>,
    ) {
        let before = std::mem::take(tails);
        let mut any = Vec::new();
        for branch in branches {
            let (mut ends, mut queries) = (before.clone(), Vec::new());
            follow(self, branch, &mut ends, &mut queries);
            tails.append(&mut ends);
            any.push(queries);
        }
        tidy(tails);
        match any.as_mut_slice() {
            [only] => only.drain(..).for_each(|query| query.add_to(all)),
            several if several.iter().any(Vec::is_empty) => {}
            _ => GramQuery::Any(any.into_iter().map(GramQuery::All).collect()).add_to(all),
        }
    }

    fn character(&mut self, c: char, tails: &mut Vec<Tail>, all: &mut Vec<GramQuery>) {
        // Filters are made of raw lines. A pattern sees these characters in other places than the file has them.
        if matches!(c, '\n' | '\r' | '\u{FFFD}' | '\u{FEFF}') || !self.step() {
            return forget(tails);
        }
        let c = if self.folds { c.to_ascii_lowercase() } else { c };
        let full = if self.folds { LOWERCASE_GRAM_BYTES } else { EXACT_GRAM_BYTES } - 1;
        for byte in c.encode_utf8(&mut [0; 4]).bytes() {
            let longer = |tail: &Tail| tail.bytes << 8 | u64::from(byte);
            let gram = |tail: &Tail| match longer(tail) {
                _ if tail.length < full => None,
                bytes if self.folds => Some(GramQuery::Gram(Gram::folded(bytes))),
                bytes => Gram::written(bytes).map(GramQuery::Gram),
            };
            if let Some(grams) = tails.iter().map(gram).collect() {
                GramQuery::any(grams).add_to(all);
            }
            for tail in tails.iter_mut() {
                *tail = Tail { bytes: filter::last(full, longer(tail)), length: (tail.length + 1).min(full) };
            }
            tidy(tails);
        }
    }
}

fn forget(tails: &mut Vec<Tail>) {
    *tails = vec![Tail::UNKNOWN];
}

fn tidy(tails: &mut Vec<Tail>) {
    tails.sort_unstable();
    tails.dedup();
    if tails.len() > MAX_TAILS {
        forget(tails);
    }
}
