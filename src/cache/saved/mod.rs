//! The cache on disk. A root's filters lie in a few segments, each a file that never changes once it has its name.
//!
//! Loading a root reads only the segments' indexes. A directory is restored when a search reaches it, and a block is
//! read when a search tests it. What is restored is believed no sooner than anything else: once its stamp is compared.

mod format;
mod load;
mod restore;
mod save;
#[cfg(all(test, unix))]
mod tests;
mod tidy;
mod write;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::sandbox::Root;
pub use load::SavedBlock;
pub use restore::Loaded;
pub use save::save;

pub type SegmentId = NonZeroU16;

/// As `js/core/persist.ts` works it out.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Persist {
    directory: PathBuf,
    is_chosen: bool,
    max_bytes: u64,
}

/// What a root has on disk, as far as this process knows.
#[derive(Default)]
pub struct SavedState {
    /// For each directory that has been looked in.
    loaded: Mutex<Vec<(PathBuf, Arc<Loaded>)>>,
    /// By `SegmentId`, less one. A segment that has been removed leaves its place to a later one.
    segments: Mutex<Vec<Option<Arc<Segment>>>>,
}

struct Segment {
    path: PathBuf,
    filters: usize,
    /// How many of them have been in memory, or were out of date when their directory was restored.
    met: AtomicUsize,
}

impl Persist {
    /// A process has few different settings, so each is kept for good and can then be copied freely.
    /// `None` if the directory lies in `root` and the user did not ask for that.
    pub fn for_root(&self, root: &Root) -> Option<&'static Self> {
        static KNOWN: Mutex<Vec<&Persist>> = Mutex::new(Vec::new());
        let nearest_real = || self.directory.ancestors().find_map(|path| dunce::canonicalize(path).ok());
        if !self.is_chosen && nearest_real().is_none_or(|real| root.given().any(|root| real.starts_with(&root.real))) {
            return None;
        }
        let mut known = KNOWN.lock();
        if !known.contains(&self) {
            known.push(Box::leak(Box::new(self.clone())));
        }
        known.iter().copied().find(|&other| other == self)
    }

    fn folder(&self) -> PathBuf {
        self.directory.join(format::FOLDER)
    }
}

impl SavedState {
    fn register(&self, path: PathBuf, filters: usize, met: usize) -> Option<(SegmentId, Arc<Segment>)> {
        let (mut segments, segment) = (self.segments.lock(), Arc::new(Segment { path, filters, met: met.into() }));
        let place = segments.iter().position(Option::is_none).unwrap_or(segments.len());
        let id = SegmentId::new(u16::try_from(place + 1).ok()?)?;
        let count = segments.len().max(place + 1);
        segments.resize(count, None);
        segments[place] = Some(Arc::clone(&segment));
        Some((id, segment))
    }
}

/// What the names of a root's segments start with. The time of writing follows, so the newest sorts last.
fn prefix_of(root: &Path) -> String {
    format!("{:016x}-", format::checksum(root.as_os_str().as_encoded_bytes()))
}

const FINISHED: &str = ".segment";
