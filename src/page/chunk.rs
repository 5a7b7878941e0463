//! A stretch of a result: the entries that one task rendered, and what it met between them.

use super::Notice;
use crate::run::Part;

/// Room for a few entries, so that most chunks never grow.
const FIRST_BYTES: usize = 512;
const FIRST_EVENTS: usize = 16;

#[derive(Default)]
pub struct Chunk {
    /// The entries, one after another.
    pub(super) bytes: Vec<u8>,
    pub(super) events: Vec<Event>,
    /// The files searched since the last event. With a warm cache, most files leave nothing else.
    pub(super) searched: FileCount,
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
    Notice(Box<Notice>),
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
}

impl Chunk {
    /// `write` renders the entry, and returns its size.
    pub(super) fn entry(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Size) {
        let start = self.bytes.len();
        if start == 0 {
            self.bytes.reserve(FIRST_BYTES);
            self.events.reserve(FIRST_EVENTS);
        }
        let size = write(&mut self.bytes);
        self.push(Event::Entry { length: self.bytes.len() - start, size });
    }

    #[inline]
    pub fn searched(&mut self, is_binary: bool) {
        self.searched.text += usize::from(!is_binary);
        self.searched.binary += usize::from(is_binary);
    }

    pub fn unrendered(&mut self, more: usize) {
        match self.events.last_mut() {
            Some(Event::Unrendered(count)) => *count += more,
            _ => self.push(Event::Unrendered(more)),
        }
    }

    pub fn note(&mut self, notice: Notice) {
        self.push(Event::Notice(Box::new(notice)));
    }

    /// A search can stop at any entry, so the files before one are counted ahead of it.
    fn push(&mut self, event: Event) {
        if self.searched != FileCount::default() {
            self.events.push(Event::Searched(std::mem::take(&mut self.searched)));
        }
        self.events.push(event);
    }
}

impl Part for Chunk {
    fn bytes(&self) -> usize {
        self.bytes.len()
    }

    fn append(&mut self, mut next: Self) {
        let mut events = next.events.into_iter();
        if let Some(first) = events.next() {
            self.push(first);
        }
        self.events.extend(events);
        self.bytes.append(&mut next.bytes);
        self.searched.text += next.searched.text;
        self.searched.binary += next.searched.binary;
    }
}

impl Extend<Notice> for Chunk {
    fn extend<All: IntoIterator<Item = Notice>>(&mut self, notices: All) {
        notices.into_iter().for_each(|notice| self.note(notice));
    }
}

impl AsMut<Self> for Chunk {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
