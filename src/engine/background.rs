//! Makes filters on a thread of its own, only while no call is under way. The thread ends when the queue is empty.

use parking_lot::{Condvar, Mutex};

use crate::cache::IndexJob;
use crate::control::Control;
use crate::search::build_filter;

struct State {
    calls: usize,
    has_thread: bool,
}

static STATE: Mutex<State> = Mutex::new(State { calls: 0, has_thread: false });
static CALLS_ENDED: Condvar = Condvar::new();

/// Holds background work off for as long as it lives.
pub struct Foreground(());

impl Foreground {
    pub fn begin() -> Self {
        STATE.lock().calls += 1;
        Self(())
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        let mut state = STATE.lock();
        state.calls -= 1;
        if state.calls == 0 && !state.has_thread && IndexJob::any_waiting() {
            state.has_thread = std::thread::Builder::new().name("globgrep-cache".to_owned()).spawn(work).is_ok();
        } else if state.calls == 0 {
            CALLS_ENDED.notify_one();
        }
    }
}

fn give_way() {
    CALLS_ENDED.wait_while(&mut STATE.lock(), |state| state.calls > 0);
}

fn work() {
    loop {
        give_way();
        if let Some(job) = IndexJob::next() {
            let build = |file, size| build_filter(file, size, &Control::default(), give_way);
            // A panic costs these filters, and no answer.
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job.run(build, give_way)));
            continue;
        }
        let mut state = STATE.lock();
        state.has_thread = IndexJob::any_waiting();
        if !state.has_thread {
            return;
        }
    }
}
