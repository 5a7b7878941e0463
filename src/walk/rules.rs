//! What the walker asks of a set of rules, in the order in which it asks.

use std::sync::Arc;

use super::{Link, ListedDir, Selected, Tree, Worker};
use crate::cache::{CachedDir, DirRef, Verdict};
use crate::error::{Halt, Reason};
use crate::sandbox::Listing;

/// Decides which entries a walk selects, and in what order.
pub trait Rules: Send + Sync + 'static {
    /// What the rules know in one directory, such as the ignore files that are in force there.
    type State: Send;
    /// What they have to tell the caller, such as why a link was not followed.
    type Notice;
    /// Listings are in the order of JavaScript's strings, which differs for a few names.
    const IN_BYTE_ORDER: bool;

    fn start_count(&self) -> usize;

    fn start(&self, index: usize, worker: &mut Worker, note: Note<Self::Notice>) -> Option<Start<Self::State>>;

    fn list(&self, visit: &mut Visit<Self::State>, worker: &mut Worker) -> Result<Listed, Halt>;

    /// Takes in what a listed directory holds, such as its ignore files. Returns whether to look at its entries.
    fn enter(&self, dir: &ListedDir, state: &mut Self::State, worker: &mut Worker, note: Note<Self::Notice>) -> bool;

    /// Stands for all that `judge` depends on, so that the cache can keep its verdicts. `None` if that would save nothing.
    fn fingerprints(&self, here: Directory<Self::State>) -> Option<[u64; 3]>;

    fn judge(&self, here: Directory<Self::State>, index: usize) -> Verdict;

    /// Where a link leads, if it is followed. It is then treated as that file or directory.
    fn follow(
        &self,
        here: Directory<Self::State>,
        index: usize,
        worker: &mut Worker,
        note: Note<Self::Notice>,
    ) -> Option<Link>;

    fn wants_file(&self, here: Directory<Self::State>, entry: Entry) -> bool;

    fn wants_directory(
        &self,
        here: Directory<Self::State>,
        entry: Entry,
        note: Note<Self::Notice>,
    ) -> Wanted<Self::State>;

    /// Whether the caller gave this entry as a `path`.
    fn is_path(&self, _: Directory<Self::State>, _: Entry) -> bool {
        false
    }

    /// Whether the selected entries wait for `sort`. Otherwise they come in path order.
    fn is_sorted(&self) -> bool;

    /// `None` leaves the entry out.
    fn sort_key(&self, entry: &Selected, worker: &mut Worker) -> Result<Option<i64>, Halt>;

    /// The entries arrive in path order. Those that cannot reach the page may be dropped.
    fn sort(&self, entries: &mut Vec<(i64, Selected)>);

    /// For an entry that could not be read. `path` is as results spell it.
    fn skipped(&self, reason: Reason, path: &[u8], real: &[u8], tree: &Tree) -> Self::Notice;
}

pub type Note<'a, Notice> = &'a mut dyn FnMut(Notice);

/// A listing, and its place in the cache if it has one.
pub type Listed = (Arc<Listing>, Option<CachedDir>);

pub enum Start<State> {
    Directory(Visit<State>),
    File(Selected),
    StandardInput,
}

/// A directory that waits to be listed. The first three fields are those of `ListedDir`.
pub struct Visit<State> {
    pub path: Vec<u8>,
    pub real: Option<Vec<u8>>,
    pub elsewhere: Option<Arc<Tree>>,
    pub depth: usize,
    pub in_cache: Option<DirRef>,
    pub state: State,
}

impl<State> Visit<State> {
    pub fn real(&self) -> &[u8] {
        self.real.as_deref().unwrap_or(&self.path)
    }

    /// `None` if the directory has no place in the cache.
    pub fn list_through_cache(&mut self, worker: &mut Worker) -> Option<Result<Listed, Halt>> {
        let (session, dir) = worker.tree.cache.as_ref().zip(self.in_cache.take())?;
        Some(session.list(dir, self.real(), &mut worker.opener, worker.control))
    }
}

/// The directory whose entries are being decided.
pub struct Directory<'a, State> {
    pub tree: &'a Tree,
    pub dir: &'a Arc<ListedDir>,
    pub depth: usize,
    pub state: &'a State,
}

impl<State> Clone for Directory<'_, State> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State> Copy for Directory<'_, State> {}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// In the directory's listing.
    pub index: usize,
    pub link: Option<&'a Link>,
    /// What `judge` says of it, if the cache has kept that.
    pub verdict: Option<Verdict>,
}

impl Entry<'_> {
    pub fn unjudged(index: usize) -> Self {
        Self { index, link: None, verdict: None }
    }
}

/// What the rules want of a subdirectory.
pub struct Wanted<State> {
    /// It is itself an entry of the result.
    pub listed: bool,
    /// Absent if the walk does not enter it.
    pub inside: Option<State>,
}

impl<State> Wanted<State> {
    pub const NOTHING: Self = Self { listed: false, inside: None };
}
