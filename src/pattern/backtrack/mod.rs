//! The engine for lookaround and backreferences.
//!
//! It is our own because it has to stop: it counts every step, and checks the deadline in the middle of a try.
//! A library that counts only its backtracks can run for hours on one long line within that count.
//!
//! `compile` turns the patterns into a `Program`, a list of `Instruction`s. `run` tries it at each position of the text.
//! `first` finds the positions and the choices that need no try.

mod compile;
mod first;
mod run;

use std::ops::Range;

use regex_automata::util::look::Look;
use regex_syntax::hir::ClassUnicode;

use first::RoughSet;

pub const TOO_DEEP: &str = "with lookaround or backreferences, groups may nest 60 deep at most";

pub struct Program {
    steps: Vec<Instruction>,
    sets: Vec<CharSet>,
    /// By byte, whether a match may start with it. `None` if one may start anywhere.
    starts: Option<Box<[bool; 256]>>,
    /// How many positions a run has to remember: those of the groups, and one for each loop.
    slots: usize,
    /// JavaScript clears a loop's groups in each round, rejects an empty round, and lets an unset group match "".
    javascript: bool,
}

/// Each group has three slots: its start, its end, and where its current attempt began.
const GROUP_SLOTS: usize = 3;

/// Steps that consume text do so backwards inside a lookbehind.
enum Instruction {
    Text(Box<[u8]>),
    /// Between `min` and `max` characters of a set, as many as possible.
    Run {
        set: usize,
        min: u32,
        max: u32,
        /// Whether fewer are worth trying when what follows fails.
        gives_back: bool,
    },
    Assert(Look),
    /// Goes on at `first`, and at `second` if that fails.
    Split {
        first: usize,
        second: usize,
    },
    Jump(usize),
    /// Stores the position in a slot.
    Mark(usize),
    /// Completes the group with this number.
    Close(usize),
    /// Unsets the groups in these slots.
    Clear(Range<usize>),
    /// Ends a round of a loop, which began at the position in `slot`. If the round consumed nothing, it fails in
    /// JavaScript's syntax, and otherwise leaves the loop for `exit`.
    Progress {
        slot: usize,
        exit: usize,
    },
    /// A lookaround. Its body follows and ends in `Match`, and `next` is the step after that.
    Look {
        behind: bool,
        negated: bool,
        next: usize,
    },
    Backref {
        group: usize,
        ignore_case: bool,
    },
    Match,
}

struct CharSet {
    /// By byte, whether it is an ASCII member, to spare the search in `all`.
    ascii: [bool; 256],
    rough: RoughSet,
    all: ClassUnicode,
}
