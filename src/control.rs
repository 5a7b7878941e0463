//! The deadline and the stop switch of one call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::Halt;

const NEVER: u64 = u64::MAX;

pub struct Control {
    started: Instant,
    /// In nanoseconds from `started`.
    deadline: AtomicU64,
    stopped: Arc<AtomicBool>,
}

impl Default for Control {
    fn default() -> Self {
        Self::new(f64::INFINITY)
    }
}

impl Control {
    /// The clock starts now. A time-out too long to represent is none.
    pub fn new(timeout_ms: f64) -> Self {
        let timeout = Duration::try_from_secs_f64(timeout_ms / 1000.0).map_or(NEVER, nanoseconds);
        Self { started: Instant::now(), deadline: timeout.into(), stopped: Arc::default() }
    }

    /// For the first stage of a call, which leaves a quarter of the time to the second, and `most` at most. Stopping either
    /// control stops both.
    pub fn leaving_time(&self, most: Duration) -> Self {
        let deadline = self.deadline.load(Relaxed);
        let left = if deadline == NEVER { 0 } else { nanoseconds(most).min(deadline / 4) };
        Self { started: self.started, deadline: (deadline - left).into(), stopped: Arc::clone(&self.stopped) }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Moves the deadline on, for time that is not the call's own.
    pub fn extend(&self, time: Duration) {
        self.deadline.store(self.deadline.load(Relaxed).saturating_add(nanoseconds(time)), Relaxed);
    }

    pub fn is_over(&self) -> bool {
        let deadline = self.deadline.load(Relaxed);
        self.stopped.load(Relaxed) || (deadline != NEVER && nanoseconds(self.started.elapsed()) >= deadline)
    }

    pub fn check(&self) -> Result<(), Halt> {
        if self.is_over() { Err(Halt::Stopped) } else { Ok(()) }
    }
}

fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(NEVER)
}
