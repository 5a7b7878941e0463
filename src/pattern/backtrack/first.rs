//! Works out which characters can come first from a step on, to spare tries that are bound to fail.

use super::{Instruction, Program};

/// How many steps are followed before giving up. This also ends the walk around a loop.
const REACH: usize = 32;

/// A set of characters that treats all those beyond ASCII as one.
#[derive(Clone, Copy, Default)]
pub struct RoughSet {
    pub ascii: u128,
    pub beyond: bool,
}

impl RoughSet {
    /// Whether a character of the set may start with `byte`.
    pub fn has(self, byte: u8) -> bool {
        if byte.is_ascii() { self.ascii >> byte & 1 == 1 } else { self.beyond && byte >= 0xC0 }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.ascii & other.ascii != 0 || self.beyond && other.beyond
    }

    fn add(&mut self, other: Self) {
        self.ascii |= other.ascii;
        self.beyond |= other.beyond;
    }
}

impl Program {
    /// Going forwards from `step` fails unless one of these characters is next. `None` if no such set is known.
    pub(super) fn first_characters(&self, step: usize) -> Option<RoughSet> {
        let (mut first, mut pending) = (RoughSet::default(), vec![step]);
        for _ in 0..REACH {
            let Some(step) = pending.pop() else { return Some(first) };
            match self.steps[step] {
                Instruction::Match | Instruction::Backref { .. } => return None,
                Instruction::Text(ref text) => match *text.first()? {
                    byte @ ..0x80 => first.ascii |= 1 << byte,
                    _ => first.beyond = true,
                },
                Instruction::Run { set, min, .. } => {
                    first.add(self.sets[set].rough);
                    pending.extend((min == 0).then_some(step + 1));
                }
                Instruction::Split { first, second } => pending.extend([first, second]),
                Instruction::Progress { exit, .. } => pending.extend([step + 1, exit]),
                Instruction::Jump(next) | Instruction::Look { next, .. } => pending.push(next),
                Instruction::Assert(_) | Instruction::Mark(_) | Instruction::Close(_) | Instruction::Clear(_) => {
                    pending.push(step + 1);
                }
            }
        }
        None
    }

    /// Lets the forward run at `step` keep all it takes, if what follows cannot match what it would give back.
    pub(super) fn make_possessive(&mut self, step: usize) {
        if let Some(following) = self.first_characters(step + 1)
            && let Instruction::Run { set, ref mut gives_back, .. } = self.steps[step]
        {
            *gives_back = following.overlaps(self.sets[set].rough);
        }
    }
}
