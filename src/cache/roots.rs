//! The cached roots of the process. They outlive workspaces, so that a workspace per call still gains.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::node::{Node, Slot};
use super::shelf::Stock;
use crate::ignore::Deny;
use crate::sandbox::subdirectory;

const MAX_ROOTS: usize = 256;

/// Least recently used first. A tree is never freed under this lock, because that takes a while.
static TREES: Mutex<Vec<Arc<Tree>>> = Mutex::new(Vec::new());

#[derive(PartialEq, Eq)]
pub struct Key {
    pub inode: u64,
    pub device: u64,
    /// A process that gives up its rights must not search with what it read before.
    pub user: u32,
    pub path: PathBuf,
}

pub struct Tree {
    key: Key,
    pub top: Arc<Node>,
    pub stock: Stock,
    is_out_of_watches: AtomicBool,
}

/// Marks a root as the most recently used, and returns whether it is new.
pub fn touch(key: Key) -> (Arc<Tree>, bool) {
    let mut trees = TREES.lock();
    let same_path = trees.iter().rposition(|tree| tree.key.path.as_os_str() == key.path.as_os_str());
    let leaving = same_path.or((trees.len() == MAX_ROOTS).then_some(0)).map(|index| trees.remove(index));
    let known = leaving.clone().filter(|tree| tree.key == key);
    let is_new = known.is_none();
    let tree = known.unwrap_or_else(|| {
        Arc::new(Tree { key, top: Arc::default(), stock: Stock::default(), is_out_of_watches: false.into() })
    });
    trees.push(Arc::clone(&tree));
    drop(trees);
    (tree, is_new)
}

pub fn find(key: &Key) -> Option<Arc<Tree>> {
    TREES.lock().iter().find(|tree| tree.key == *key).cloned()
}

pub fn has_any_before(tree: &Tree) -> bool {
    comes_later(&TREES.lock(), tree)
}

/// Drops the least recently used root, if `tree` was used after it.
pub fn evict_before(tree: &Tree) -> bool {
    let mut trees = TREES.lock();
    let evicted = comes_later(&trees, tree).then(|| trees.remove(0));
    drop(trees);
    evicted.is_some()
}

fn comes_later(trees: &[Arc<Tree>], tree: &Tree) -> bool {
    trees.iter().skip(1).rev().any(|other| std::ptr::eq(&raw const **other, tree))
}

impl Tree {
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
            let mut contents = node.write();
            contents.watch = None;
            nodes.extend(contents.slots.iter().filter_map(Slot::node).cloned());
        }
    }

    /// The files with a filter and the bytes held, without what `deny` hides.
    pub fn measure(&self, deny: &Deny) -> (usize, usize) {
        let (mut files, mut bytes) = (0, self.stock.spare_bytes());
        let mut nodes = vec![(Vec::new(), Arc::clone(&self.top))];
        while let Some((path, node)) = nodes.pop() {
            let contents = node.read();
            bytes += contents.own_bytes();
            for ((name, _), slot) in contents.listing.iter().zip(&contents.slots) {
                match slot {
                    Slot::Dir(child) if !deny.hides(&path, name, true) => {
                        nodes.push((subdirectory(&path, name), Arc::clone(child)));
                    }
                    Slot::File(record) if !deny.hides(&path, name, false) => {
                        files += 1;
                        bytes += record.filter.bytes();
                    }
                    _ => {}
                }
            }
        }
        (files, bytes)
    }
}
