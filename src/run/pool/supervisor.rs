//! A thread that does no file work, and so cannot get stuck. While callers wait, it looks at their calls and the pool.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const INTERVAL: Duration = Duration::from_millis(5);

/// Returns whether it wants another look.
type Look = Box<dyn FnMut() -> bool + Send>;

struct State {
    new: Vec<Look>,
    has_thread: bool,
}

static STATE: Mutex<State> = Mutex::new(State { new: Vec::new(), has_thread: false });
static CALL_ARRIVED: Condvar = Condvar::new();

/// Calls `look` every few milliseconds, until it returns false.
pub fn supervise(look: impl FnMut() -> bool + Send + 'static) {
    let mut state = STATE.lock();
    state.has_thread = state.has_thread || crate::platform::start_thread("globgrep-timer", work).is_ok();
    // Without the thread, calls still end by themselves unless they are stuck.
    if state.has_thread {
        state.new.push(Box::new(look));
        CALL_ARRIVED.notify_one();
    }
}

fn work() {
    let mut looks: Vec<Look> = Vec::new();
    loop {
        let mut state = STATE.lock();
        CALL_ARRIVED.wait_while(&mut state, |state| state.new.is_empty() && looks.is_empty());
        looks.append(&mut state.new);
        drop(state);
        std::thread::sleep(INTERVAL);
        looks.retain_mut(|look| std::panic::catch_unwind(std::panic::AssertUnwindSafe(look)).unwrap_or(false));
        super::relieve_stall();
    }
}
