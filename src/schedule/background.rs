//! Makes filters on a thread of its own, only while no call is under way. The thread ends with the backlog.

use parking_lot::{Condvar, Mutex};

use crate::cache::{self, Lesson};
use crate::control::Control;
use crate::sandbox::Opener;
use crate::scan;

struct State {
    calls: usize,
    has_thread: bool,
}

static STATE: Mutex<State> = Mutex::new(State { calls: 0, has_thread: false });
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
        if state.calls == 0 && !state.has_thread && cache::has_backlog() {
            state.has_thread = std::thread::Builder::new().name("globgrep-cache".to_owned()).spawn(work).is_ok();
        } else if state.calls == 0 {
            CALLS_ENDED.notify_one();
        }
    }
}

fn give_way() {
    CALLS_ENDED.wait_while(&mut STATE.lock(), |state| state.calls > 0);
}

fn work() {
    loop {
        give_way();
        if let Some(lesson) = cache::next_lesson() {
            // A panic costs these filters, and no answer.
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| learn(&lesson)));
            continue;
        }
        let mut state = STATE.lock();
        state.has_thread = cache::has_backlog();
        if !state.has_thread {
            return;
        }
    }
}

fn learn(lesson: &Lesson) {
    let Ok(Some(sandbox)) = lesson.root.open() else { return };
    let mut opener = Opener::new(&sandbox);
    for file in lesson.files() {
        give_way();
        if let Ok((handle, stamp)) = opener.file(&lesson.path, file.1)
            && lesson.wants(&stamp)
            && let Some(filter) = scan::filter_of(handle, stamp.size, &Control::default(), give_way)
        {
            lesson.keep_filter(file, stamp, &filter);
        }
    }
}
