//! A stretch of a result: the entries that one worker rendered, and what it met between them.

use super::answer::{Absent, PassedOver};
use super::ripgrep::Note;
use crate::error::Reason;

/// A task that has rendered this much hands it over before it goes on.
const FULL_BYTES: usize = 128 * 1024;
/// Room for a few entries, so that most chunks never grow.
const FIRST_BYTES: usize = 512;
const FIRST_EVENTS: usize = 16;

#[derive(Default)]
pub struct Chunk {
    /// The entries, one after another.
    pub bytes: Vec<u8>,
    pub events: Vec<Event>,
}

pub enum Event {
    /// The next `length` of the chunk's bytes.
    Entry {
        length: usize,
        size: Size,
    },
    /// This many entries that lie before the offset.
    Unrendered(usize),
    Searched(FileCount),
    Skipped(Box<(String, Reason)>),
    PassedOver(Box<PassedOver>),
    Absent(Box<Absent>),
    BinaryFile(Box<str>),
    Ripgrep(Note),
}

#[derive(Clone, Copy)]
pub struct Size {
    /// What the entry counts toward the limit on a result.
    pub weight: usize,
    /// What it will take of JavaScript's heap, about.
    pub heap: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FileCount {
    pub text: usize,
    pub binary: usize,
    /// Those of the text files. Only ripgrep's statistics count them.
    pub bytes: u64,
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

    pub fn has_room_for(&self, other: &Self) -> bool {
        self.bytes.len() + other.bytes.len() <= FULL_BYTES
    }

    pub fn append(&mut self, mut other: Self) {
        self.bytes.append(&mut other.bytes);
        self.events.append(&mut other.events);
    }

    /// `write` renders the entry, and returns its size.
    pub fn entry(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Size) {
        let start = self.bytes.len();
        if start == 0 {
            self.bytes.reserve(FIRST_BYTES);
            self.events.reserve(FIRST_EVENTS);
        }
        let size = write(&mut self.bytes);
        self.events.push(Event::Entry { length: self.bytes.len() - start, size });
    }

    /// Adds bytes that are not divided into entries.
    pub fn print(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        write(&mut self.bytes);
        let added = self.bytes.len() - start;
        match self.events.last_mut() {
            Some(Event::Entry { length, .. }) => *length += added,
            _ => self.events.push(Event::Entry { length: added, size: Size { weight: 0, heap: 0 } }),
        }
    }

    pub fn searched(&mut self, more: FileCount) {
        match self.events.last_mut() {
            Some(Event::Searched(count)) => {
                count.text += more.text;
                count.binary += more.binary;
                count.bytes += more.bytes;
            }
            _ => self.events.push(Event::Searched(more)),
        }
    }

    pub fn unrendered(&mut self, more: usize) {
        match self.events.last_mut() {
            Some(Event::Unrendered(count)) => *count += more,
            _ => self.events.push(Event::Unrendered(more)),
        }
    }

    pub fn pass_over(&mut self, entry: PassedOver) {
        self.events.push(Event::PassedOver(Box::new(entry)));
    }

    pub fn skip(&mut self, path: String, reason: Reason) {
        self.events.push(Event::Skipped(Box::new((path, reason))));
    }
}
