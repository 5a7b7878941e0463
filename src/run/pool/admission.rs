//! Keeps the calls under way to as many as the process has handles for. The others wait, in order.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;

use crate::platform;

/// A call holds its root and the few files whose scans are paused. The rest of its share is left to the host.
const HANDLES_PER_CALL: usize = 8;

static MAX_ADMITTED: LazyLock<usize> = LazyLock::new(|| (platform::handle_limit() / HANDLES_PER_CALL).max(8));

type Start = Box<dyn FnOnce(Permit) + Send>;

struct Calls {
    admitted: usize,
    waiting: VecDeque<Start>,
}

static CALLS: Mutex<Calls> = Mutex::new(Calls { admitted: 0, waiting: VecDeque::new() });

/// Lets one call be under way for as long as it lives.
pub struct Permit(());

/// Runs `call` on the pool once it is admitted.
pub fn admit(call: impl FnOnce(Permit) + Send + 'static) {
    let mut calls = CALLS.lock();
    calls.waiting.push_back(Box::new(call));
    calls.admit_next();
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut calls = CALLS.lock();
        calls.admitted -= 1;
        calls.admit_next();
    }
}

impl Calls {
    fn admit_next(&mut self) {
        if self.admitted < *MAX_ADMITTED
            && let Some(call) = self.waiting.pop_front()
        {
            self.admitted += 1;
            super::spawn(Duration::ZERO, move || call(Permit(())));
        }
    }
}
