//! Tests one call's pattern against the filters of files.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use smallvec::{SmallVec, smallvec};

use super::filter::Content;
use super::gram_query::GramQuery;
use super::node::Slot;
use super::proof::Trust;
use super::store::{FilterStore, StoredFilter};

/// How a call reads files. A filter counts only if it was made from the text that the call would see.
#[derive(Clone, Copy)]
pub struct FilterUse {
    pub skips_binary: bool,
    pub decodes_utf16: bool,
    /// The call reports a file that is not UTF-8, so it has to open each that may be one.
    pub checks_utf8: bool,
}

impl FilterUse {
    /// The one that filters are made with.
    pub const OF_FILTERS: Self = Self { skips_binary: true, decodes_utf16: true, checks_utf8: false };

    fn sees_text_of(self, content: Content) -> bool {
        match content {
            Content::Plain => true,
            Content::Transcoded => self.decodes_utf16,
            Content::UncheckedPlain => !self.checks_utf8,
            Content::UncheckedTranscoded => self.decodes_utf16 && !self.checks_utf8,
            Content::Binary | Content::Padded => false,
        }
    }
}

pub struct Screener {
    query: GramQuery,
    reading: FilterUse,
    /// For each block, a bit for each filter in it that fails. It is 0 until the walk first meets the block.
    failing: Box<[AtomicU64]>,
    /// A filter that was stored after the call began may have taken a column that has been tested already.
    stored_before: u64,
}

/// What a file's filter says.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Screening {
    /// It passes, or the file has none.
    #[default]
    MayMatch,
    /// The file cannot match unless it has changed, which takes a look at its stamp to tell.
    RuledOutIfUnchanged,
    RuledOut {
        is_binary: bool,
    },
}

/// For each entry of a listing, or for none if no filter can help.
#[derive(Default)]
pub struct Screenings(SmallVec<[Screening; 64]>);

impl Screenings {
    /// The entries that are ruled out if they are unchanged, by their indexes.
    pub(super) fn unconfirmed(&mut self) -> impl Iterator<Item = (usize, &mut Screening)> {
        self.0.iter_mut().enumerate().filter(|(_, screening)| **screening == Screening::RuledOutIfUnchanged)
    }

    #[inline]
    pub fn of(&self, index: usize) -> Screening {
        self.0.get(index).copied().unwrap_or_default()
    }
}

impl Screener {
    pub fn new(query: GramQuery, reading: FilterUse, store: &FilterStore) -> Self {
        let (blocks, stored_before) = store.extent();
        Self { query, reading, failing: (0..blocks).map(|_| AtomicU64::new(0)).collect(), stored_before }
    }

    #[inline]
    pub fn rules_out(&self, filter: &StoredFilter) -> bool {
        if !self.reading.sees_text_of(filter.content) || filter.age >= self.stored_before {
            return filter.content == Content::Binary && self.reading.skips_binary;
        }
        let known = &self.failing[filter.number as usize];
        let mut failing = known.load(Relaxed);
        if failing == 0 {
            failing = !filter.test_block(&self.query);
            known.store(failing, Relaxed);
        }
        failing >> filter.column & 1 == 1
    }

    /// For a file that is known to be unchanged.
    #[inline]
    pub fn screen(&self, filter: &StoredFilter) -> Screening {
        let is_binary = filter.content == Content::Binary;
        if self.rules_out(filter) { Screening::RuledOut { is_binary } } else { Screening::MayMatch }
    }

    #[inline]
    pub fn screen_all(&self, slots: &[Slot], trust: Trust) -> Screenings {
        let screen = |slot: &Slot| match slot.record() {
            Some(record) if trust.covers(&record.proof) => self.screen(&record.filter),
            Some(record) if self.rules_out(&record.filter) => Screening::RuledOutIfUnchanged,
            _ => Screening::MayMatch,
        };
        let mut all: SmallVec<_> = smallvec![Screening::MayMatch; slots.len()];
        all.iter_mut().zip(slots).for_each(|(screening, slot)| *screening = screen(slot));
        Screenings(all)
    }
}
