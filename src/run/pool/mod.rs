//! The threads that all calls share. They start on first use, and are not libuv's.
//!
//! Calls take turns, and `queue` decides whose is next. A thread can get stuck, in a read from a
//! stalled mount or in compiling a huge pattern. `supervisor` then ends the call on time, and has threads added.

mod admission;
mod queue;
mod supervisor;

use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::{environment, platform};
pub use admission::{Permit, admit};
use queue::Queue;
pub use supervisor::supervise;

/// As in ripgrep.
const DEFAULT_MAX_THREADS: usize = 12;
const MAX_CHOSEN_THREADS: usize = 256;
/// With those that are stuck.
const MAX_THREADS: usize = 1024;
/// For one search, while its reads wait for the disk.
const MAX_WAITING_THREADS: usize = 32;

static CHOSEN_THREADS: LazyLock<Option<usize>> = LazyLock::new(|| {
    environment::get().threads.filter(|&count| count > 0).map(|count: usize| count.min(MAX_CHOSEN_THREADS))
});

/// How many threads work on one search, unless they wait for the disk.
pub static THREADS: LazyLock<usize> = LazyLock::new(|| {
    CHOSEN_THREADS
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from).min(DEFAULT_MAX_THREADS))
});

/// How many threads a search may have after a turn in which one was waiting for the disk, or was not.
pub fn workers_after(workers: usize, was_waiting: bool) -> usize {
    // Each holds a few handles.
    static MOST: LazyLock<usize> = LazyLock::new(|| {
        CHOSEN_THREADS.unwrap_or((platform::handle_limit() / 32).clamp(*THREADS, MAX_WAITING_THREADS))
    });
    if was_waiting { workers + 1 } else { workers - 1 }.clamp(*THREADS, *MOST)
}

type Turn = Box<dyn FnOnce() + Send>;

struct Pool {
    turns: Queue<Turn>,
    threads: usize,
    idle: usize,
    /// How many times in a row the supervisor has found turns waiting, and none finished since its last look.
    stalled_looks: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { turns: Queue::new(), threads: 0, idle: 0, stalled_looks: 0 });
static WORK_ARRIVED: Condvar = Condvar::new();

/// False if the system gives us no thread at all.
pub fn has_thread() -> bool {
    POOL.lock().ensure_thread(*THREADS)
}

/// `served` is the time that the turn's call has had so far. The turn is dropped if there is no thread.
pub fn spawn(served: Duration, turn: impl FnOnce() + Send + 'static) {
    spawn_among(*THREADS, served, turn);
}

/// The same, in a pool that may grow to `threads`.
pub fn spawn_among(threads: usize, served: Duration, turn: impl FnOnce() + Send + 'static) {
    let mut pool = POOL.lock();
    if pool.ensure_thread(threads) {
        pool.turns.push(served, Box::new(turn));
        WORK_ARRIVED.notify_one();
    }
}

/// Whether a worker should give its thread to another call.
pub fn is_contended() -> bool {
    let pool = POOL.lock();
    pool.turns.len() > pool.idle
}

/// Doubles the threads if all seem stuck while turns wait.
fn relieve_stall() {
    let mut pool = POOL.lock();
    pool.stalled_looks = if pool.turns.len() > pool.idle { pool.stalled_looks + 1 } else { 0 };
    if pool.stalled_looks > 2 && pool.idle == 0 {
        pool.stalled_looks = 0;
        (0..pool.turns.len().min(pool.threads).min(MAX_THREADS - pool.threads)).for_each(|_| pool.add_thread());
    }
}

impl Pool {
    /// Starts another thread if one more turn would find none free.
    fn ensure_thread(&mut self, most: usize) -> bool {
        if self.idle <= self.turns.len() && self.threads < most {
            self.add_thread();
        }
        self.threads > 0
    }

    fn add_thread(&mut self) {
        if platform::start_thread("globgrep", work).is_ok() {
            self.threads += 1;
            self.idle += 1;
        }
    }
}

fn work() {
    let mut pool = POOL.lock();
    // A thread that was added for a stall or a slow disk ends once enough others are free.
    while pool.idle <= *THREADS || pool.turns.len() > 0 {
        let Some(turn) = pool.turns.pop() else {
            WORK_ARRIVED.wait(&mut pool);
            continue;
        };
        pool.idle -= 1;
        drop(pool);
        // Searches report their own panics. This only keeps the thread.
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(turn));
        pool = POOL.lock();
        pool.idle += 1;
        pool.stalled_looks = 0;
    }
    pool.idle -= 1;
    pool.threads -= 1;
}
