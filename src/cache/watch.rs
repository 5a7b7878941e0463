//! The watches of the process, and a tick that orders changes and calls.
//!
//! Each call takes the next tick and marks the directories that have changed with it. What a call has checked stays
//! good until its directory gets a later mark. So a change during a read needs no handling: its mark comes later.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::proof::Trust;
use crate::platform::{Dir, Notifier};

static WATCHER: Mutex<Option<Watcher>> = Mutex::new(None);

struct Watcher {
    notifier: Notifier,
    now: CallTicks,
    /// By the notifier's number. Nested roots share a directory's watch.
    directories: HashMap<i32, Directory>,
}

struct Directory {
    changed: Arc<AtomicU64>,
    users: usize,
}

/// When a call began.
#[derive(Clone, Copy)]
pub struct CallTicks {
    tick: u64,
    /// The last tick at which anything at all may have changed.
    lost_track: u64,
}

pub struct Watch {
    number: i32,
    changed: Arc<AtomicU64>,
    /// The tick of the call that set it.
    pub tick: u64,
}

/// Takes in every change that has finished. `None` if `root` cannot be watched.
pub fn catch_up(root: &Path) -> Option<CallTicks> {
    let mut watcher = WATCHER.lock();
    if watcher.is_none() {
        let now = CallTicks { tick: 0, lost_track: 1 };
        *watcher = Some(Watcher { notifier: Notifier::new().ok()?, now, directories: HashMap::new() });
    }
    let Watcher { notifier, now, directories } = watcher.as_mut()?;
    now.tick += 1;
    let is_all = notifier.drain(|number| {
        if let Some(directory) = directories.get(&number) {
            directory.changed.store(now.tick, Relaxed);
        }
    });
    if !is_all {
        now.lost_track = now.tick;
    }
    (!notifier.has_mount_beneath(root)).then_some(*now)
}

impl Watch {
    pub fn new(dir: &Dir, ticks: CallTicks) -> io::Result<Self> {
        let mut watcher = WATCHER.lock();
        let Watcher { notifier, now, directories } = watcher.as_mut().ok_or(io::ErrorKind::Unsupported)?;
        let number = notifier.add(dir)?;
        let new = || Directory { changed: Arc::new(now.tick.into()), users: 0 };
        let directory = directories.entry(number).or_insert_with(new);
        directory.users += 1;
        Ok(Self { number, changed: Arc::clone(&directory.changed), tick: ticks.tick })
    }

    /// The tick at which the directory was last seen to change.
    pub fn changed(&self) -> u64 {
        self.changed.load(Relaxed)
    }

    /// What the watch adds to the trust that a call has anyway.
    pub fn trust(&self, ticks: CallTicks, unwatched: Trust) -> Trust {
        Trust { quiet_since: self.changed().max(ticks.lost_track), tick: ticks.tick, ..unwatched }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watcher = WATCHER.lock();
        let Some(Watcher { notifier, directories, .. }) = watcher.as_mut() else { return };
        let Some(directory) = directories.get_mut(&self.number) else { return };
        directory.users -= 1;
        if directory.users == 0 {
            directories.remove(&self.number);
            notifier.remove(self.number);
        }
    }
}
