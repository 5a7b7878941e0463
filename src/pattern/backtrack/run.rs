//! Runs a program on a budget of steps.
//!
//! Each choice and each change to a slot pushes a `Frame`. When a step fails, frames are popped, undoing the changes,
//! until one offers another choice.

use std::ops::Range;

use regex_automata::util::look::{Look, LookMatcher};
use smallvec::{SmallVec, smallvec};

use super::{CharSet, GROUP_SLOTS, Instruction, Program};
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::pattern::javascript_class::{canonical, contains};
use crate::pattern::literals::PIECE;
use crate::text::fold_char;

/// Budgets count steps, not time, so the same file is too complex on every run. Each has a fixed part and a part
/// per byte of text. The one for a single start ends exponential patterns; the other ends quadratic ones.
const STEPS_PER_START: (usize, usize) = (5_000_000, 20);
const STEPS_PER_SEARCH: (usize, usize) = (200_000_000, 200);
const STEPS_BETWEEN_CHECKS: usize = 50_000;
const MAX_FRAMES: usize = 1_000_000;
const UNSET: usize = usize::MAX;
const TOO_COMPLEX: Halt = Halt::Skip(Reason::TooComplex);

/// By byte, whether it is an ASCII word character.
const IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// What to do on a failure.
#[derive(Clone, Copy)]
enum Frame {
    Retry {
        step: usize,
        at: usize,
    },
    /// A run gives back one character at a time, down to `floor`, where it had its least count.
    GiveBack {
        step: usize,
        at: usize,
        floor: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
}

struct Machine<'a> {
    program: &'a Program,
    text: &'a [u8],
    control: &'a Control,
    looks: LookMatcher,
    slots: SmallVec<[usize; 24]>,
    frames: Vec<Frame>,
    spent: usize,
    budget: usize,
    next_check: usize,
}

impl Program {
    pub fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        let (looks, slots, frames) = (LookMatcher::new(), smallvec![UNSET; self.slots], Vec::with_capacity(16));
        let mut machine =
            Machine { program: self, text, control, looks, slots, frames, spent: 0, budget: 0, next_check: 0 };
        let budget = |(fixed, per_byte): (usize, usize)| fixed.saturating_add(text.len().saturating_mul(per_byte));
        let (per_search, per_start) = (budget(STEPS_PER_SEARCH), budget(STEPS_PER_START));
        let mut start = from;
        loop {
            let Some(possible) = machine.next_start(start)? else { return Ok(None) };
            start = possible;
            machine.budget = per_search.min(machine.spent.saturating_add(per_start));
            if let Some(end) = machine.run(0, start, false)? {
                return Ok(Some(start..end));
            }
            if start == text.len() {
                return Ok(None);
            }
            start = machine.char_at(start, false).map_or(start + 1, |(_, next)| next);
        }
    }
}

impl Machine<'_> {
    /// The first position from `at` on that passes the quick tests: its byte, and an assertion that opens the pattern.
    #[inline]
    fn next_start(&mut self, at: usize) -> Result<Option<usize>, Halt> {
        let Some(starts) = &self.program.starts else { return Ok(Some(at)) };
        let opening = if let Instruction::Assert(look) = self.program.steps[0] { Some(look) } else { None };
        for (at, &byte) in (at..).zip(&self.text[at..]) {
            if (at + 1).is_multiple_of(PIECE) {
                self.control.check()?;
            }
            if starts[usize::from(byte)] && opening.is_none_or(|look| self.holds(look, at)) {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    #[inline]
    fn holds(&self, look: Look, at: usize) -> bool {
        if matches!(look, Look::WordUnicode | Look::WordAscii)
            && let Some(&[before, after]) = self.text.get(at.wrapping_sub(1)..=at)
            && (before | after).is_ascii()
        {
            return IS_WORD[usize::from(before)] != IS_WORD[usize::from(after)];
        }
        self.looks.matches(look, self.text, at)
    }

    /// Returns where the match ends. A failure leaves the slots and frames as they were.
    fn run(&mut self, mut step: usize, mut at: usize, backwards: bool) -> Result<Option<usize>, Halt> {
        let base = self.frames.len();
        loop {
            self.spend()?;
            let current = &self.program.steps[step];
            step += 1;
            let moved = match *current {
                Instruction::Match => return Ok(Some(at)),
                Instruction::Text(ref text) => self.match_text(text, at, backwards),
                Instruction::Run { set, min, max, gives_back } => {
                    let set = &self.program.sets[set];
                    let (count, floor) = self.take_run(set, min, at, backwards)?;
                    if count == min {
                        let (more, at) = self.take_run(set, max - min, floor, backwards)?;
                        if more > 0 && gives_back {
                            self.frames.push(Frame::GiveBack { step, at, floor });
                        }
                        Some(at)
                    } else {
                        None
                    }
                }
                Instruction::Assert(look) => self.holds(look, at).then_some(at),
                Instruction::Backref { group, ignore_case } => {
                    self.match_backreference(group, ignore_case, at, backwards)?
                }
                Instruction::Look { behind, negated, next } => {
                    let body = std::mem::replace(&mut step, next);
                    self.look(body, at, behind, negated)?.then_some(at)
                }
                Instruction::Progress { slot, .. } if self.slots[slot] != at => Some(at),
                Instruction::Progress { .. } if self.program.javascript => None,
                Instruction::Progress { exit: target, .. } | Instruction::Jump(target) => {
                    step = target;
                    continue;
                }
                Instruction::Split { first, second } => {
                    self.frames.push(Frame::Retry { step: second, at });
                    step = first;
                    continue;
                }
                Instruction::Mark(slot) => {
                    self.store(slot, at);
                    continue;
                }
                Instruction::Close(group) => {
                    let began = self.slots[GROUP_SLOTS * group + 2];
                    self.store(GROUP_SLOTS * group, began.min(at));
                    self.store(GROUP_SLOTS * group + 1, began.max(at));
                    continue;
                }
                Instruction::Clear(ref slots) => {
                    slots.clone().step_by(GROUP_SLOTS).for_each(|slot| self.store(slot, UNSET));
                    continue;
                }
            };
            match moved.map(|at| (step, at)).or_else(|| self.backtrack(base, backwards)) {
                Some(next) => (step, at) = next,
                None => return Ok(None),
            }
        }
    }

    #[inline]
    fn spend(&mut self) -> Result<(), Halt> {
        self.spent += 1;
        if self.spent > self.budget || self.frames.len() > MAX_FRAMES {
            return Err(TOO_COMPLEX);
        }
        if self.spent >= self.next_check {
            self.next_check = self.spent + STEPS_BETWEEN_CHECKS;
            self.control.check()?;
        }
        Ok(())
    }

    #[inline]
    fn store(&mut self, slot: usize, value: usize) {
        self.spent += 1;
        self.frames.push(Frame::Restore { slot, value: std::mem::replace(&mut self.slots[slot], value) });
    }

    fn backtrack(&mut self, base: usize, backwards: bool) -> Option<(usize, usize)> {
        while self.frames.len() > base {
            match self.frames.pop()? {
                Frame::Restore { slot, value } => self.slots[slot] = value,
                Frame::Retry { step, at } => return Some((step, at)),
                Frame::GiveBack { step, at, floor } => {
                    let (_, at) = self.char_at(at, !backwards)?;
                    if at != floor {
                        self.frames.push(Frame::GiveBack { step, at, floor });
                    }
                    return Some((step, at));
                }
            }
        }
        None
    }

    /// A lookaround is atomic: once its body has matched, only the undoing of its groups is kept.
    fn look(&mut self, body: usize, at: usize, behind: bool, negated: bool) -> Result<bool, Halt> {
        let base = self.frames.len();
        if self.run(body, at, behind)?.is_none() {
            return Ok(negated);
        }
        if self.frames.len() - base > PIECE {
            self.control.check()?;
        }
        self.frames.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).for_each(drop);
        Ok(!negated)
    }

    /// The next character in the direction of travel, and the position beyond it.
    #[inline]
    fn char_at(&self, at: usize, backwards: bool) -> Option<(char, usize)> {
        if backwards {
            let (c, length) = bstr::decode_last_utf8(&self.text[..at]);
            Some((c?, at - length))
        } else if let Some(&byte @ ..0x80) = self.text.get(at) {
            Some((byte.into(), at + 1))
        } else {
            let (c, length) = bstr::decode_utf8(&self.text[at..]);
            Some((c?, at + length))
        }
    }

    #[inline]
    fn match_text(&mut self, expected: &[u8], at: usize, backwards: bool) -> Option<usize> {
        self.spent += expected.len() / 64;
        if backwards {
            self.text[..at].ends_with(expected).then(|| at - expected.len())
        } else {
            (self.text.get(at) == expected.first() || expected.is_empty()).then_some(())?;
            self.text[at..].starts_with(expected).then(|| at + expected.len())
        }
    }

    /// Consumes up to `most` characters of `set`. Returns how many there were, and the position beyond them.
    #[inline]
    fn take_run(&mut self, set: &CharSet, most: u32, mut at: usize, backwards: bool) -> Result<(u32, usize), Halt> {
        let holds = |&(c, _): &(char, usize)| if c.is_ascii() { set.ascii[c as usize] } else { contains(&set.all, c) };
        let mut count = 0;
        while count < most {
            let Some((_, next)) = self.char_at(at, backwards).filter(holds) else { break };
            (count, at) = (count + 1, next);
            if (count as usize).is_multiple_of(PIECE) {
                self.control.check()?;
            }
        }
        self.spent += count as usize;
        Ok((count, at))
    }

    fn match_backreference(
        &mut self,
        group: usize,
        ignore_case: bool,
        mut at: usize,
        backwards: bool,
    ) -> Result<Option<usize>, Halt> {
        let (start, end) = (self.slots[GROUP_SLOTS * group], self.slots[GROUP_SLOTS * group + 1]);
        if start == UNSET {
            return Ok(self.program.javascript.then_some(at));
        }
        if !ignore_case {
            return Ok(self.match_text(&self.text[start..end], at, backwards));
        }
        let fold = if self.program.javascript { canonical } else { fold_char };
        let (mut from, until) = if backwards { (end, start) } else { (start, end) };
        while from != until {
            self.spent += 1;
            if self.spent.is_multiple_of(PIECE) {
                self.control.check()?;
            }
            match (self.char_at(from, backwards), self.char_at(at, backwards)) {
                (Some(expected), Some(found)) if fold(expected.0) == fold(found.0) => {
                    (from, at) = (expected.1, found.1);
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(at))
    }
}
