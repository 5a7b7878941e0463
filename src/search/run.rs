//! One search in progress, shared by the threads that work on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::context::Context;
use super::order::Order;
use super::output::Output;
use super::page::{Answer, Page};
use super::sort::Dated;
use super::task::Task;
use crate::error::{Error, Result, catching};
use crate::pool;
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
    context: Option<Arc<Context>>,
    order: Order,
    page: Page,
    /// The entries of a search in order of time, until the walk has found them all.
    dated: Vec<Dated>,
    failure: Option<Error>,
    running: usize,
    /// Threads at work here or on their way.
    workers: usize,
    /// Absent if the calling thread waits for the answer.
    deliver: Option<Deliver>,
}

/// Searches on the calling thread, with help from the pool if it takes a while.
pub fn run_here(context: Context) -> Result<Answer> {
    Search::new(context, Task::Start, None).run()
}

/// Starts a search on the pool thread that calls this.
pub fn run_on_pool(context: Context, deliver: Deliver) {
    Search::new(context, Task::Start, Some(deliver)).help();
}

impl Search {
    fn new(context: Context, first: Task, deliver: Option<Deliver>) -> Arc<Self> {
        let (order, page) = (Order::new(first), Page::new(context.query.offset, context.query.limit));
        let state = State {
            context: Some(Arc::new(context)),
            order,
            page,
            dated: Vec::new(),
            failure: None,
            running: 0,
            workers: 1,
            deliver,
        };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::new(), started: Instant::now() })
    }

    /// The part of the calling thread.
    fn run(self: Arc<Self>) -> Result<Answer> {
        let mut state = self.state.lock();
        loop {
            self.work(&mut state, false);
            if state.running == 0 {
                return state.finish();
            }
            self.changed.wait(&mut state);
        }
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
        let Some(context) = state.context.clone() else { return false };
        let mut opener = Opener::new(&context.sandbox);
        let mut output = Output::default();
        let mut turn_began = Instant::now();
        while let Some((ticket, task)) = (!context.control.is_over()).then(|| state.order.take()).flatten() {
            state.running += 1;
            let recruit = self.share_work(state);
            let (result, turn_over) = MutexGuard::unlocked(state, || {
                if recruit {
                    let search = Arc::clone(self);
                    pool::spawn(move || search.help());
                }
                let result = catching(|| {
                    task.run(&context, &mut opener, &mut output);
                    Ok(())
                });
                let is_due = takes_turns && turn_began.elapsed() > TURN;
                if is_due {
                    turn_began = Instant::now();
                }
                (result, is_due && pool::is_contended())
            });
            state.running -= 1;
            state.order.fill(ticket, output.drain());
            state.failure = state.failure.take().or(result.err());
            if state.failure.is_some() || state.commit() {
                context.control.stop();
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
        while let Some(mut done) = (!self.page.is_full()).then(|| self.order.pop_done()).flatten() {
            self.page.commit(done.chunk);
            self.dated.append(&mut done.dated);
        }
        if self.order.is_empty() && !self.dated.is_empty() {
            self.order = Order::new(Task::Sort(std::mem::take(&mut self.dated)));
        }
        self.page.is_full()
    }

    fn finish(&mut self) -> Result<Answer> {
        self.context = None;
        let work_left = !std::mem::replace(&mut self.order, Order::new(Task::Unfinished)).is_empty();
        let answer = std::mem::take(&mut self.page).finish(work_left);
        self.failure.take().map_or(Ok(answer), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cache::Screening;
    use crate::error::Code;
    use crate::search::listed::{ListedDir, Selected};
    use crate::search::testing::context;
    use crate::test_tree::TestTree;

    /// Names an entry that its listing does not have.
    fn faulty_task() -> Task {
        let dir = Arc::new(ListedDir { path: Vec::new(), linked: None, listing: Arc::default(), cached: None });
        let screening = Screening::MayMatch;
        Task::Read(vec![Selected { dir, index: 1, linked: None, is_directory: false, is_path: false, screening }])
    }

    #[test]
    fn a_panic_is_an_internal_error_and_the_next_call_works() {
        let tree = TestTree::of_hits("file");
        let query = || context(&tree, serde_json::json!({ "patterns": ["hit"] }));
        let here = |first| Search::new(query(), first, None).run();
        let on_pool = |first| {
            let (sender, answer) = std::sync::mpsc::channel();
            let search = Search::new(query(), first, Some(Box::new(move |answer| _ = sender.send(answer))));
            pool::spawn(move || search.help());
            answer.recv_timeout(Duration::from_secs(30)).unwrap()
        };
        // More panics than the pool has threads.
        for run in [&here as &dyn Fn(Task) -> _, &on_pool].repeat(*pool::THREADS + 1) {
            let error = run(faulty_task()).err().unwrap();
            assert!(error.code == Code::Internal && error.message.contains("index out of bounds"), "{error:?}");
            assert_eq!(run(Task::Start).unwrap().pieces.len(), 1);
        }
    }
}
