//! Whose turn is next: the call that has had the least time, so a small one never waits for any number of slow ones.
//!
//! Every few turns go to the call that has waited longest instead, so a stream of small calls starves no large one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const TURNS_PER_OLDEST: u64 = 4;

pub struct Queue<Work> {
    /// By order of arrival.
    waiting: BTreeMap<u64, (Duration, Work)>,
    /// Among equals the newest is first: a crowd of new calls must not hold up the one that comes after it.
    by_time_served: BTreeSet<(Duration, Reverse<u64>)>,
    arrivals: u64,
    turns: u64,
}

impl<Work> Queue<Work> {
    pub const fn new() -> Self {
        Self { waiting: BTreeMap::new(), by_time_served: BTreeSet::new(), arrivals: 0, turns: 0 }
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn push(&mut self, served: Duration, work: Work) {
        self.arrivals += 1;
        self.waiting.insert(self.arrivals, (served, work));
        self.by_time_served.insert((served, Reverse(self.arrivals)));
    }

    pub fn pop(&mut self) -> Option<Work> {
        let (&oldest, &(_, Reverse(least_served))) = (self.waiting.keys().next()?, self.by_time_served.first()?);
        self.turns += 1;
        let arrival = if self.turns.is_multiple_of(TURNS_PER_OLDEST) { oldest } else { least_served };
        let (served, work) = self.waiting.remove(&arrival)?;
        self.by_time_served.remove(&(served, Reverse(arrival)));
        Some(work)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_call_goes_ahead_of_a_thousand_slow_ones() {
        let mut queue = Queue::new();
        (0..1000).for_each(|served| queue.push(Duration::from_millis(served), "slow"));
        queue.push(Duration::ZERO, "new");
        assert_eq!(queue.pop(), Some("new"));
    }

    #[test]
    fn a_stream_of_new_calls_does_not_starve_a_slow_one() {
        let mut queue = Queue::new();
        queue.push(Duration::from_secs(9), "slow");
        let turns = [(); 4].map(|()| {
            queue.push(Duration::ZERO, "new");
            queue.pop().unwrap()
        });
        assert_eq!(turns, ["new", "new", "new", "slow"]);
    }
}
