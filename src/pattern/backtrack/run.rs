//! Runs a program on a budget of steps.
//!
//! Each choice and each change to a slot pushes a `Frame`. When a step fails, frames are popped, undoing the changes,
//! until one offers another choice.

use std::ops::Range;

use regex_automata::util::look::LookMatcher;

use super::{CharSet, GROUP_SLOTS, Program, Step};
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::pattern::javascript_class::{canonical, contains};
use crate::text::fold_char;

/// Budgets count steps, not time, so the same file is too complex on every run. Each has a fixed part and a part
/// per byte of text. The one for a single start ends exponential patterns; the other ends quadratic ones.
const STEPS_PER_START: (usize, usize) = (5_000_000, 20);
const STEPS_PER_SEARCH: (usize, usize) = (200_000_000, 200);
const STEPS_BETWEEN_CHECKS: usize = 50_000;
const MAX_FRAMES: usize = 1_000_000;
const UNSET: usize = usize::MAX;
const TOO_COMPLEX: Halt = Halt::Skip(Reason::TooComplex);

/// What to do on a failure.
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
    slots: Vec<usize>,
    frames: Vec<Frame>,
    spent: usize,
    budget: usize,
    next_check: usize,
}

impl Program {
    pub fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        let (looks, slots, frames) = (LookMatcher::new(), vec![UNSET; self.slots], Vec::new());
        let mut machine =
            Machine { program: self, text, control, looks, slots, frames, spent: 0, budget: 0, next_check: 0 };
        let budget = |(fixed, per_byte): (usize, usize)| fixed.saturating_add(text.len().saturating_mul(per_byte));
        let mut start = from;
        loop {
            machine.budget = budget(STEPS_PER_SEARCH).min(machine.spent.saturating_add(budget(STEPS_PER_START)));
            if let Some(end) = machine.run(0, start, false)? {
                return Ok(Some(start..end));
            }
            let Some((_, next)) = machine.char_at(start, false) else { return Ok(None) };
            start = next;
        }
    }
}

impl Machine<'_> {
    /// Returns where the match ends. A failure leaves the slots and frames as they were.
    fn run(&mut self, mut step: usize, mut at: usize, backwards: bool) -> Result<Option<usize>, Halt> {
        let base = self.frames.len();
        loop {
            self.spend()?;
            let current = &self.program.steps[step];
            step += 1;
            let moved = match *current {
                Step::Match => return Ok(Some(at)),
                Step::Text(ref text) => self.match_text(text, at, backwards),
                Step::Run { set, min, max } => self.take_run(&self.program.sets[set], min..max, step, at, backwards),
                Step::Assert(look) => self.looks.matches(look, self.text, at).then_some(at),
                Step::Backref { group, ignore_case } => self.match_backreference(group, ignore_case, at, backwards),
                Step::Look { behind, negated, next } => {
                    let body = std::mem::replace(&mut step, next);
                    self.look(body, at, behind, negated)?.then_some(at)
                }
                Step::Progress { slot, .. } if self.slots[slot] != at => Some(at),
                Step::Progress { .. } if self.program.javascript => None,
                Step::Progress { exit: target, .. } | Step::Jump(target) => {
                    step = target;
                    continue;
                }
                Step::Split { first, second } => {
                    self.frames.push(Frame::Retry { step: second, at });
                    step = first;
                    continue;
                }
                Step::Mark(slot) => {
                    self.store(slot, at);
                    continue;
                }
                Step::Close(group) => {
                    let began = self.slots[GROUP_SLOTS * group + 2];
                    self.store(GROUP_SLOTS * group, began.min(at));
                    self.store(GROUP_SLOTS * group + 1, began.max(at));
                    continue;
                }
                Step::Clear(ref slots) => {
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
        self.frames.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).for_each(drop);
        Ok(!negated)
    }

    /// The next character in the direction of travel, and the position beyond it.
    #[inline]
    fn char_at(&self, at: usize, backwards: bool) -> Option<(char, usize)> {
        if backwards {
            let (c, length) = bstr::decode_last_utf8(&self.text[..at]);
            Some((c?, at - length))
        } else {
            let (c, length) = bstr::decode_utf8(&self.text[at..]);
            Some((c?, at + length))
        }
    }

    fn match_text(&mut self, expected: &[u8], at: usize, backwards: bool) -> Option<usize> {
        self.spent += expected.len() / 64;
        if backwards {
            self.text[..at].ends_with(expected).then(|| at - expected.len())
        } else {
            (self.text.get(at) == expected.first() || expected.is_empty()).then_some(())?;
            self.text[at..].starts_with(expected).then(|| at + expected.len())
        }
    }

    /// Consumes as many characters of `set` as it can, from `counts.start` up to and including `counts.end`.
    fn take_run(
        &mut self,
        set: &CharSet,
        counts: Range<u32>,
        step: usize,
        mut at: usize,
        backwards: bool,
    ) -> Option<usize> {
        let holds =
            |&(c, _): &(char, usize)| if c.is_ascii() { set.ascii >> c as u32 & 1 == 1 } else { contains(&set.all, c) };
        let (mut count, mut floor) = (0, at);
        while count < counts.end {
            let Some((_, next)) = self.char_at(at, backwards).filter(holds) else { break };
            (count, at) = (count + 1, next);
            if count == counts.start {
                floor = at;
            }
        }
        self.spent += count as usize;
        if count > counts.start {
            self.frames.push(Frame::GiveBack { step, at, floor });
        }
        (count >= counts.start).then_some(at)
    }

    fn match_backreference(&mut self, group: usize, ignore_case: bool, at: usize, backwards: bool) -> Option<usize> {
        let (start, end) = (self.slots[GROUP_SLOTS * group], self.slots[GROUP_SLOTS * group + 1]);
        if start == UNSET {
            return self.program.javascript.then_some(at);
        }
        if !ignore_case {
            return self.match_text(&self.text[start..end], at, backwards);
        }
        let fold = if self.program.javascript { canonical } else { fold_char };
        let (mut from, until, mut at) = if backwards { (end, start, at) } else { (start, end, at) };
        while from != until {
            self.spent += 1;
            let (expected, found) = (self.char_at(from, backwards)?, self.char_at(at, backwards)?);
            (from, at) = (fold(expected.0) == fold(found.0)).then_some((expected.1, found.1))?;
        }
        Some(at)
    }
}
