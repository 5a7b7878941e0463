//! The work of one job as a list in result order.
//!
//! A worker always takes the first waiting task, and puts what it made in that task's place. Finished parts leave
//! from the front. So results come out sorted with every thread busy, and little is done past the end of a page.

use super::Part;
use super::output::{FULL_PART_BYTES, Item};

/// With this much made behind an unfinished task, only the first task may start.
const MAX_BYTES_AHEAD: usize = 4 << 20;
/// What a task that waits to be first counts toward that. `take` has to step over each of them.
const BLOCKED_TASK_BYTES: usize = MAX_BYTES_AHEAD / 256;
const END: usize = usize::MAX;

pub struct Order<T, P> {
    /// A linked list. A slot without an item is running, or free.
    slots: Vec<(Option<Item<T, P>>, usize)>,
    first: usize,
    free: Vec<usize>,
    bytes_ahead: usize,
    waiting: usize,
}

/// Keeps the place of a task while it runs.
#[derive(Clone, Copy)]
pub struct Ticket(usize);

impl<T, P: Part> Order<T, P> {
    pub fn new(task: T) -> Self {
        Self { slots: vec![(Some(Item::Waiting(task)), END)], first: 0, free: Vec::new(), bytes_ahead: 0, waiting: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.first == END
    }

    /// Whether another worker would find something to do.
    pub fn has_spare_work(&self) -> bool {
        self.waiting > 0 && self.bytes_ahead <= MAX_BYTES_AHEAD
    }

    pub fn take(&mut self) -> Option<(Ticket, T)> {
        let mut at = self.first;
        while at != END && (at == self.first || self.has_spare_work()) {
            match self.slots[at].0.take() {
                Some(Item::Waiting(task)) => {
                    self.waiting -= 1;
                    return Some((Ticket(at), task));
                }
                Some(Item::WaitingToBeFirst(task)) if at == self.first => {
                    self.bytes_ahead -= BLOCKED_TASK_BYTES;
                    return Some((Ticket(at), task));
                }
                Some(Item::Done(mut part)) => {
                    // Joining finished neighbours keeps this loop short however far the workers run ahead.
                    while let Some((neighbour, next)) =
                        self.unlink_if_done(self.slots[at].1, |next| part.bytes() + next.bytes() <= FULL_PART_BYTES)
                    {
                        self.bytes_ahead -= part.bytes() + neighbour.bytes();
                        part.append(neighbour);
                        self.bytes_ahead += part.bytes();
                        self.slots[at].1 = next;
                    }
                    self.slots[at].0 = Some(Item::Done(part));
                }
                other => self.slots[at].0 = other,
            }
            at = self.slots[at].1;
        }
        None
    }

    /// Frees the slot if it holds a part that is `wanted`, and returns that and the slot after it.
    fn unlink_if_done(&mut self, at: usize, wanted: impl Fn(&P) -> bool) -> Option<(P, usize)> {
        let (item, next) = self.slots.get_mut(at)?;
        let Item::Done(part) = item.take_if(|item| matches!(item, Item::Done(part) if wanted(part)))? else {
            return None;
        };
        self.free.push(at);
        Some((part, *next))
    }

    /// Puts what a task made in its place.
    pub fn fill(&mut self, Ticket(at): Ticket, items: impl DoubleEndedIterator<Item = Item<T, P>> + ExactSizeIterator) {
        let mut next = self.slots[at].1;
        self.slots[at].0 = Some(Item::Done(P::default()));
        self.slots.reserve(items.len().saturating_sub(self.free.len() + 1));
        for (index, item) in items.enumerate().rev() {
            match &item {
                Item::Done(part) => self.bytes_ahead += part.bytes(),
                Item::Waiting(_) => self.waiting += 1,
                Item::WaitingToBeFirst(_) => self.bytes_ahead += BLOCKED_TASK_BYTES,
                Item::CutShort => {}
            }
            let slot = if index == 0 { at } else { self.free.pop().unwrap_or(self.slots.len()) };
            if slot == self.slots.len() {
                self.slots.push((None, END));
            }
            self.slots[slot] = (Some(item), next);
            next = slot;
        }
    }

    /// The next part in result order, if it is finished.
    pub fn pop_done(&mut self) -> Option<P> {
        let (part, next) = self.unlink_if_done(self.first, |_| true)?;
        self.first = next;
        self.bytes_ahead -= part.bytes();
        Some(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Texts = Order<&'static str, String>;

    fn done(text: &str) -> Item<&'static str, String> {
        Item::Done(text.to_owned())
    }

    /// An order of `count` waiting tasks.
    fn waiting(count: usize) -> Texts {
        let mut order = Order::new("start");
        let (ticket, _) = order.take().unwrap();
        order.fill(ticket, (0..count).map(|_| Item::Waiting("task")));
        order
    }

    fn finished(order: &mut Texts) -> String {
        std::iter::from_fn(|| order.pop_done()).collect()
    }

    #[test]
    fn a_result_waits_for_the_tasks_before_it() {
        let mut order = waiting(2);
        let [first, second] = [(); 2].map(|()| order.take().unwrap().0);
        order.fill(second, [done("b")].into_iter());
        assert_eq!(finished(&mut order), "");
        order.fill(first, [done("a")].into_iter());
        assert_eq!(finished(&mut order), "ab");
        assert!(order.is_empty());
    }

    #[test]
    fn a_subtask_comes_before_its_parents_neighbour() {
        let mut order = waiting(2);
        let (ticket, _) = order.take().unwrap();
        order.fill(ticket, [done("a"), Item::Waiting("subtask")].into_iter());
        assert!(matches!(order.take(), Some((_, "subtask"))));
    }

    #[test]
    fn a_task_that_must_be_first_lets_later_ones_pass() {
        let mut order = waiting(2);
        let (ticket, _) = order.take().unwrap();
        order.fill(ticket, [done("a"), Item::WaitingToBeFirst("blocked")].into_iter());
        assert_eq!([(); 2].map(|()| order.take().map(|(_, task)| task)), [Some("task"), None]);
        assert_eq!(finished(&mut order), "a");
        assert!(matches!(order.take(), Some((_, "blocked"))));
    }

    #[test]
    fn finished_neighbours_are_joined_only_up_to_a_full_part() {
        let mut order = waiting(2);
        let [first, second] = [(); 2].map(|()| order.take().unwrap().0);
        let parts = [10, 20, 100_000, 100_000, 30].map(|length| done(&"x".repeat(length)));
        let items: Vec<_> = parts.into_iter().chain([Item::Waiting("task")]).collect();
        order.fill(second, items.into_iter());
        assert!(order.take().is_some());
        order.fill(first, [done("x")].into_iter());
        let lengths: Vec<_> = std::iter::from_fn(|| order.pop_done()).map(|part| part.len()).collect();
        assert_eq!(lengths, [1, 100_030, 100_030]);
    }

    #[test]
    fn workers_stop_when_they_are_far_ahead_of_the_first_task() {
        let mut order = waiting(3);
        let [first, second] = [(); 2].map(|()| order.take().unwrap().0);
        order.fill(second, [done(&"x".repeat(MAX_BYTES_AHEAD + 1))].into_iter());
        assert!(order.take().is_none());
        order.fill(first, [Item::Waiting("task")].into_iter());
        assert!(order.take().is_some(), "the first task may always start");
    }
}
