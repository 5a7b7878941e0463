//! The cached roots of the process. They outlive workspaces, so that a workspace per call still gains.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::filter::Content;
use super::node::{DirNode, Slot};
use super::saved::SavedState;
use super::store::FilterStore;
use crate::sandbox::{Deny, subdirectory};

const MAX_ROOTS: usize = 256;

/// Least recently used first. A root is never freed under this lock, because that takes a while.
static ROOTS: Mutex<Vec<Arc<CachedRoot>>> = Mutex::new(Vec::new());

#[derive(PartialEq, Eq)]
pub struct Key {
    pub inode: u64,
    pub device: u64,
    /// A process that gives up its rights must not search with what it read before.
    pub user: u32,
    pub path: PathBuf,
}

pub struct CachedRoot {
    key: Key,
    pub top: Arc<DirNode>,
    pub store: FilterStore,
    pub saved: SavedState,
    is_out_of_watches: AtomicBool,
}

/// Marks a root as the most recently used, and returns whether it is new.
pub fn touch(key: Key) -> (Arc<CachedRoot>, bool) {
    let mut roots = ROOTS.lock();
    let same_path = roots.iter().rposition(|root| root.key.path.as_os_str() == key.path.as_os_str());
    let leaving = same_path.or((roots.len() == MAX_ROOTS).then_some(0)).map(|index| roots.remove(index));
    let known = leaving.clone().filter(|root| root.key == key);
    let is_new = known.is_none();
    let root = known.unwrap_or_else(|| {
        Arc::new(CachedRoot {
            key,
            top: Arc::default(),
            store: FilterStore::default(),
            saved: SavedState::default(),
            is_out_of_watches: false.into(),
        })
    });
    roots.push(Arc::clone(&root));
    drop(roots);
    (root, is_new)
}

pub fn find(key: &Key) -> Option<Arc<CachedRoot>> {
    ROOTS.lock().iter().find(|root| root.key == *key).cloned()
}

pub fn has_any_before(root: &CachedRoot) -> bool {
    comes_later(&ROOTS.lock(), root)
}

/// Drops the least recently used root, if `root` was used after it.
pub fn evict_before(root: &CachedRoot) -> bool {
    let mut roots = ROOTS.lock();
    let evicted = comes_later(&roots, root).then(|| roots.remove(0));
    drop(roots);
    evicted.is_some()
}

fn comes_later(roots: &[Arc<CachedRoot>], root: &CachedRoot) -> bool {
    roots.iter().skip(1).rev().any(|other| std::ptr::eq(&raw const **other, root))
}

impl CachedRoot {
    pub fn path(&self) -> &Path {
        &self.key.path
    }

    pub fn may_watch(&self) -> bool {
        !self.is_out_of_watches.load(Relaxed)
    }

    /// Gives back every watch: the user's editor needs them more.
    pub fn stop_watching(&self) {
        if self.is_out_of_watches.swap(true, Relaxed) {
            return;
        }
        let mut nodes = vec![Arc::clone(&self.top)];
        while let Some(node) = nodes.pop() {
            let mut state = node.write();
            state.watch = None;
            nodes.extend(state.slots.iter().filter_map(Slot::node).cloned());
        }
    }

    /// The files with a filter and the bytes held, without what `deny` hides.
    pub fn measure(&self, deny: &Deny) -> (usize, usize) {
        let (mut files, mut bytes) = (0, self.store.spare_bytes());
        let mut nodes = vec![(Vec::new(), Arc::clone(&self.top))];
        while let Some((path, node)) = nodes.pop() {
            let state = node.read();
            bytes += state.own_bytes();
            for ((name, _), slot) in state.listing.iter().zip(&state.slots) {
                match slot {
                    Slot::Dir(child) if !deny.hides(&path, name, true) => {
                        nodes.push((subdirectory(&path, name), Arc::clone(child)));
                    }
                    Slot::File(record) if !deny.hides(&path, name, false) => {
                        files += usize::from(record.filter.content != Content::Padded);
                        bytes += record.filter.bytes();
                    }
                    _ => {}
                }
            }
        }
        (files, bytes)
    }
}
