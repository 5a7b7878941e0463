//! The engine that takes linear time: a thin layer over `regex-automata`.
//!
//! A search by that library cannot be interrupted. So long text first goes through a DFA that we step ourselves,
//! checking the deadline, and the library is called only if that finds a possible match.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind};

use crate::control::Control;
use crate::error::Halt;
use crate::limits;

/// Text longer than this goes through the `InterruptibleDfa` first.
const LONG_TEXT: usize = 1 << 20;
const DFA_CACHE_BYTES: usize = 4 << 20;

pub struct LinearRegex {
    regex: meta::Regex,
    pub hir: Hir,
    interruptible: OnceLock<Option<InterruptibleDfa>>,
}

impl LinearRegex {
    pub fn new(hir: Hir) -> Result<Self, &'static str> {
        let config = meta::Config::new()
            .utf8_empty(hir.properties().is_utf8())
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(limits::COMPILED_REGEX_BYTES))
            .hybrid_cache_capacity(DFA_CACHE_BYTES.max(64 * size(&hir)));
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        Ok(Self { regex: regex.map_err(|_| "it compiles to more than 100 MiB")?, hir, interruptible: OnceLock::new() })
    }

    /// The earliest position at which a match ends. This is cheaper than `find`, which also needs the start.
    #[inline]
    pub fn first_end(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        let input = Input::new(text).range(from..).earliest(true);
        let found = self.may_match(&input, control)?.then(|| self.regex.search_half(&input));
        Ok(found.flatten().map(|found| found.offset()))
    }

    pub fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        let input = Input::new(text).range(from..);
        Ok(self.may_match(&input, control)?.then(|| self.regex.search(&input)).flatten().map(|found| found.range()))
    }

    #[inline]
    fn may_match(&self, input: &Input, control: &Control) -> Result<bool, Halt> {
        if input.get_span().len() <= LONG_TEXT {
            return Ok(true);
        }
        let interruptible = self.interruptible.get_or_init(|| InterruptibleDfa::new(&self.hir));
        interruptible.as_ref().map_or(Ok(true), |interruptible| interruptible.may_match(input, control))
    }
}

/// A rough count of the bytes that the pattern spells out. A long list of words needs a larger DFA cache.
fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        other => 1 + other.subs().iter().map(size).sum::<usize>(),
    }
}

/// Steps a DFA by hand up to the first possible match, checking the deadline on the way.
struct InterruptibleDfa {
    dfa: DFA,
    caches: Pool<Cache, Box<dyn Fn() -> Cache + Send + Sync>>,
}

impl InterruptibleDfa {
    fn new(hir: &Hir) -> Option<Self> {
        let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&without_unicode_words(hir)).ok()?;
        let config = DFA::config().cache_capacity(DFA_CACHE_BYTES).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let template = dfa.clone();
        Some(Self { dfa, caches: Pool::new(Box::new(move || template.create_cache())) })
    }

    fn may_match(&self, input: &Input, control: &Control) -> Result<bool, Halt> {
        let mut cache = self.caches.get();
        let Ok(mut state) = self.dfa.start_state_forward(&mut cache, input) else { return Ok(true) };
        for piece in input.haystack()[input.start()..].chunks(4096) {
            for &byte in piece {
                match self.dfa.next_state(&mut cache, state, byte) {
                    Ok(next) if !next.is_match() => state = next,
                    _ => return Ok(true),
                }
            }
            control.check()?;
        }
        Ok(self.dfa.next_eoi_state(&mut cache, state).map_or(true, |end| end.is_match()))
    }
}

/// A DFA cannot test Unicode word boundaries. Leaving them out only adds matches.
fn without_unicode_words(hir: &Hir) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(without_unicode_words).collect();
    match hir.kind() {
        _ if !hir.properties().look_set().contains_word_unicode() => hir.clone(),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(without_unicode_words(&repetition.sub))),
        _ => Hir::empty(),
    }
}
