//! The directories with files that searches have read and that still lack a filter.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Cache;
use super::dir::CachedDir;
use super::file::FileRef;
use super::filter::Filter;
use super::node::{DirNode, Slot, is_worth_indexing};
use super::proof::Trust;
use super::roots::CachedRoot;
use super::saved;
use super::screen::Screening;
use super::session::Session;
use crate::platform::OpenFile;
use crate::sandbox::{Listing, Opener, Root};

/// How long new filters may wait to be saved while there are more to make.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// One finished job of each root that has filters to save, with the time of its first.
static UNSAVED: Mutex<Vec<(IndexJob, Instant)>> = Mutex::new(Vec::new());
static QUEUE: Mutex<VecDeque<IndexJob>> = Mutex::new(VecDeque::new());

/// One directory whose queued files are to get filters. It keeps no evicted root alive.
pub struct IndexJob {
    cache: Cache,
    on_disk: Arc<Root>,
    path: Vec<u8>,
    root: Weak<CachedRoot>,
    node: Weak<DirNode>,
}

pub fn push(session: &Session, path: &[u8], node: &Arc<DirNode>) {
    QUEUE.lock().push_back(IndexJob {
        cache: session.cache,
        on_disk: Arc::clone(&session.on_disk),
        path: path.to_vec(),
        root: Arc::downgrade(&session.root),
        node: Arc::downgrade(node),
    });
}

impl IndexJob {
    pub fn waiting() -> usize {
        QUEUE.lock().len()
    }

    /// Saves the filters that have waited long enough or, with `all`, every one.
    pub fn save_progress(all: bool) {
        let due: Vec<_> = UNSAVED.lock().extract_if(.., |(_, since)| all || since.elapsed() > SAVE_INTERVAL).collect();
        for (job, _) in due {
            if let Some((root, persist)) = job.root.upgrade().zip(job.cache.persist) {
                _ = saved::save(&root, &job.on_disk.deny, persist);
            }
        }
    }

    fn note_unsaved(self) {
        let is_alike = |(other, _): &(Self, _)| {
            other.root.ptr_eq(&self.root)
                && other.cache.persist == self.cache.persist
                && other.on_disk.deny.fingerprint() == self.on_disk.deny.fingerprint()
        };
        let mut unsaved = UNSAVED.lock();
        if self.cache.persist.is_some() && !unsaved.iter().any(is_alike) {
            unsaved.push((self, Instant::now()));
        }
    }

    pub fn next() -> Option<Self> {
        QUEUE.lock().pop_front()
    }

    /// `build` reads a file of the given size. `give_way` is called before each file.
    pub fn run(self, build: impl Fn(OpenFile, u64) -> Option<Filter>, give_way: impl Fn()) {
        let Some((root, node)) = self.root.upgrade().zip(self.node.upgrade()) else { return };
        let (listing, queued) = take_queued(&node);
        let settled_before = self.cache.settled_before();
        let Ok(Some(sandbox)) = self.on_disk.open() else { return };
        let (dir, mut opener) = (CachedDir { node, trust: Trust::NONE }, Opener::new(&sandbox));
        for index in queued {
            give_way();
            let file =
                FileRef { directory: &self.path, name: listing.name(index), index, screening: Screening::MayMatch };
            if let Ok((handle, stamp)) = opener.file(file.directory, file.name)
                && is_worth_indexing(&root, &stamp, settled_before)
                && let Some(filter) = build(handle, stamp.size)
            {
                dir.keep(&root, settled_before, file, stamp, &filter);
            }
        }
        self.note_unsaved();
    }
}

/// The directory's listing, and the indexes in it of the files that were queued.
fn take_queued(node: &DirNode) -> (Arc<Listing>, Vec<usize>) {
    let mut state = node.write();
    state.is_queued = false;
    let mut queued = Vec::new();
    for (index, slot) in state.slots.iter_mut().enumerate().filter(|(_, slot)| matches!(slot, Slot::Queued)) {
        *slot = Slot::Empty;
        queued.push(index);
    }
    (Arc::clone(&state.listing), queued)
}
