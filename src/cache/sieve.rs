//! Puts one call's question to the filters of a directory.

use super::filter::{Content, Filter};
use super::needs::Needs;
use super::node::Slot;
use super::proof::Trust;
use crate::query::Request;

pub struct Question {
    needs: Needs,
    skips_binary: bool,
    decodes: bool,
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
    pub fn new(needs: Needs, request: &Request) -> Self {
        Self { needs, skips_binary: !request.include_binary, decodes: !request.course }
    }

    /// Whether the filter was made from the text that this call would see.
    #[inline]
    fn reads_alike(&self, filter: &Filter) -> bool {
        filter.content == Content::Plain || (filter.content == Content::Transcoded && self.decodes)
    }

    #[inline]
    fn passes_over(&self, filter: &Filter) -> bool {
        filter.content == Content::Binary && self.skips_binary
    }

    /// For a file that is unchanged.
    pub fn ask(&self, filter: &Filter) -> Guess {
        let is_binary = self.passes_over(filter);
        let lacks_grams = || self.reads_alike(filter) && self.needs.sift(&[filter.bits()], 1) == 0;
        if is_binary || lacks_grams() { Guess::RuledOut { is_binary } } else { Guess::MayMatch }
    }

    pub fn sift(&self, slots: &[Slot], trust: Trust) -> Sifted {
        let mut filters: [&[u8]; Sifted::WIDTH] = [&[]; Sifted::WIDTH];
        let (mut asked, mut binary, mut trusted) = (0, 0, 0);
        for (index, (slot, bits)) in slots.iter().zip(&mut filters).enumerate() {
            let Some(record) = slot.record() else { continue };
            *bits = record.filter.bits();
            asked |= u64::from(self.reads_alike(&record.filter)) << index;
            binary |= u64::from(self.passes_over(&record.filter)) << index;
            trusted |= u64::from(trust.covers(&record.proof)) << index;
        }
        Sifted { ruled_out: binary | (asked & !self.needs.sift(&filters, asked)), binary, trusted }
    }
}

impl Sifted {
    pub const WIDTH: usize = 64;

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
