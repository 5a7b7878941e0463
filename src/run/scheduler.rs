//! One job in progress, shared by its reader and the threads that work on it.
//!
//! A streamed job parks while a page waits for its reader: no thread works on it, and its clock stands still.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::order::Order;
use super::{Collector, Job, Output, Page, PageOf, pool};
use crate::control::Control;
use crate::error::{Error, Result, catching};
use crate::platform::ThreadUsage;

/// A job that ends sooner than this is done before a second thread could wake, so none is asked until then.
const TIME_ALONE: Duration = Duration::from_micros(100);
/// How long a pool thread stays with one job while others wait.
const TURN: Duration = Duration::from_millis(2);

pub type Deliver<P> = Box<dyn FnOnce(Result<P>) + Send>;

/// A call whose arguments have been checked.
pub enum Prepared<J: Job> {
    Job(J),
    /// There is nothing more to do.
    Answered(PageOf<J>),
}

pub struct Run<J: Job> {
    pub control: Arc<Control>,
    state: Mutex<State<J>>,
    started: Instant,
}

struct State<J: Job> {
    /// Absent before the job begins, and once it has finished.
    work: Option<Work<J>>,
    failure: Option<Error>,
    /// Tasks under way.
    running: usize,
    /// Threads at work here or on their way.
    workers: usize,
    /// How many there may be. It rises while they wait for the disk, so that more reads are in flight.
    most_workers: usize,
    /// The time that pool threads have spent here.
    served: Duration,
    /// The admission permit, and the guard that pauses indexing. They are given up when the job first parks, or finishes.
    guards: Option<Box<dyn Send>>,
    parked_at: Option<Instant>,
    is_finished: bool,
    is_supervised: bool,
    /// The pages that the reader has yet to ask for.
    ready: VecDeque<Result<PageOf<J>>>,
    reader: Option<Deliver<PageOf<J>>>,
    on_finish: Option<OnFinish<J>>,
}

type OnFinish<J> = Box<dyn FnOnce(&PageOf<J>) + Send>;

struct Work<J: Job> {
    job: Arc<J>,
    order: Order<J::Task, J::Part>,
    collector: J::Collector,
}

impl<J: Job> Run<J> {
    /// It can be read from, and run out of time, before it has begun.
    pub fn new(control: Arc<Control>) -> Arc<Self> {
        let state = State {
            work: None,
            failure: None,
            running: 0,
            workers: 1,
            most_workers: *pool::THREADS,
            served: Duration::ZERO,
            guards: None,
            parked_at: None,
            is_finished: false,
            is_supervised: false,
            ready: VecDeque::new(),
            reader: None,
            on_finish: None,
        };
        Arc::new(Self { control, state: Mutex::new(state), started: Instant::now() })
    }

    /// Begins the job on the pool thread that calls this.
    pub fn begin(self: Arc<Self>, prepared: Result<Prepared<J>>, guards: Box<dyn Send>) {
        let mut state = self.state.lock();
        match prepared {
            _ if state.is_finished => {}
            Ok(Prepared::Job(job)) => {
                let (task, collector) = job.begin();
                state.work = Some(Work { job: Arc::new(job), order: Order::new(task), collector });
                state.guards = Some(guards);
                drop(state);
                self.take_turn();
            }
            Ok(Prepared::Answered(page)) => state.finish_with(Ok(page)),
            Err(error) => state.finish_with(Err(error)),
        }
    }

    /// Asks for the next page. It comes by the deadline, even if the threads that work on it are stuck.
    pub fn next_page(self: &Arc<Self>, deliver: Deliver<PageOf<J>>) {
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
            let run = Arc::downgrade(self);
            pool::supervise(move || run.upgrade().is_some_and(|run| run.look_after()));
        }
    }

    /// `call` gets the last page, unless the job fails. It runs under the lock, so it must be quick.
    pub fn on_finish(&self, call: impl FnOnce(&PageOf<J>) + Send + 'static) {
        self.state.lock().on_finish = Some(Box::new(call));
    }

    /// Ends the job if its time is up, or sends help if work waits behind a long task. Returns whether the reader is
    /// still waiting.
    fn look_after(self: &Arc<Self>) -> bool {
        let mut state = self.state.lock();
        if state.reader.is_some() && self.control.is_over() {
            // Closing a file can block too, so that is left to the pool.
            let remains = state.finish();
            pool::spawn(Duration::ZERO, move || drop(remains));
        } else if state.reader.is_some() && state.running > 0 && state.can_use_another_worker() {
            state.workers += 1;
            self.ask_for_turn(state.served, state.most_workers);
        }
        state.is_supervised = state.reader.is_some();
        state.is_supervised
    }

    fn ask_for_turn(self: &Arc<Self>, served: Duration, most_workers: usize) {
        let run = Arc::clone(self);
        pool::spawn_among(most_workers, served, move || run.take_turn());
    }

    /// One turn of a pool thread.
    fn take_turn(self: Arc<Self>) {
        let mut state = self.state.lock();
        if self.run_tasks(&mut state) {
            return self.ask_for_turn(state.served, state.most_workers);
        }
        state.workers -= 1;
        if state.running > 0 || state.parked_at.is_some() {
            return;
        }
        let is_done = state.work.as_ref().is_none_or(|work| work.order.is_empty());
        if state.ready.is_empty() || is_done || self.control.is_over() {
            let remains = state.finish();
            drop(state);
            drop(remains);
        } else {
            (state.parked_at, state.guards) = (Some(Instant::now()), None);
        }
    }

    /// Runs tasks until none can start. Returns true if it left off for another job.
    fn run_tasks(self: &Arc<Self>, state: &mut MutexGuard<State<J>>) -> bool {
        let Some(job) = state.work.as_ref().map(|work| Arc::clone(&work.job)) else { return false };
        let (mut worker, mut output) = (job.worker(), Output::new());
        let (mut turn_began, mut usage) = (Instant::now(), None);
        while state.ready.is_empty() && !self.control.is_over() {
            let Some((ticket, task)) = state.work.as_mut().and_then(|work| work.order.take()) else { break };
            state.running += 1;
            let recruits = state.can_use_another_worker() && self.started.elapsed() > TIME_ALONE;
            state.workers += usize::from(recruits);
            let (served, most_workers) = (state.served, state.most_workers);
            let (result, turn_time) = MutexGuard::unlocked(state, || {
                if recruits {
                    self.ask_for_turn(served, most_workers);
                }
                let result = catching(|| {
                    job.run(task, &mut worker, &mut output);
                    Ok(())
                });
                (result, turn_began.elapsed())
            });
            state.running -= 1;
            let Some(work) = &mut state.work else { break };
            work.order.fill(ticket, output.drain());
            state.failure = state.failure.take().or(result.err());
            if state.failure.is_some() || state.collect() {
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
}

impl<J: Job> State<J> {
    fn can_use_another_worker(&self) -> bool {
        self.workers < self.most_workers && self.work.as_ref().is_some_and(|work| work.order.has_spare_work())
    }

    /// Moves finished parts to the collector, and returns whether that has all it wants.
    fn collect(&mut self) -> bool {
        let Some(Work { job, order, collector }) = &mut self.work else { return false };
        while let Some(part) = (!collector.is_full()).then(|| order.pop_done()).flatten() {
            collector.add(part, &mut |page| self.ready.push_back(Ok(page)));
        }
        if let Some(task) = order.is_empty().then(|| job.next_task(collector)).flatten() {
            *order = Order::new(task);
        }
        let is_full = collector.is_full();
        self.hand_over();
        is_full
    }

    /// Returns what is left of the job, with its open files, to be dropped outside the lock.
    fn finish(&mut self) -> Option<impl Send + use<J>> {
        if self.is_finished {
            return None;
        }
        let (page, remains) = match self.work.take() {
            Some(Work { job, order, collector }) => (collector.finish(!order.is_empty()), Some((job, order))),
            None => (Page::timed_out(), None),
        };
        let failure = self.failure.take();
        self.finish_with(failure.map_or(Ok(page), Err));
        remains
    }

    fn finish_with(&mut self, last: Result<PageOf<J>>) {
        (self.is_finished, self.guards) = (true, None);
        if let Some((call, page)) = self.on_finish.take().zip(last.as_ref().ok()) {
            call(page);
        }
        self.ready.push_back(last);
        self.hand_over();
    }

    fn hand_over(&mut self) {
        if self.reader.is_some() && self.ready.is_empty() {
            self.ready.extend(self.work.as_mut().and_then(|work| work.collector.take_early()).map(Ok));
        }
        if let Some(deliver) = self.reader.take_if(|_| !self.ready.is_empty())
            && let Some(page) = self.ready.pop_front()
        {
            deliver(page);
        }
    }
}
