//! Makes filters on a few threads of low priority, only while no call is under way. They end when the queue is empty.

use parking_lot::{Condvar, Mutex};

use crate::cache::IndexJob;
use crate::control::Control;
use crate::search::build_filter;
use crate::{platform, pool};

const MAX_THREADS: usize = 4;

struct State {
    calls: usize,
    threads: usize,
}

static STATE: Mutex<State> = Mutex::new(State { calls: 0, threads: 0 });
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
        if state.calls == 0 {
            CALLS_ENDED.notify_all();
            let wanted = IndexJob::waiting().min(*pool::THREADS).min(MAX_THREADS);
            let start = || platform::start_thread("globgrep-cache", work).is_ok();
            while state.threads < wanted && start() {
                state.threads += 1;
            }
        }
    }
}

fn give_way() {
    CALLS_ENDED.wait_while(&mut STATE.lock(), |state| state.calls > 0);
}

fn work() {
    platform::lower_priority();
    loop {
        give_way();
        let job = IndexJob::next();
        let is_idle = job.is_none();
        // A panic costs these filters, and no answer.
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            if let Some(job) = job {
                job.run(|file, size| build_filter(file, size, &Control::default(), give_way), give_way);
            }
            IndexJob::save_progress(is_idle);
        }));
        let mut state = STATE.lock();
        if is_idle && IndexJob::waiting() == 0 {
            state.threads -= 1;
            return;
        }
    }
}
