//! What a task leaves in its place: results and further tasks, in order.

use super::answer::Absent;
use super::chunk::{Chunk, Event, FileCount};
use super::context::Context;
use super::listed::Selected;
use super::sort::Ranked;
use super::task::Task;
use crate::error::Halt;
use crate::git::Absence;

/// Few enough to share a mid-sized directory between threads, and enough to make the lock rare.
const FILES_PER_TASK: usize = 32;
/// The same for cached entries. It also bounds how deep visits nest on the stack.
const ENTRIES_PER_TASK: usize = 2048;
/// What a directory costs beside its entries, in entries.
const VISIT_COST: usize = 24;

pub enum Item {
    Done(Done),
    Waiting(Task),
}

#[derive(Default)]
pub struct Done {
    pub chunk: Chunk,
    pub ranked: Vec<Ranked>,
}

#[derive(Default)]
pub struct Output {
    items: Vec<Item>,
    /// The files searched since the last item. With a warm cache, most files leave nothing else.
    searched: FileCount,
    /// The work that the task has taken on instead of leaving it, in entries.
    taken_on: usize,
}

impl Output {
    /// Whether to visit a cached directory now. That costs less than a task does, until there is enough to share.
    pub fn afford_visit(&mut self, entries: usize) -> bool {
        let total = self.taken_on + entries + VISIT_COST;
        let affords = total <= ENTRIES_PER_TASK;
        self.taken_on = if affords { total } else { self.taken_on };
        affords
    }

    /// Whether the task has put work off, or has rendered enough to hand over.
    pub fn should_pause(&self) -> bool {
        match self.items.last() {
            Some(Item::Waiting(_)) => true,
            Some(Item::Done(done)) => done.chunk.is_full(),
            None => false,
        }
    }

    #[inline]
    pub fn searched(&mut self, is_binary: bool) {
        self.searched.add(is_binary);
    }

    pub fn binary_file(&mut self, context: &Context, path: impl FnOnce() -> String) {
        self.searched(true);
        if context.query.paging.hints {
            self.chunk().events.push(Event::BinaryFile(path().into()));
        }
    }

    pub fn absent(&mut self, path: String, reason: Absence) {
        self.chunk().events.push(Event::Absent(Box::new(Absent { path, reason })));
    }

    /// As `searched`, for a file of this size.
    #[inline]
    pub fn searched_bytes(&mut self, is_binary: bool, size: u64) {
        self.searched.add(is_binary);
        self.searched.bytes += if is_binary { 0 } else { size };
    }

    pub fn push(&mut self, task: Task) {
        self.record_searched();
        self.items.push(Item::Waiting(task));
    }

    /// Leaves a file to be opened by a later task.
    #[inline]
    pub fn read(&mut self, file: Selected) {
        self.record_searched();
        match self.items.last_mut() {
            Some(Item::Waiting(Task::Read(files))) if files.len() < FILES_PER_TASK => files.push(file),
            _ => self.push(Task::Read(vec![file])),
        }
    }

    #[inline]
    pub fn chunk(&mut self) -> &mut Chunk {
        &mut self.done().chunk
    }

    #[inline]
    pub fn done(&mut self) -> &mut Done {
        self.record_searched();
        self.last_done()
    }

    pub fn halt(&mut self, halt: Halt, path: impl FnOnce() -> String) {
        match halt {
            Halt::Stopped => self.push(Task::Unfinished),
            Halt::Vanished => {}
            Halt::Skip(reason) => self.chunk().skip(path(), reason),
        }
    }

    /// Empties the output for the next task.
    pub fn drain(&mut self) -> std::vec::Drain<'_, Item> {
        self.record_searched();
        self.taken_on = 0;
        self.items.drain(..)
    }

    /// A search can stop at any entry, so the files before one are counted ahead of it.
    #[inline]
    fn record_searched(&mut self) {
        if self.searched != FileCount::default() {
            let count = std::mem::take(&mut self.searched);
            self.last_done().chunk.searched(count);
        }
    }

    #[inline]
    fn last_done(&mut self) -> &mut Done {
        if !matches!(self.items.last(), Some(Item::Done(_))) {
            self.items.push(Item::Done(Done::default()));
        }
        match self.items.last_mut() {
            Some(Item::Done(done)) => done,
            _ => unreachable!("one was just pushed"),
        }
    }
}
