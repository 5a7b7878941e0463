//! The work of one search as a list in result order.
//!
//! A worker always takes the first waiting task, and puts what it made in that task's place. Finished chunks leave
//! from the front. So results come out sorted with every thread busy, and little is done past the end of a page.

use super::task::{Item, Output, Task};
use crate::page::Chunk;

/// With this much rendered behind an unfinished task, only the first task may start.
const MAX_BYTES_AHEAD: usize = 4 << 20;
const END: usize = usize::MAX;

pub struct Order {
    /// A linked list. A slot without an item is running, or free.
    slots: Vec<(Option<Item>, usize)>,
    first: usize,
    free: Vec<usize>,
    bytes_ahead: usize,
    waiting: usize,
}

/// The place of a running task.
#[derive(Clone, Copy)]
pub struct Place(usize);

impl Order {
    pub fn new(task: Task) -> Self {
        Self { slots: vec![(Some(Item::Waiting(task)), END)], first: 0, free: Vec::new(), bytes_ahead: 0, waiting: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.first == END
    }

    /// Whether another worker would find something to do.
    pub fn has_spare_work(&self) -> bool {
        self.waiting > 0 && self.bytes_ahead <= MAX_BYTES_AHEAD
    }

    pub fn take(&mut self) -> Option<(Place, Task)> {
        let mut at = self.first;
        while at != END && (at == self.first || self.has_spare_work()) {
            match self.slots[at].0.take() {
                Some(Item::Waiting(task)) => {
                    self.waiting -= 1;
                    return Some((Place(at), task));
                }
                Some(Item::Done(mut chunk)) => {
                    // Joining finished neighbours keeps this search short however far the workers run ahead.
                    while let Some(next) = self.unlink_if_done(self.slots[at].1) {
                        chunk.append(next.0);
                        self.slots[at].1 = next.1;
                    }
                    self.slots[at].0 = Some(Item::Done(chunk));
                }
                None => {}
            }
            at = self.slots[at].1;
        }
        None
    }

    /// Frees the slot if it holds a chunk, and returns that and the slot after it.
    fn unlink_if_done(&mut self, at: usize) -> Option<(Chunk, usize)> {
        let (item, next) = self.slots.get_mut(at)?;
        let Item::Done(chunk) = item.take_if(|item| matches!(item, Item::Done(_)))? else { return None };
        self.free.push(at);
        Some((chunk, *next))
    }

    /// Moves the items of `output` into the place of the task that made them.
    pub fn fill(&mut self, Place(at): Place, output: &mut Output) {
        let mut next = self.slots[at].1;
        self.slots[at].0 = Some(Item::Done(Chunk::default()));
        while let Some(item) = output.items.pop() {
            match &item {
                Item::Done(chunk) => self.bytes_ahead += chunk.text.len(),
                Item::Waiting(_) => self.waiting += 1,
            }
            let slot = if output.items.is_empty() { at } else { self.free.pop().unwrap_or(self.slots.len()) };
            if slot == self.slots.len() {
                self.slots.push((None, END));
            }
            self.slots[slot] = (Some(item), next);
            next = slot;
        }
    }

    /// The next chunk in result order, if it is finished.
    pub fn pop_done(&mut self) -> Option<Chunk> {
        let (chunk, next) = self.unlink_if_done(self.first)?;
        self.first = next;
        self.bytes_ahead -= chunk.text.len();
        Some(chunk)
    }
}
