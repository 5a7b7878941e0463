//! Puts one call's question to the filters of a directory.

use std::sync::OnceLock;

use super::filter::Content;
use super::needs::Needs;
use super::node::Slot;
use super::proof::Trust;
use super::shelf::{Shelved, Stock};
use crate::query::Request;

pub struct Question {
    needs: Needs,
    skips_binary: bool,
    decodes: bool,
    /// By shelf. Each is asked once, when the walk first meets one of its files.
    answers: Box<[OnceLock<u64>]>,
    /// A filter that was stored after the call began may have taken a column that has answered already.
    stored_before: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Guess {
    #[default]
    MayMatch,
    /// It is ruled out unless it has changed.
    IfUnchanged,
    RuledOut {
        is_binary: bool,
    },
}

/// A bit for each of `WIDTH` entries in a row.
#[derive(Clone, Copy, Default)]
pub struct Sifted {
    ruled_out: u64,
    binary: u64,
    trusted: u64,
}

impl Question {
    pub fn new(needs: Needs, request: &Request, stock: &Stock) -> Self {
        let (shelves, stored_before) = stock.extent();
        let answers = vec![OnceLock::new(); shelves].into();
        Self { needs, skips_binary: !request.include_binary, decodes: !request.course, answers, stored_before }
    }

    #[inline]
    pub fn rules_out(&self, filter: &Shelved) -> bool {
        // The filter must have been made from the text that this call would see.
        let reads_alike = filter.content == Content::Plain || (filter.content == Content::Transcoded && self.decodes);
        if !reads_alike || filter.age >= self.stored_before {
            return filter.content == Content::Binary && self.skips_binary;
        }
        self.answers[filter.number as usize].get_or_init(|| filter.ask_shelf(&self.needs)) >> filter.column & 1 == 0
    }

    /// For a file that is unchanged.
    pub fn ask(&self, filter: &Shelved) -> Guess {
        let is_binary = filter.content == Content::Binary;
        if self.rules_out(filter) { Guess::RuledOut { is_binary } } else { Guess::MayMatch }
    }

    pub fn sift(&self, slots: &[Slot], trust: Trust) -> Sifted {
        let mut sifted = Sifted::default();
        for (index, slot) in slots.iter().take(Sifted::WIDTH).enumerate() {
            let Some(record) = slot.record() else { continue };
            sifted.ruled_out |= u64::from(self.rules_out(&record.filter)) << index;
            sifted.binary |= u64::from(record.filter.content == Content::Binary) << index;
            sifted.trusted |= u64::from(trust.covers(&record.proof)) << index;
        }
        sifted
    }
}

impl Sifted {
    pub const WIDTH: usize = 64;

    /// The files that are ruled out without a look at them.
    #[inline]
    pub fn settled(self) -> u64 {
        self.ruled_out & self.trusted
    }

    /// How many of `files` are text, and how many binary.
    #[inline]
    pub fn count(self, files: u64) -> [usize; 2] {
        [files & !self.binary, files & self.binary].map(|files| files.count_ones() as usize)
    }

    #[inline]
    pub fn guess(self, index: usize) -> Guess {
        let has = |mask: u64| mask >> (index % Self::WIDTH) & 1 == 1;
        match (has(self.ruled_out), has(self.trusted)) {
            (false, _) => Guess::MayMatch,
            (true, false) => Guess::IfUnchanged,
            (true, true) => Guess::RuledOut { is_binary: has(self.binary) },
        }
    }
}
