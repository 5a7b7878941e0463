//! The directories with files that searches have read and that still lack a filter.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Cache;
use super::filter::Filter;
use super::known::Known;
use super::node::{Node, Slot, is_worth_learning};
use super::proof::Trust;
use super::roots::Tree;
use super::session::Session;
use crate::platform::Stat;
use crate::sandbox::{Listing, Root};

static BACKLOG: Mutex<VecDeque<Waiting>> = Mutex::new(VecDeque::new());

/// It keeps no evicted tree alive.
struct Waiting {
    cache: Cache,
    root: Arc<Root>,
    path: Vec<u8>,
    tree: Weak<Tree>,
    node: Weak<Node>,
}

/// The files of one directory to make filters of.
pub struct Lesson {
    pub root: Arc<Root>,
    pub path: Vec<u8>,
    tree: Arc<Tree>,
    known: Known,
    listing: Arc<Listing>,
    wanted: Vec<usize>,
    settled_before: i64,
}

pub fn push(session: &Session, path: &[u8], node: &Arc<Node>) {
    let (root, tree) = (Arc::clone(&session.root), Arc::downgrade(&session.tree));
    BACKLOG.lock().push_back(Waiting {
        cache: session.cache,
        root,
        path: path.to_vec(),
        tree,
        node: Arc::downgrade(node),
    });
}

pub fn has_backlog() -> bool {
    !BACKLOG.lock().is_empty()
}

pub fn next_lesson() -> Option<Lesson> {
    std::iter::from_fn(|| BACKLOG.lock().pop_front()).find_map(|Waiting { cache, root, path, tree, node }| {
        let (tree, node) = (tree.upgrade()?, node.upgrade()?);
        let mut contents = node.write();
        contents.is_queued = false;
        let listing = Arc::clone(&contents.listing);
        let take = |slot: &mut Slot| matches!(slot, Slot::Wanted).then(|| *slot = Slot::Empty).is_some();
        let wanted = (0..listing.len()).filter(|&index| take(&mut contents.slots[index])).collect();
        drop(contents);
        let known = Known::new(node, Trust::UNWATCHED);
        Some(Lesson { root, path, tree, known, listing, wanted, settled_before: cache.settled_before() })
    })
}

impl Lesson {
    pub fn files(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.wanted.iter().map(|&index| (index, self.listing.name(index)))
    }

    pub fn wants(&self, stamp: &Stat) -> bool {
        is_worth_learning(&self.tree, stamp, self.settled_before)
    }

    pub fn keep_filter(&self, file: (usize, &[u8]), stamp: Stat, filter: &Filter) {
        self.known.keep(&self.tree, self.settled_before, file, stamp, filter);
    }
}
