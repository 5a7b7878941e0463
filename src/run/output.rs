//! What a task leaves in its place: parts of the result and further tasks, in order.

use super::Part;

/// A task that has made this much hands it over before it goes on.
pub const FULL_PART_BYTES: usize = 128 * 1024;

pub enum Item<T, P> {
    Done(P),
    Waiting(T),
    /// A task that may start only once everything before it has been collected.
    WaitingToBeFirst(T),
    /// Work that the end of the call cut short. Nothing after it is collected.
    CutShort,
}

pub struct Output<T, P> {
    items: Vec<Item<T, P>>,
}

/// An `Output`, as code sees it that knows only some of a job's tasks and some of its parts.
pub trait Sink<T, P> {
    /// The part that ends the output so far.
    fn part(&mut self) -> &mut P;

    fn defer(&mut self, task: T);

    /// As `defer`, for a task that needs to know its place in the result.
    fn defer_until_first(&mut self, task: T);

    fn cut_short(&mut self);

    /// Whether the task has put work off, or has made enough to hand over.
    fn should_pause(&self) -> bool;
}

impl<T, P> Output<T, P> {
    pub(super) fn new() -> Self {
        Self { items: Vec::new() }
    }

    /// The task that ends the output so far, to which more work can be added.
    pub fn last_task(&mut self) -> Option<&mut T> {
        if let Some(Item::Waiting(task)) = self.items.last_mut() { Some(task) } else { None }
    }

    pub(super) fn drain(&mut self) -> std::vec::Drain<'_, Item<T, P>> {
        self.items.drain(..)
    }
}

impl<T, P: Part> Sink<T, P> for Output<T, P> {
    #[inline]
    fn part(&mut self) -> &mut P {
        if !matches!(self.items.last(), Some(Item::Done(_))) {
            self.items.push(Item::Done(P::default()));
        }
        let Some(Item::Done(part)) = self.items.last_mut() else { unreachable!("one was just pushed") };
        part
    }

    fn defer(&mut self, task: T) {
        self.items.push(Item::Waiting(task));
    }

    fn defer_until_first(&mut self, task: T) {
        self.items.push(Item::WaitingToBeFirst(task));
    }

    fn cut_short(&mut self) {
        self.items.push(Item::CutShort);
    }

    fn should_pause(&self) -> bool {
        self.items.last().is_some_and(|last| !matches!(last, Item::Done(part) if part.bytes() < FULL_PART_BYTES))
    }
}
