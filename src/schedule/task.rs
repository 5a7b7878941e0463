//! The units of work, and what one leaves behind.

use crate::error::Halt;
use crate::page::Chunk;
use crate::query::{Goal, Query};
use crate::sandbox::Opener;
use crate::scan::{self, Scan};
use crate::walk::{Found, Visit};

/// Few enough to share a mid-sized directory between threads, and enough to make the lock rare.
const FILES_PER_TASK: usize = 32;
/// The same for cached entries. It also bounds how deep visits nest on the stack.
const ENTRIES_PER_TASK: usize = 2048;
/// What a directory costs beside its entries, in entries.
const VISIT_COST: usize = 24;

pub enum Task {
    Start,
    Visit(Box<Visit>),
    Scan(Vec<Found>),
    Resume(Box<Scan>),
    /// Entries to sort by time, newest first, once the walk has found them all.
    Sort(Vec<(Found, i64)>),
    /// Stands for work that the end of the search cut short, so that nothing after it is committed.
    Unfinished,
}

impl Task {
    pub fn run(self, query: &Query, opener: &mut Opener, output: &mut Output) {
        output.taken_on = 0;
        match self {
            Self::Start if query.request.goal == Goal::Warm && query.cache.is_none() => {}
            Self::Start => Visit::root(query).run(query, opener, output),
            Self::Visit(visit) => visit.run(query, opener, output),
            Self::Scan(files) => scan::run(query, files, opener, output),
            Self::Resume(scan) => scan.resume(query, output),
            Self::Sort(mut entries) => {
                entries.sort_by_key(|&(_, modified)| std::cmp::Reverse(modified));
                for (found, _) in entries {
                    if query.request.goal == Goal::Paths {
                        output.chunk().path(&found.folder.path, found.name(), found.is_directory, false);
                    } else {
                        output.scan(found);
                    }
                }
            }
            Self::Unfinished => output.push(Self::Unfinished),
        }
    }
}

pub enum Item {
    Done(Chunk),
    Waiting(Task),
}

/// The results and further tasks that take a task's place, in order.
#[derive(Default)]
pub struct Output {
    pub(super) items: Vec<Item>,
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

    pub fn push(&mut self, task: Task) {
        self.items.push(Item::Waiting(task));
    }

    pub fn has_task(&self) -> bool {
        matches!(self.items.last(), Some(Item::Waiting(_)))
    }

    #[inline]
    pub fn chunk(&mut self) -> &mut Chunk {
        if !matches!(self.items.last(), Some(Item::Done(_))) {
            self.items.push(Item::Done(Chunk::default()));
        }
        match self.items.last_mut() {
            Some(Item::Done(chunk)) => chunk,
            _ => unreachable!("a chunk was just pushed"),
        }
    }

    #[inline]
    pub fn scan(&mut self, file: Found) {
        match self.items.last_mut() {
            Some(Item::Waiting(Task::Scan(files))) if files.len() < FILES_PER_TASK => files.push(file),
            _ => self.push(Task::Scan(vec![file])),
        }
    }

    pub fn halt(&mut self, halt: Halt, path: impl FnOnce() -> String) {
        match halt {
            Halt::Stopped => self.push(Task::Unfinished),
            Halt::Vanished => {}
            Halt::Skip(reason) => self.chunk().skip(path(), reason),
        }
    }
}
