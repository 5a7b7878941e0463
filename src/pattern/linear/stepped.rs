//! A search that can be interrupted anywhere, and finds what the library's would.
//!
//! A lazy DFA runs forwards to the end of the match, and another runs back from there to its start. A DFA quits when
//! a pattern with a Unicode word boundary meets a byte that is not ASCII, or when it spends its time making states
//! that it never uses again. `simulate` then takes over.

use std::ops::Range;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, Config, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::hir::{Hir, HirKind};

use super::simulate::Simulation;
use super::{DFA_CACHE_BYTES, TOO_LARGE};
use crate::control::Control;
use crate::error::Halt;
use crate::limits;
use crate::pattern::literals;
use crate::pattern::meter::Meter;

/// How many known transitions are taken between two reports to the meter.
const STRIDE: usize = 4096;

type Scratch<T> = Pool<T, Box<dyn Fn() -> T + Send + Sync>>;

pub struct Stepped {
    forward: Automaton,
    reverse: Automaton,
    /// The pattern without its Unicode word boundaries, if it has any. It rules out most text without a simulation.
    relaxed: Option<Automaton>,
    simulations: Scratch<Simulation>,
    /// An empty match may lie inside a character, as in ripgrep, even if the pattern is not one in bytes.
    splits_characters: bool,
}

/// Why a DFA has no answer.
enum Failure {
    Quit,
    Halt(Halt),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl Stepped {
    /// `None` if the call has ended.
    pub fn new(hir: &Hir, control: &Control) -> Result<Option<Box<Self>>, &'static str> {
        let prefixes = LiteralSearcher::from_hir_prefix(MatchKind::LeftmostFirst, hir).filter(LiteralSearcher::is_fast);
        let forwards = DFA::config().prefilter(prefixes);
        let forward = Automaton::new(hir, false, forwards.clone())?;
        if control.is_over() {
            return Ok(None);
        }
        let reverse = Automaton::new(hir, true, DFA::config().match_kind(MatchKind::All))?;
        if control.is_over() {
            return Ok(None);
        }
        let can_quit = hir.properties().look_set().contains_word_unicode();
        let relaxed = can_quit.then(|| Automaton::new(&without_unicode_words(hir), false, forwards)).transpose()?;
        let dfa = forward.dfa.clone();
        let simulation = move || Simulation::new(dfa.get_nfa().clone(), dfa.get_config().get_prefilter().cloned());
        Ok(Some(Box::new(Self {
            forward,
            reverse,
            relaxed,
            simulations: Pool::new(Box::new(simulation)),
            splits_characters: false,
        })))
    }

    /// As `new`, with ripgrep's empty matches.
    pub fn in_bytes(hir: &Hir, control: &Control) -> Result<Option<Box<Self>>, &'static str> {
        Ok(Self::new(hir, control)?.map(|stepped| Box::new(Self { splits_characters: true, ..*stepped })))
    }

    /// Where one of the first matches ends.
    pub fn any_end(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        let meter = &mut Meter::start(control)?;
        let end = match self.forward.end(text, from, true, meter) {
            Ok(end) => end,
            Err(Failure::Quit) => self.simulate(text, from, true, meter)?.map(|found| found.end),
            Err(Failure::Halt(halt)) => return Err(halt),
        };
        if end.is_some_and(|end| self.splits_character(text, end)) {
            return Ok(self.find(text, from, control)?.map(|found| found.end));
        }
        Ok(end)
    }

    pub fn find(&self, text: &[u8], mut from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        loop {
            let meter = &mut Meter::start(control)?;
            let found = match self.find_by_dfa(text, from, meter) {
                Ok(found) => found,
                Err(Failure::Quit) => self.simulate(text, from, false, meter)?,
                Err(Failure::Halt(halt)) => return Err(halt),
            };
            match found {
                Some(found) if self.splits_character(text, found.end) => from = found.end + 1,
                found => return Ok(found),
            }
        }
    }

    /// An empty match inside a character does not count, unless the pattern is one in bytes.
    fn splits_character(&self, text: &[u8], end: usize) -> bool {
        let nfa = self.forward.dfa.get_nfa();
        !self.splits_characters && nfa.is_utf8() && nfa.has_empty() && !Input::new(text).is_char_boundary(end)
    }

    fn find_by_dfa(&self, text: &[u8], from: usize, meter: &mut Meter) -> Result<Option<Range<usize>>, Failure> {
        let Some(end) = self.forward.end(text, from, false, meter)? else { return Ok(None) };
        Ok(Some(self.reverse.start(text, from..end, meter)?..end))
    }

    fn simulate(&self, text: &[u8], from: usize, any: bool, meter: &mut Meter) -> Result<Option<Range<usize>>, Halt> {
        match self.relaxed.as_ref().map(|relaxed| relaxed.end(text, from, true, meter)) {
            Some(Ok(None)) => Ok(None),
            Some(Err(Failure::Halt(halt))) => Err(halt),
            _ => self.simulations.get().find(text, from, any, meter),
        }
    }
}

/// A lazy DFA, with a cache of its states for each thread.
struct Automaton {
    dfa: DFA,
    caches: Scratch<Cache>,
}

impl Automaton {
    fn new(hir: &Hir, reverse: bool, config: Config) -> Result<Self, &'static str> {
        let nfa = thompson::Config::new()
            .utf8(hir.properties().is_utf8())
            .reverse(reverse)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(limits::COMPILED_REGEX_BYTES));
        let nfa = thompson::Compiler::new().configure(nfa).build_from_hir(hir).map_err(|_| TOO_LARGE)?;
        let config = config
            .unicode_word_boundary(true)
            // The library's own rule for when a DFA is slower than a simulation.
            .minimum_cache_clear_count(Some(3))
            .minimum_bytes_per_state(Some(10))
            .cache_capacity(DFA_CACHE_BYTES.max(64 * size(hir)))
            .skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).map_err(|_| TOO_LARGE)?;
        let template = dfa.clone();
        Ok(Self { dfa, caches: Pool::new(Box::new(move || template.create_cache())) })
    }

    /// Where the leftmost match ends, or with `any` the earliest end. A DFA shows a match one byte after its end.
    fn end(&self, text: &[u8], from: usize, any: bool, meter: &mut Meter) -> Result<Option<usize>, Failure> {
        let (dfa, cache) = (&self.dfa, &mut *self.caches.get());
        let start_at = |cache: &mut Cache, at: usize| {
            dfa.start_state_forward(cache, &Input::new(text).range(at..)).map_err(|_| Failure::Quit)
        };
        cache.search_start(from);
        let (mut state, mut at, mut end) = (start_at(cache, from)?, from, None);
        while at < text.len() {
            if let Some(prefixes) = dfa.get_config().get_prefilter().filter(|_| state.is_start() && end.is_none()) {
                let Some(prefix) = literals::find(prefixes, text, at, meter.control)? else { return Ok(None) };
                meter.spend(prefix.end - at)?;
                (state, at) = (start_at(cache, prefix.start)?, prefix.start);
            } else if !state.is_tagged() {
                // Most of the time goes here, on transitions that are known and lead to nothing special.
                let began = at;
                for &byte in &text[at..(text.len() - 1).min(at + STRIDE)] {
                    let next = dfa.next_state_untagged(cache, state, byte);
                    if next.is_tagged() {
                        break;
                    }
                    (state, at) = (next, at + 1);
                }
                meter.spend(at - began)?;
            }
            cache.search_update(at);
            state = self.step(cache, state, Some(text[at]), meter)?;
            if state.is_match() {
                end = Some(at);
            }
            if state.is_dead() || any && end.is_some() {
                return Ok(end);
            }
            at += 1;
        }
        Ok(if self.step(cache, state, None, meter)?.is_match() { Some(at) } else { end })
    }

    /// Where the longest match starts that lies in `span` and reaches its end. There must be one.
    fn start(&self, text: &[u8], span: Range<usize>, meter: &mut Meter) -> Result<usize, Failure> {
        let cache = &mut *self.caches.get();
        let input = Input::new(text).range(span.clone()).anchored(Anchored::Yes);
        let mut state = self.dfa.start_state_reverse(cache, &input).map_err(|_| Failure::Quit)?;
        let mut start = span.end;
        cache.search_start(start);
        for at in (span.start..=span.end).rev() {
            cache.search_update(at);
            state = self.step(cache, state, text[..at].last().copied(), meter)?;
            if state.is_match() {
                start = at;
            } else if state.is_dead() {
                break;
            }
        }
        Ok(start)
    }

    /// Takes one transition, on a byte or on the end of the text.
    #[inline]
    fn step(
        &self,
        cache: &mut Cache,
        state: LazyStateID,
        byte: Option<u8>,
        meter: &mut Meter,
    ) -> Result<LazyStateID, Failure> {
        // Working out a new transition may visit the whole NFA. Only from an untagged state can we tell if it is new.
        let is_known = |byte| !state.is_tagged() && !self.dfa.next_state_untagged(cache, state, byte).is_unknown();
        meter.spend(if byte.is_some_and(is_known) { 1 } else { self.dfa.get_nfa().states().len() })?;
        let next = match byte {
            Some(byte) => self.dfa.next_state(cache, state, byte),
            None => self.dfa.next_eoi_state(cache, state),
        };
        next.ok().filter(|next| !next.is_quit()).ok_or(Failure::Quit)
    }
}

/// A rough count of the bytes that the pattern spells out. A long list of words needs a larger DFA cache.
fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        other => 1 + other.subs().iter().map(size).sum::<usize>(),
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
