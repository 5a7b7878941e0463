//! The deadline and the stop switch of one call.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::Halt;

#[derive(Default)]
pub struct Control {
    deadline: Option<Instant>,
    stopped: AtomicBool,
}

impl Control {
    /// The clock starts now. A time-out too long to represent is none.
    pub fn new(timeout_ms: f64) -> Self {
        let timeout = Duration::try_from_secs_f64(timeout_ms / 1000.0).ok();
        Self { deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), ..Self::default() }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_over(&self) -> bool {
        self.stopped.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn check(&self) -> Result<(), Halt> {
        if self.is_over() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
