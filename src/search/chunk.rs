//! A stretch of a result: the entries that one worker rendered, and what it met between them.

use crate::error::Reason;

/// A task that has rendered this much hands it over before it goes on.
const FULL_BYTES: usize = 128 * 1024;

#[derive(Default)]
pub struct Chunk {
    /// The entries, one after another.
    pub bytes: Vec<u8>,
    pub events: Vec<Event>,
}

pub enum Event {
    /// The next `length` of the chunk's bytes. `weight` is what the entry counts toward the limit on a result.
    Entry {
        length: usize,
        weight: usize,
    },
    Searched(FileCount),
    Skipped(Box<(String, Reason)>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FileCount {
    pub text: usize,
    pub binary: usize,
}

impl FileCount {
    #[inline]
    pub fn add(&mut self, is_binary: bool) {
        self.text += usize::from(!is_binary);
        self.binary += usize::from(is_binary);
    }
}

impl Chunk {
    pub fn is_full(&self) -> bool {
        self.bytes.len() >= FULL_BYTES
    }

    pub fn append(&mut self, mut other: Self) {
        self.bytes.append(&mut other.bytes);
        self.events.append(&mut other.events);
    }

    /// `write` renders the entry, and returns its weight.
    pub fn entry(&mut self, write: impl FnOnce(&mut Vec<u8>) -> usize) {
        let start = self.bytes.len();
        let weight = write(&mut self.bytes);
        self.events.push(Event::Entry { length: self.bytes.len() - start, weight });
    }

    pub fn searched(&mut self, more: FileCount) {
        match self.events.last_mut() {
            Some(Event::Searched(count)) => {
                count.text += more.text;
                count.binary += more.binary;
            }
            _ => self.events.push(Event::Searched(more)),
        }
    }

    pub fn skip(&mut self, path: String, reason: Reason) {
        self.events.push(Event::Skipped(Box::new((path, reason))));
    }
}
