//! Makes filters on a few threads of low priority, only while no call is under way. They end when the queue is empty.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::Engine;
use super::call::{Caller, start};
use crate::cache::{IndexJob, Purpose};
use crate::control::Control;
use crate::index::{Index, build_filter};
use crate::platform;
use crate::run::{Job, Nothing, PageOf, Prepared, Run, pool};
use crate::walk::{Rules, Tree, Walk};

/// Reading fewer files than this takes a few milliseconds, and waiting for a second search loses nothing.
const LARGE_ROOT_FILES: usize = 1000;
/// What is not queued by then is left to the searches that read it.
const QUEUEING_MS: f64 = 5000.0;
const MAX_THREADS: usize = 4;

struct State {
    calls: usize,
    threads: usize,
}

static STATE: Mutex<State> = Mutex::new(State { calls: 0, threads: 0 });
static CALLS_ENDED: Condvar = Condvar::new();

impl Engine {
    /// The first search of a root leaves the cache alone, so that it costs no more than it would without one. If the root
    /// turns out to be large, the same files are queued for filters straight afterwards, in time for the calls that follow.
    pub(super) fn queue_after<R: Rules, V>(
        &self,
        run: &Run<Walk<R, V>>,
        walk: &Walk<R, V>,
        files_searched: fn(&PageOf<Walk<R, V>>) -> usize,
    ) where
        Walk<R, V>: Job,
    {
        if !self.setup.cache.remembers() || walk.tree.cache.is_some() {
            return;
        }
        let (rules, root, cache) = (Arc::clone(&walk.rules), Arc::clone(&walk.tree.sandbox.root), self.setup.cache);
        let prepare = move |run: &Arc<Run<_>>| {
            let tree = root.open()?.map(|sandbox| Arc::new(Tree::new(sandbox, cache, Purpose::ReadAll)));
            Ok(match tree.filter(|tree| tree.cache.is_some()) {
                Some(tree) => {
                    Prepared::Job(Walk { rules, visitor: Index::InBackground, tree, control: Arc::clone(&run.control) })
                }
                None => Prepared::Answered(Nothing),
            })
        };
        run.on_finish(move |page| {
            if files_searched(page) >= LARGE_ROOT_FILES {
                _ = start(Caller { timeout_ms: QUEUEING_MS, is_blocked: false }, prepare);
            }
        });
    }
}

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
