use serde_json::json;

use super::*;
use crate::cache::Screening;
use crate::error::Code;
use crate::search::listed::{ListedDir, Selected};
use crate::search::testing::{context, entries, search};
use crate::test_tree::TestTree;

fn next_page(search: &Arc<Search>) -> Result<Answer> {
    let (sender, page) = std::sync::mpsc::channel();
    search.next_page(Box::new(move |answer| _ = sender.send(answer)));
    page.recv_timeout(Duration::from_secs(30)).unwrap()
}

fn start(context: Context, first: Task) -> Arc<Search> {
    let search = Search::new(Arc::clone(&context.control));
    search.state.lock().order = Order::new(first);
    let started = Arc::clone(&search);
    pool::spawn(Duration::ZERO, move || started.run_on_pool(Ok(Prepared::Search(Box::new(context))), Box::new(())));
    search
}

/// Names an entry that its listing does not have.
fn faulty_task() -> Task {
    let dir = Arc::new(ListedDir { path: Vec::new(), linked: None, listing: Arc::default(), cached: None });
    let screening = Screening::MayMatch;
    Task::Read(vec![Selected { dir, index: 1, linked: None, is_directory: false, is_path: false, screening }])
}

#[test]
fn a_panic_is_an_internal_error_and_the_next_call_works() {
    let tree = TestTree::of_hits("file");
    let context = || context(&tree, json!({ "patterns": ["hit"] }));
    let run = |first| next_page(&start(context(), first));
    // More panics than the pool has threads.
    for _ in 0..=*pool::THREADS {
        let error = run(faulty_task()).err().unwrap();
        assert!(error.code == Code::Internal && error.message.contains("index out of bounds"), "{error:?}");
        assert_eq!(entries(&run(Task::Start).unwrap()).len(), 1);
    }
}

#[test]
fn a_call_whose_thread_is_stuck_still_ends_at_its_deadline() {
    // Nobody ever begins this search.
    assert!(next_page(&Search::new(Arc::new(Control::new(10.0)))).unwrap().outcome.timed_out);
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
    let tree = TestTree::of_hits("file");
    assert_eq!(
        entries(&next_page(&start(context(&tree, json!({ "patterns": ["hit"] })), Task::Start)).unwrap()).len(),
        1
    );
    drop(closed);
}

#[test]
fn work_that_waits_behind_a_long_task_gets_another_thread() {
    let tree = TestTree::of_hits("file");
    let context = context(&tree, json!({ "patterns": ["hit"] }));
    let search = Search::new(Arc::clone(&context.control));
    let mut state = search.state.lock();
    state.begin(Ok(Prepared::Search(Box::new(context))));
    // The first worker is in a task that never ends.
    (state.running, state.most_workers) = (1, 2);
    drop(state);
    search.next_page(Box::new(drop));
    let began = Instant::now();
    while !search.state.lock().order.is_empty() {
        assert!(began.elapsed() < Duration::from_secs(30));
        std::thread::yield_now();
    }
}

#[test]
fn a_stream_parks_a_little_ahead_of_its_reader() {
    let tree = TestTree::new(&[("f", &"hit\n".repeat(500_000))]);
    let search = start(context(&tree, json!({ "patterns": ["hit"], "streamed": true })), Task::Start);
    assert!(!next_page(&search).unwrap().is_last);
    while search.state.lock().parked_at.is_none() {
        assert!(!search.state.lock().is_finished);
        std::thread::yield_now();
    }
    assert!(search.state.lock().ready.len() <= 2);
}

#[test]
fn every_offset_gives_the_same_entries_as_slicing_the_whole() {
    let tree = TestTree::new(&[("a", "hit\nhit\n"), ("b", "none\n"), ("c/d", "hit\nx\nhit\nhit\n"), ("e", "hit\n")]);
    let whole = search(&tree, json!({ "patterns": ["hit"], "before": 1 }));
    for offset in 0..=6 {
        let page = search(&tree, json!({ "patterns": ["hit"], "before": 1, "offset": offset }));
        assert_eq!((entries(&page), page.outcome.files_searched), (entries(&whole)[offset..].to_vec(), 4));
    }
}
