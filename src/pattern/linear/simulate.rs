//! Runs an NFA directly, for text that a DFA cannot handle.
//!
//! A thread is a state and the position where its match began. All threads move over each byte together, in order of
//! preference, and of two that reach the same state only the first is kept.

use std::ops::Range;

use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::prefilter::Prefilter as LiteralSearcher;
use regex_automata::util::primitives::StateID;

use crate::error::Halt;
use crate::pattern::literals;
use crate::pattern::meter::Meter;

pub struct Simulation {
    nfa: NFA,
    /// Every match starts with one of these.
    prefixes: Option<LiteralSearcher>,
    /// The threads that have arrived at the current position, and those that go on to the next.
    current: Vec<(StateID, usize)>,
    next: Vec<(StateID, usize)>,
    /// The choices that the thread being followed has yet to try.
    pending: Vec<StateID>,
    /// For each state, the last round in which it was reached. Rounds only go up, so this is never cleared.
    reached: Vec<u64>,
    round: u64,
}

impl Simulation {
    pub fn new(nfa: NFA, prefixes: Option<LiteralSearcher>) -> Self {
        let reached = vec![0; nfa.states().len()];
        Self { nfa, prefixes, current: Vec::new(), next: Vec::new(), pending: Vec::new(), reached, round: 0 }
    }

    /// The leftmost match, or with `any` the one that ends first.
    pub fn find(
        &mut self,
        text: &[u8],
        mut at: usize,
        any: bool,
        meter: &mut Meter,
    ) -> Result<Option<Range<usize>>, Halt> {
        let mut found = None;
        self.next.clear();
        while at <= text.len() {
            if found.is_none() {
                if let Some(prefixes) = self.prefixes.as_ref().filter(|_| self.next.is_empty()) {
                    let Some(prefix) = literals::find(prefixes, text, at, meter.control)? else { break };
                    meter.spend(prefix.end - at)?;
                    at = prefix.start;
                }
                self.next.push((self.nfa.start_anchored(), at));
            } else if any || self.next.is_empty() {
                break;
            }
            found = self.advance(text, at, meter)?.map(|start| start..at).or(found);
            at += 1;
        }
        Ok(found)
    }

    /// Moves all threads over the byte at `at`. If one matches instead, drops those after it and returns its start.
    fn advance(&mut self, text: &[u8], at: usize, meter: &mut Meter) -> Result<Option<usize>, Halt> {
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.clear();
        self.pending.clear();
        self.round += 1;
        let byte = text.get(at).copied();
        for &(first, start) in &self.current {
            let mut following = Some(first);
            while let Some(id) = following.take().or_else(|| self.pending.pop()) {
                meter.spend(1)?;
                if std::mem::replace(&mut self.reached[id.as_usize()], self.round) == self.round {
                    continue;
                }
                let mut moved = None;
                match self.nfa.state(id) {
                    State::Match { .. } => return Ok(Some(start)),
                    State::ByteRange { trans } => moved = trans.matches(text, at).then_some(trans.next),
                    State::Sparse(ranges) => moved = byte.and_then(|byte| ranges.matches_byte(byte)),
                    State::Dense(table) => moved = byte.and_then(|byte| table.matches_byte(byte)),
                    State::Look { look, next } => {
                        following = self.nfa.look_matcher().matches(*look, text, at).then_some(*next);
                    }
                    State::Union { alternates } => self.pending.extend(alternates.iter().rev()),
                    State::BinaryUnion { alt1, alt2 } => {
                        self.pending.push(*alt2);
                        following = Some(*alt1);
                    }
                    State::Capture { next, .. } => following = Some(*next),
                    State::Fail => {}
                }
                if let Some(next) = moved {
                    self.next.push((next, start));
                }
            }
        }
        Ok(None)
    }
}
