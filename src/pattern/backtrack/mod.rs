//! The engine for lookaround and backreferences.
//!
//! It is our own because it has to stop: it counts every step, and checks the deadline in the middle of a try.
//! A library that counts only its backtracks can run for hours on one long line within that count.

mod compile;
mod run;

use std::ops::Range;

use regex_automata::util::look::Look;
use regex_syntax::hir::ClassUnicode;

pub const TOO_DEEP: &str = "with lookaround or backreferences, groups may nest 60 deep at most";

pub struct Program {
    steps: Vec<Step>,
    sets: Vec<Set>,
    slots: usize,
    /// JavaScript clears a loop's groups in each round, rejects an empty round, and lets an unset group match "".
    javascript: bool,
}

/// Each group has three slots: its start, its end, and where its current attempt began.
const GROUP_SLOTS: usize = 3;

/// Steps that consume text do so backwards inside a lookbehind.
enum Step {
    Text(Box<[u8]>),
    /// Between `min` and `max` characters of a set, as many as possible.
    Run {
        set: usize,
        min: u32,
        max: u32,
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
    Clear(Range<usize>),
    /// Ends a round of a loop. `exit` is where an empty round leads, if anywhere.
    Progress {
        slot: usize,
        exit: usize,
    },
    /// The body follows, and ends in `Match`.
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

struct Set {
    ascii: u128,
    all: ClassUnicode,
}
