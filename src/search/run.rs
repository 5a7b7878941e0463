//! One search in progress, shared by its caller and the threads that work on it.
//!
//! A streamed search parks while a page waits for its reader: no thread works on it, and its clock stands still.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::answer::Answer;
use super::context::Context;
use super::order::Order;
use super::output::Output;
use super::page::Page;
use super::sort::Ranked;
use super::task::Task;
use crate::cache::FilterBuilder;
use crate::control::Control;
use crate::error::{Error, Result, catching};
use crate::platform::ThreadUsage;
use crate::pool;
use crate::query::Operation;
use crate::sandbox::Opener;

/// A search that ends sooner than this is done before another thread could wake.
const SOLO: Duration = Duration::from_micros(100);
/// So is the listing of this many directories.
const SOLO_LISTINGS: usize = 3;
/// About as long as a large directory takes to list.
const LINGER: Duration = Duration::from_micros(200);
/// How long a pool thread stays with one search while others wait.
const TURN: Duration = Duration::from_millis(2);

pub type Deliver = Box<dyn FnOnce(Result<Answer>) + Send>;

/// A call whose arguments have been checked.
pub enum Prepared {
    Search(Box<Context>),
    /// There is nothing to walk.
    Answered(Answer),
    /// It ended before it began.
    Ended,
}

pub struct Search {
    control: Arc<Control>,
    state: Mutex<State>,
    started: Instant,
    /// It changes only under the lock, and is read without it.
    tasks_ended: AtomicUsize,
}

struct State {
    /// Absent before the search begins, and once it has finished.
    context: Option<Arc<Context>>,
    order: Order,
    page: Page,
    /// The entries of a ranked search, until the walk has found them all.
    ranked: Vec<Ranked>,
    failure: Option<Error>,
    /// Tasks under way.
    running: usize,
    /// Threads at work here or on their way.
    workers: usize,
    /// How many there may be. It rises while they wait for the disk, so that more reads are in flight.
    most_workers: usize,
    /// The time that pool threads have spent here.
    served: Duration,
    /// The caller's rights, which are given up when the search first parks, or finishes.
    held: Option<Box<dyn Send>>,
    parked_at: Option<Instant>,
    is_finished: bool,
    is_supervised: bool,
    /// The pages that the reader has yet to ask for.
    ready: VecDeque<Result<Answer>>,
    reader: Option<Deliver>,
    /// Gets the number of files that were searched.
    on_finish: Option<Box<dyn FnOnce(usize) + Send>>,
}

impl Search {
    /// It can be read from, and run out of time, before it has begun.
    pub fn new(control: Arc<Control>) -> Arc<Self> {
        let state = State {
            context: None,
            order: Order::new(Task::Start),
            page: Page::default(),
            ranked: Vec::new(),
            failure: None,
            running: 0,
            workers: 1,
            most_workers: *pool::THREADS,
            served: Duration::ZERO,
            held: None,
            parked_at: None,
            is_finished: false,
            is_supervised: false,
            ready: VecDeque::new(),
            reader: None,
            on_finish: None,
        };
        Arc::new(Self { control, state: Mutex::new(state), started: Instant::now(), tasks_ended: 0.into() })
    }

    /// Begins the search on the pool thread that calls this.
    pub fn run_on_pool(self: Arc<Self>, prepared: Result<Prepared>, held: Box<dyn Send>) {
        let mut state = self.state.lock();
        if !state.is_finished {
            state.held = Some(held);
            state.begin(prepared);
            drop(state);
            self.take_turn();
        }
    }

    /// Asks for the next page. It comes by the deadline, even if the threads that work on it are stuck.
    pub fn next_page(self: &Arc<Self>, deliver: Deliver) {
        let mut state = self.state.lock();
        state.reader = Some(deliver);
        state.hand_over();
        if state.ready.is_empty()
            && let Some(parked_at) = state.parked_at.take()
        {
            self.control.extend(parked_at.elapsed());
            state.workers += 1;
            self.ask_for_turn(state.served, state.most_workers);
        }
        if state.reader.is_some() && !std::mem::replace(&mut state.is_supervised, true) {
            let search = Arc::downgrade(self);
            pool::supervise(move || search.upgrade().is_some_and(|search| search.look_after()));
        }
    }

    /// Blocks the calling thread until the next page is there.
    pub fn wait_for_page(self: &Arc<Self>) -> Result<Answer> {
        let (sender, page) = std::sync::mpsc::sync_channel(1);
        self.next_page(Box::new(move |answer| _ = sender.send(answer)));
        page.recv().expect("the search keeps its reader until it has a page")
    }

    pub fn on_finish(&self, call: impl FnOnce(usize) + Send + 'static) {
        self.state.lock().on_finish = Some(Box::new(call));
    }

    pub fn stop(&self) {
        self.control.stop();
    }

    /// Ends the search if its time is up, or sends help if work waits behind a long task. Returns whether the reader is
    /// still waiting.
    fn look_after(self: &Arc<Self>) -> bool {
        let mut state = self.state.lock();
        if state.reader.is_some() && self.control.is_over() {
            // Closing a file can block too, so that is left to the pool.
            let files = (state.context.take(), std::mem::replace(&mut state.order, Order::new(Task::Unfinished)));
            state.finish();
            pool::spawn(Duration::ZERO, move || drop(files));
        } else if state.reader.is_some() && state.is_short_of_workers() {
            state.workers += 1;
            self.ask_for_turn(state.served, state.most_workers);
        }
        state.is_supervised = state.reader.is_some();
        state.is_supervised
    }

    fn ask_for_turn(self: &Arc<Self>, served: Duration, most_workers: usize) {
        let search = Arc::clone(self);
        pool::spawn_among(most_workers, served, move || search.take_turn());
    }

    /// One turn of a pool thread.
    fn take_turn(self: Arc<Self>) {
        self.work_for_a_turn();
        FilterBuilder::free_spare();
    }

    fn work_for_a_turn(self: Arc<Self>) {
        let mut state = self.state.lock();
        loop {
            if self.work(&mut state) {
                return self.ask_for_turn(state.served, state.most_workers);
            }
            if !self.linger(&mut state) {
                break;
            }
        }
        state.workers -= 1;
        if state.running > 0 || state.parked_at.is_some() {
            return;
        }
        if state.ready.is_empty() || state.order.is_empty() || self.control.is_over() {
            state.finish();
        } else {
            (state.parked_at, state.held) = (Some(Instant::now()), None);
        }
    }

    /// With no task left to take, stays awake a little for what those under way may leave. Returns whether one ended.
    fn linger(&self, state: &mut MutexGuard<State>) -> bool {
        if state.running == 0 || state.order.waiting() > 0 || state.workers > *pool::THREADS {
            return false;
        }
        let (began, ended) = (Instant::now(), self.tasks_ended.load(Relaxed));
        let has_one_ended = || self.tasks_ended.load(Relaxed) != ended;
        MutexGuard::unlocked(state, || {
            while !has_one_ended() && began.elapsed() < LINGER && !pool::is_contended() {
                std::thread::yield_now();
            }
        });
        has_one_ended()
    }

    /// Runs tasks until none can start. Returns true if it left off for another search.
    fn work(self: &Arc<Self>, state: &mut MutexGuard<State>) -> bool {
        let Some(context) = state.context.clone() else { return false };
        let mut opener = Opener::new(&context.sandbox);
        let mut output = Output::default();
        let (mut turn_began, mut usage) = (Instant::now(), None);
        while state.ready.is_empty() && !self.control.is_over() {
            let is_past_offset = state.page.to_skip() == 0;
            let Some((ticket, task)) = state.order.take(is_past_offset) else { break };
            state.running += 1;
            let (recruit, served, most_workers) = (self.share_work(state, &context), state.served, state.most_workers);
            let (result, turn_time) = MutexGuard::unlocked(state, || {
                if recruit {
                    self.ask_for_turn(served, most_workers);
                }
                let result = catching(|| {
                    task.run(&context, &mut opener, &mut output);
                    Ok(())
                });
                (result, turn_began.elapsed())
            });
            state.running -= 1;
            self.tasks_ended.fetch_add(1, Relaxed);
            if state.is_finished {
                break;
            }
            state.order.fill(ticket, output.drain());
            state.failure = state.failure.take().or(result.err());
            if state.failure.is_some() || state.commit(&context) {
                self.control.stop();
            }
            if turn_time > TURN {
                let earlier = std::mem::replace(&mut usage, ThreadUsage::now());
                if let Some((now, earlier)) = usage.zip(earlier) {
                    state.most_workers = pool::workers_after(state.most_workers, now.was_waiting(earlier, turn_time));
                }
                (state.served, turn_began) = (state.served + turn_time, Instant::now());
                // One too many leaves, but never the last that is at work.
                if state.workers > state.most_workers && state.running > 0 {
                    break;
                }
                if pool::is_contended() {
                    return true;
                }
            }
        }
        false
    }

    /// Whether to ask the pool for another thread.
    fn share_work(&self, state: &mut State, context: &Context) -> bool {
        if !state.order.has_spare_work() {
            return false;
        }
        let is_nearly_done =
            matches!(context.query.operation, Operation::List) && state.order.waiting() <= SOLO_LISTINGS;
        // If they are slow after all, the supervisor sends help.
        let alone_for = if is_nearly_done && state.is_supervised { TURN } else { SOLO };
        let recruit = state.workers < state.most_workers && self.started.elapsed() > alone_for;
        state.workers += usize::from(recruit);
        recruit
    }
}

impl State {
    fn begin(&mut self, prepared: Result<Prepared>) {
        match prepared {
            Ok(Prepared::Search(context)) => {
                self.page = Page::new(&context.query);
                self.context = Some(context.into());
            }
            Ok(Prepared::Answered(answer)) => self.finish_with(Ok(answer)),
            Ok(Prepared::Ended) => self.finish(),
            Err(error) => self.finish_with(Err(error)),
        }
    }

    fn is_short_of_workers(&self) -> bool {
        self.running > 0 && self.workers < self.most_workers && self.order.has_spare_work()
    }

    /// Moves finished chunks to the page, and returns whether the search has all that it wants.
    fn commit(&mut self, context: &Context) -> bool {
        while let Some(mut done) = (!self.page.is_full()).then(|| self.order.pop_done()).flatten() {
            self.page.commit(done.chunk, |full| self.ready.push_back(Ok(full)));
            self.ranked.append(&mut done.ranked);
        }
        if self.order.is_empty() && !self.ranked.is_empty() {
            self.order = Order::new(Task::Sort(std::mem::take(&mut self.ranked)));
        }
        if context.query.paging.offset > 0 {
            context.to_skip.store(self.page.to_skip(), Relaxed);
        }
        if self.page.lists_no_more_links() {
            context.lists_links.store(false, Relaxed);
        }
        self.hand_over();
        self.page.is_full()
    }

    fn finish(&mut self) {
        if !self.is_finished {
            let work_left = !std::mem::replace(&mut self.order, Order::new(Task::Unfinished)).is_empty();
            let answer = std::mem::take(&mut self.page).finish(work_left);
            let failure = self.failure.take();
            self.finish_with(failure.map_or(Ok(answer), Err));
        }
    }

    fn finish_with(&mut self, last: Result<Answer>) {
        (self.is_finished, self.context, self.held) = (true, None, None);
        if let Some((call, answer)) = self.on_finish.take().zip(last.as_ref().ok()) {
            call(answer.outcome.files_searched);
        }
        self.ready.push_back(last);
        self.hand_over();
    }

    fn hand_over(&mut self) {
        if self.reader.is_some() && self.ready.is_empty() {
            self.ready.extend(self.page.turn_early().map(Ok));
        }
        if let Some(deliver) = self.reader.take_if(|_| !self.ready.is_empty())
            && let Some(page) = self.ready.pop_front()
        {
            deliver(page);
        }
    }
}

#[cfg(test)]
#[path = "run_tests.rs"]
mod tests;
