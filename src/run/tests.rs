use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use super::*;
use crate::control::Control;
use crate::error::{Code, Result};

/// A job whose tasks are closures, and whose result is text. With `is_streamed`, each part is a page.
struct Script {
    first: fn(&mut Texts),
    is_streamed: bool,
}

struct Task(Box<dyn FnOnce(&mut Texts) + Send>);
type Texts = Output<Task, String>;

struct Joiner(String, bool);

impl Job for Script {
    type Task = Task;
    type Part = String;
    type Collector = Joiner;
    type Worker<'a> = ();

    fn begin(&self) -> (Task, Joiner) {
        (Task(Box::new(self.first)), Joiner(String::new(), self.is_streamed))
    }

    fn worker(&self) {}

    fn run(&self, task: Task, (): &mut (), output: &mut Texts) {
        task.0(output);
    }
}

impl Part for String {
    fn bytes(&self) -> usize {
        self.len()
    }

    fn append(&mut self, next: Self) {
        self.push_str(&next);
    }
}

impl Collector for Joiner {
    type Part = String;
    type Page = String;

    fn add(&mut self, part: String, send: &mut dyn FnMut(String)) {
        if self.1 && !part.is_empty() { send(part) } else { self.0 += &part }
    }

    fn finish(self, has_work_left: bool) -> String {
        if has_work_left { Page::timed_out() } else { self.0 }
    }
}

impl Page for String {
    fn timed_out() -> Self {
        "timed out".to_owned()
    }
}

fn start(first: fn(&mut Texts), is_streamed: bool) -> Arc<Run<Script>> {
    let run = Run::new(Arc::default());
    let begun = Arc::clone(&run);
    pool::spawn(Duration::ZERO, move || begun.begin(Ok(Prepared::Job(Script { first, is_streamed })), Box::new(())));
    run
}

fn next_page(run: &Arc<Run<Script>>) -> Result<String> {
    let (sender, page) = std::sync::mpsc::channel();
    run.next_page(Box::new(move |answer| _ = sender.send(answer)));
    page.recv_timeout(Duration::from_secs(30)).unwrap()
}

fn says_done(output: &mut Texts) {
    output.part().push_str("done");
}

#[test]
fn a_panic_is_an_internal_error_and_the_next_call_works() {
    // More panics than the pool has threads.
    for _ in 0..=*pool::THREADS {
        let error = next_page(&start(|_| panic!("a fault"), false)).unwrap_err();
        assert!(error.code == Code::Internal && error.message.contains("a fault"), "{error:?}");
        assert_eq!(next_page(&start(says_done, false)).unwrap(), "done");
    }
}

#[test]
fn a_call_whose_thread_is_stuck_still_ends_at_its_deadline() {
    // Nobody ever begins this run.
    assert_eq!(next_page(&Run::new(Arc::new(Control::new(10.0)))).unwrap(), "timed out");
}

#[test]
fn stuck_threads_do_not_starve_a_later_call() {
    let gate = Arc::new(parking_lot::RwLock::new(()));
    let closed = gate.write();
    let (sender, stuck) = std::sync::mpsc::channel();
    for (gate, sender) in vec![(Arc::clone(&gate), sender); *pool::THREADS] {
        pool::spawn(Duration::ZERO, move || drop((sender.send(()), gate.read())));
    }
    assert_eq!(stuck.iter().take(*pool::THREADS).count(), *pool::THREADS);
    assert_eq!(next_page(&start(says_done, false)).unwrap(), "done");
    drop(closed);
}

#[test]
fn work_that_waits_behind_a_long_task_gets_another_thread() {
    // No task ends until all are under way.
    let meet = |output: &mut Texts| {
        let count = pool::THREADS.min(2);
        for barrier in std::iter::repeat_n(Arc::new(Barrier::new(count)), count) {
            output.defer(Task(Box::new(move |_| _ = barrier.wait())));
        }
        says_done(output);
    };
    assert_eq!(next_page(&start(meet, false)).unwrap(), "done");
}

#[test]
fn a_stream_parks_a_little_ahead_of_its_reader() {
    static PAGES_MADE: AtomicUsize = AtomicUsize::new(0);
    fn endless(output: &mut Texts) {
        PAGES_MADE.fetch_add(1, Relaxed);
        says_done(output);
        output.defer(Task(Box::new(endless)));
    }
    let run = start(endless, true);
    assert_eq!([(); 3].map(|()| next_page(&run).unwrap()), ["done"; 3]);
    std::thread::sleep(Duration::from_millis(50));
    assert!(PAGES_MADE.load(Relaxed) <= 5);
}
