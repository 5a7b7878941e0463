//! One search in progress, shared by the threads that work on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::order::Order;
use super::pool;
use super::task::{Output, Task};
use crate::error::{Error, Result, catching};
use crate::page::{Answer, Page};
use crate::query::Query;
use crate::sandbox::Opener;

/// A search that ends sooner than this is done before another thread could wake.
const SOLO: Duration = Duration::from_micros(100);
/// How long a pool thread stays with one search while others wait.
const TURN: Duration = Duration::from_millis(2);

pub type Deliver = Box<dyn FnOnce(Result<Answer>) + Send>;

struct Search {
    state: Mutex<State>,
    /// Wakes the calling thread of a synchronous search.
    changed: Condvar,
    started: Instant,
}

struct State {
    /// Gone once the search has ended, so that a helper who comes late holds no handle open.
    query: Option<Arc<Query>>,
    order: Order,
    page: Page,
    failure: Option<Error>,
    running: usize,
    /// Threads at work here or on their way.
    workers: usize,
    /// Absent if the calling thread waits for the answer.
    deliver: Option<Deliver>,
}

/// Searches on the calling thread, with help from the pool if it takes a while.
pub fn run_here(query: Query) -> Result<Answer> {
    let search = Search::new(query, None);
    let mut state = search.state.lock();
    loop {
        search.work(&mut state, false);
        if state.running == 0 {
            return state.finish();
        }
        search.changed.wait(&mut state);
    }
}

/// Starts a search on the pool thread that calls this.
pub fn run_on_pool(query: Query, deliver: Deliver) {
    Search::new(query, Some(deliver)).help();
}

impl Search {
    fn new(query: Query, deliver: Option<Deliver>) -> Arc<Self> {
        let (order, page) = (Order::new(Task::Start), Page::new(&query.request));
        let state = State { query: Some(Arc::new(query)), order, page, failure: None, running: 0, workers: 1, deliver };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::new(), started: Instant::now() })
    }

    /// One turn of a pool thread.
    fn help(self: Arc<Self>) {
        let mut state = self.state.lock();
        if self.work(&mut state, true) {
            drop(state);
            pool::spawn(move || self.help());
            return;
        }
        state.workers -= 1;
        if state.running == 0 {
            self.changed.notify_one();
            if let Some(deliver) = state.deliver.take() {
                let answer = catching(|| state.finish());
                drop(state);
                deliver(answer);
            }
        }
    }

    /// Runs tasks until none can start. With `takes_turns`, returns true if it left off for another search.
    fn work(self: &Arc<Self>, state: &mut MutexGuard<State>, takes_turns: bool) -> bool {
        let Some(query) = state.query.clone() else { return false };
        let mut opener = Opener::new(&query.sandbox);
        let mut output = Output::default();
        let mut turn_began = Instant::now();
        while let Some((place, task)) = (!query.control.is_over()).then(|| state.order.take()).flatten() {
            state.running += 1;
            let recruit = self.share_work(state);
            let (result, turn_over) = MutexGuard::unlocked(state, || {
                if recruit {
                    let search = Arc::clone(self);
                    pool::spawn(move || search.help());
                }
                let result = catching(|| {
                    task.run(&query, &mut opener, &mut output);
                    Ok(())
                });
                let is_due = takes_turns && turn_began.elapsed() > TURN;
                if is_due {
                    turn_began = Instant::now();
                }
                (result, is_due && pool::is_contended())
            });
            state.running -= 1;
            state.order.fill(place, &mut output);
            state.failure = state.failure.take().or(result.err());
            if state.failure.is_some() || state.commit() {
                query.control.stop();
            }
            if turn_over {
                self.changed.notify_one();
                return true;
            }
        }
        false
    }

    /// Wakes the caller if there is work to spare, and returns whether to ask the pool for another thread.
    fn share_work(&self, state: &mut State) -> bool {
        if !state.order.has_spare_work() {
            return false;
        }
        self.changed.notify_one();
        let recruit = state.workers < *pool::THREADS && self.started.elapsed() > SOLO;
        state.workers += usize::from(recruit);
        recruit
    }
}

impl State {
    /// Moves finished chunks to the page, and returns whether that is full.
    fn commit(&mut self) -> bool {
        while let Some(chunk) = (!self.page.is_full()).then(|| self.order.pop_done()).flatten() {
            _ = self.page.commit(chunk);
        }
        if self.order.is_empty() && !self.page.dated.is_empty() {
            self.order = Order::new(Task::Sort(std::mem::take(&mut self.page.dated)));
        }
        self.page.is_full()
    }

    fn finish(&mut self) -> Result<Answer> {
        self.query = None;
        let work_left = !std::mem::replace(&mut self.order, Order::new(Task::Unfinished)).is_empty();
        let answer = std::mem::take(&mut self.page).finish(work_left);
        self.failure.take().map_or(Ok(answer), Err)
    }
}
