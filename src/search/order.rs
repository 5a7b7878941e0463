//! The work of one search as a list in result order.
//!
//! A worker always takes the first waiting task, and puts what it made in that task's place. Finished chunks leave
//! from the front. So results come out sorted with every thread busy, and little is done past the end of a page.

use super::output::{Done, Item};
use super::task::Task;

/// With this much rendered behind an unfinished task, only the first task may start.
const MAX_BYTES_AHEAD: usize = 4 << 20;
/// What a counted file weighs there. `take` has to step over each of them.
const COUNTED_BYTES: usize = MAX_BYTES_AHEAD / 256;
const END: usize = usize::MAX;

pub struct Order {
    /// A linked list. A slot without an item is running, or free.
    slots: Vec<(Option<Item>, usize)>,
    first: usize,
    free: Vec<usize>,
    bytes_ahead: usize,
    waiting: usize,
}

/// Keeps the place of a task while it runs.
#[derive(Clone, Copy)]
pub struct Ticket(usize);

impl Order {
    pub fn new(task: Task) -> Self {
        Self { slots: vec![(Some(Item::Waiting(task)), END)], first: 0, free: Vec::new(), bytes_ahead: 0, waiting: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.first == END
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    /// Whether another worker would find something to do.
    pub fn has_spare_work(&self) -> bool {
        self.waiting > 0 && self.bytes_ahead <= MAX_BYTES_AHEAD
    }

    /// Short of the offset, a counted file must wait until it is first: only then is its place in the result known.
    pub fn take(&mut self, is_past_offset: bool) -> Option<(Ticket, Task)> {
        let mut at = self.first;
        while at != END && (at == self.first || self.has_spare_work()) {
            match self.slots[at].0.take() {
                counted @ Some(Item::Waiting(Task::Counted(..))) if at != self.first && !is_past_offset => {
                    self.slots[at].0 = counted;
                }
                Some(Item::Waiting(task)) => {
                    self.waiting -= 1;
                    self.bytes_ahead -= weight(&task);
                    return Some((Ticket(at), task));
                }
                Some(Item::Done(mut done)) => {
                    // Joining finished neighbours keeps this search short however far the workers run ahead.
                    while let Some((mut neighbour, next)) =
                        self.unlink_if_done(self.slots[at].1, |next| done.chunk.has_room_for(&next.chunk))
                    {
                        done.chunk.append(neighbour.chunk);
                        done.ranked.append(&mut neighbour.ranked);
                        self.slots[at].1 = next;
                    }
                    self.slots[at].0 = Some(Item::Done(done));
                }
                None => {}
            }
            at = self.slots[at].1;
        }
        None
    }

    /// Frees the slot if it holds a chunk that is `wanted`, and returns that and the slot after it.
    fn unlink_if_done(&mut self, at: usize, wanted: impl Fn(&Done) -> bool) -> Option<(Done, usize)> {
        let (item, next) = self.slots.get_mut(at)?;
        let Item::Done(done) = item.take_if(|item| matches!(item, Item::Done(done) if wanted(done)))? else {
            return None;
        };
        self.free.push(at);
        Some((done, *next))
    }

    /// Puts what a task made in its place.
    pub fn fill(&mut self, Ticket(at): Ticket, items: impl DoubleEndedIterator<Item = Item> + ExactSizeIterator) {
        let mut next = self.slots[at].1;
        self.slots[at].0 = Some(Item::Done(Done::default()));
        self.slots.reserve(items.len().saturating_sub(self.free.len() + 1));
        for (index, item) in items.enumerate().rev() {
            match &item {
                Item::Done(done) => self.bytes_ahead += done.chunk.bytes.len(),
                Item::Waiting(task) => {
                    self.waiting += 1;
                    self.bytes_ahead += weight(task);
                }
            }
            let slot = if index == 0 { at } else { self.free.pop().unwrap_or(self.slots.len()) };
            if slot == self.slots.len() {
                self.slots.push((None, END));
            }
            self.slots[slot] = (Some(item), next);
            next = slot;
        }
    }

    /// The next chunk in result order, if it is finished.
    pub fn pop_done(&mut self) -> Option<Done> {
        let (done, next) = self.unlink_if_done(self.first, |_| true)?;
        self.first = next;
        self.bytes_ahead -= done.chunk.bytes.len();
        Some(done)
    }
}

fn weight(task: &Task) -> usize {
    if matches!(task, Task::Counted(..)) { COUNTED_BYTES } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn done(text: &str) -> Item {
        let mut done = Done::default();
        done.chunk.bytes = text.into();
        Item::Done(done)
    }

    /// An order of `count` waiting tasks.
    fn waiting(count: usize) -> Order {
        let mut order = Order::new(Task::Start);
        let (ticket, _) = order.take(true).unwrap();
        order.fill(ticket, (0..count).map(|_| Item::Waiting(Task::Start)));
        order
    }

    fn finished(order: &mut Order) -> String {
        std::iter::from_fn(|| order.pop_done()).map(|done| String::from_utf8(done.chunk.bytes).unwrap()).collect()
    }

    #[test]
    fn a_result_waits_for_the_tasks_before_it() {
        let mut order = waiting(2);
        let [first, second] = [(); 2].map(|()| order.take(true).unwrap().0);
        order.fill(second, [done("b")].into_iter());
        assert_eq!(finished(&mut order), "");
        order.fill(first, [done("a")].into_iter());
        assert_eq!(finished(&mut order), "ab");
        assert!(order.is_empty());
    }

    #[test]
    fn a_subtask_comes_before_its_parents_neighbour() {
        let mut order = waiting(2);
        let (ticket, _) = order.take(true).unwrap();
        order.fill(ticket, [done("a"), Item::Waiting(Task::Sort(Vec::new()))].into_iter());
        assert!(matches!(order.take(true), Some((_, Task::Sort(_)))));
    }

    #[test]
    fn finished_neighbours_are_joined_only_up_to_a_full_chunk() {
        let mut order = waiting(2);
        let [first, second] = [(); 2].map(|()| order.take(true).unwrap().0);
        let chunks = [10, 20, 100_000, 100_000, 30].map(|length| done(&"x".repeat(length)));
        let items: Vec<_> = chunks.into_iter().chain([Item::Waiting(Task::Start)]).collect();
        order.fill(second, items.into_iter());
        assert!(order.take(true).is_some());
        order.fill(first, [done("x")].into_iter());
        let lengths: Vec<_> = std::iter::from_fn(|| order.pop_done()).map(|done| done.chunk.bytes.len()).collect();
        assert_eq!(lengths, [1, 100_030, 100_030]);
    }

    #[test]
    fn workers_stop_when_they_are_far_ahead_of_the_first_task() {
        let mut order = waiting(3);
        let [first, second] = [(); 2].map(|()| order.take(true).unwrap().0);
        order.fill(second, [done(&"x".repeat(MAX_BYTES_AHEAD + 1))].into_iter());
        assert!(order.take(true).is_none());
        order.fill(first, [Item::Waiting(Task::Start)].into_iter());
        assert!(order.take(true).is_some(), "the first task may always start");
    }
}
