//! The threads that all searches share. They start on first use, and are not libuv's.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use parking_lot::{Condvar, Mutex};

use crate::control::Control;

const DEFAULT_MAX_THREADS: usize = 8;
const MAX_THREADS: usize = 256;
/// Enough for a regex of the deepest nesting allowed.
const STACK_BYTES: usize = 8 << 20;

/// How many threads work on one search.
pub static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let chosen = std::env::var("GLOBGREP_THREADS").ok().and_then(|text| text.parse().ok()).filter(|&count| count > 0);
    let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(DEFAULT_MAX_THREADS);
    chosen.unwrap_or_else(cores).min(MAX_THREADS)
});

type Job = Box<dyn FnOnce() + Send>;
type Call = Box<dyn FnOnce(Admission) + Send>;

struct Pool {
    jobs: VecDeque<Job>,
    started: usize,
    idle: usize,
    admitted: usize,
    /// Calls that wait for admission.
    calls: VecDeque<(Arc<Control>, Call)>,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { jobs: VecDeque::new(), started: 0, idle: 0, admitted: 0, calls: VecDeque::new() });
static WORK_ARRIVED: Condvar = Condvar::new();

/// False if the system gives us no thread at all.
pub fn has_thread() -> bool {
    POOL.lock().ensure_thread()
}

/// Drops the job if there is no thread.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.lock().push(Box::new(job));
}

/// Starts a call once few enough others are under way. Each holds handles and memory, so hundreds at once take turns.
pub fn admit(control: Arc<Control>, call: impl FnOnce(Admission) + Send + 'static) {
    let mut pool = POOL.lock();
    pool.calls.push_back((control, Box::new(call)));
    pool.admit_next();
}

/// Whether a worker should give its thread to another search.
pub fn is_contended() -> bool {
    let mut pool = POOL.lock();
    // A call whose deadline has passed ends as soon as it starts, so it need not wait its turn.
    while let Some(index) = pool.calls.iter().position(|(control, _)| control.is_over()) {
        pool.start_call(index);
    }
    !pool.jobs.is_empty()
}

/// The right of one call to be under way.
pub struct Admission(());

impl Drop for Admission {
    fn drop(&mut self) {
        let mut pool = POOL.lock();
        pool.admitted -= 1;
        pool.admit_next();
    }
}

impl Pool {
    fn admit_next(&mut self) {
        if self.admitted < (2 * *THREADS).max(8) {
            self.start_call(0);
        }
    }

    fn start_call(&mut self, index: usize) {
        if let Some((_, call)) = self.calls.remove(index) {
            self.admitted += 1;
            self.push(Box::new(move || call(Admission(()))));
        }
    }

    fn push(&mut self, job: Job) {
        if self.ensure_thread() {
            self.jobs.push_back(job);
            WORK_ARRIVED.notify_one();
        }
    }

    /// Starts another thread if one more job would find none free.
    fn ensure_thread(&mut self) -> bool {
        if self.idle <= self.jobs.len() && self.started < *THREADS {
            let thread = std::thread::Builder::new().name("globgrep".to_owned()).stack_size(STACK_BYTES);
            if thread.spawn(work).is_ok() {
                self.started += 1;
                self.idle += 1;
            }
        }
        self.started > 0
    }
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        let Some(job) = pool.jobs.pop_front() else {
            WORK_ARRIVED.wait(&mut pool);
            continue;
        };
        pool.idle -= 1;
        drop(pool);
        // Searches report their own panics. This only keeps the thread.
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
        pool = POOL.lock();
        pool.idle += 1;
    }
}
