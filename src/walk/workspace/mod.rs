//! The rules of `Workspace` and `Tools`: the call's paths, globs and types, the ignore files, git's index and `deny`.
//!
//! On entering a directory, `repository` and `ignore_files` add what it holds to the rules that it inherits. `entries` and `links`
//! then decide about each entry.

mod entries;
mod ignore_files;
mod links;
mod listing;
mod repository;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;

use super::{
    Directory, Entry, Link, Listed, ListedDir, Note, Rules, Selected, Setup, Start, Tree, Visit, Wanted, Worker,
    display,
};
use crate::cache::{Session, Verdict};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::ignore::Chain;
use crate::page::{Feedback, Notice, Pager, PassedOver};
use crate::platform::Kind;
use crate::query::{Position, Query, Ranking};
use crate::sandbox::trimmed;
use entries::Entries;
use repository::Checkout;

pub struct WorkspaceRules {
    pub query: Query,
    pub setup: Arc<Setup>,
    pub feedback: Arc<Feedback>,
    opens_files: bool,
}

pub struct State {
    /// The call spells out the directory's name.
    is_named: bool,
    position: Position,
    inherited: Arc<Inherited>,
    /// The call's globs and paths let every file here through, so none needs matching against them.
    selects_every_file: bool,
    /// They let no file through that has another ending.
    endings: Endings,
    /// No file is wanted from this index of the listing on.
    files_end: usize,
    /// The ignore files that have been reported as unreadable. Opening one would report it again.
    reported: Vec<usize>,
}

/// What a directory passes on to those in it.
#[derive(Clone, Default)]
struct Inherited {
    chain: Chain,
    /// Absent outside a repository, and without `git`.
    checkout: Option<Arc<Checkout>>,
    /// This directory or one above it is ignored, and is searched only because it was named.
    under_ignored: bool,
    /// The real directories in which links were followed on the way here.
    link_sources: Vec<Arc<[u8]>>,
}

impl Inherited {
    fn git_ignores_case(&self) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.ignores_case)
    }
}

/// What the rules depend on, whichever directory they are in.
#[derive(Clone, Copy)]
struct Context<'a> {
    query: &'a Query,
    setup: &'a Setup,
    tree: &'a Tree,
}

impl WorkspaceRules {
    pub fn new(query: Query, setup: Arc<Setup>, opens_files: bool) -> Self {
        Self { feedback: Feedback::new(query.paging), query, setup, opens_files }
    }

    /// The collector for the page that the query asks for.
    pub fn pager(&self) -> Pager {
        Pager::new(self.query.paging, self.query.format, Arc::clone(&self.feedback))
    }

    #[inline]
    fn context<'a>(&'a self, tree: &'a Tree) -> Context<'a> {
        Context { query: &self.query, setup: &self.setup, tree }
    }

    #[inline]
    fn entries<'a>(&'a self, here: Directory<'a, State>) -> Entries<'a> {
        Entries { context: self.context(here.tree), dir: here.dir, state: here.state }
    }
}

impl State {
    fn new(query: &Query, position: Position, inherited: Arc<Inherited>, is_named: bool) -> Self {
        let selects_every_file = query.selection.wants_every_file(&position);
        let endings = query.selection.endings(&position);
        Self { is_named, position, inherited, selects_every_file, endings, files_end: usize::MAX, reported: Vec::new() }
    }
}

impl Rules for WorkspaceRules {
    type State = State;
    type Notice = Notice;
    const IN_BYTE_ORDER: bool = false;

    /// One walk from the root reaches every `path`.
    fn start_count(&self) -> usize {
        1
    }

    fn start(&self, _: usize, worker: &mut Worker, _: Note<Notice>) -> Option<Start<State>> {
        let state = State::new(&self.query, self.query.selection.root(), Arc::default(), true);
        let in_cache = worker.tree.cache.as_ref().map(Session::top);
        Some(Start::Directory(Visit { path: Vec::new(), real: None, elsewhere: None, depth: 0, in_cache, state }))
    }

    fn list(&self, visit: &mut Visit<State>, worker: &mut Worker) -> Result<Listed, Halt> {
        listing::list(visit, self.context(worker.tree), worker)
    }

    fn enter(&self, dir: &ListedDir, state: &mut State, worker: &mut Worker, note: Note<Notice>) -> bool {
        let (context, opener) = (self.context(worker.tree), &mut worker.opener);
        let root = &context.tree.sandbox.root;
        if root.members().is_junction(&dir.path) {
            Entries { context, dir, state }.report_lost_roots(note);
            return true;
        }
        let (given, depth) =
            root.members().holding(&dir.path).map_or((&**root, 0), |member| (&member.root, member.path.len()));
        if dir.path.len() == depth {
            state.inherited = Arc::new(ignore_files::above_root(given, &dir.path, context, note));
            state.is_named = true;
        }
        if let Some(index) = dir.listing.find(b".git") {
            if !state.is_named && repository::is_other_worktree(&dir.absolute(context.tree), &state.inherited, context)
            {
                note(Notice::PassedOver(PassedOver {
                    path: shown(trimmed(&dir.path)),
                    reason: "worktree",
                    target: None,
                }));
                return false;
            }
            ignore_files::add_repository(Arc::make_mut(&mut state.inherited), dir, index, context, opener, note);
        }
        for (index, reason) in ignore_files::add(&mut state.inherited, dir, context, opener) {
            note(Notice::Skipped(display(&dir.path, dir.listing.name(index)), reason));
            state.reported.extend(self.opens_files.then_some(index));
        }
        let entries = Entries { context, dir, state };
        entries.report_absent(opener, note);
        if self.query.first_files {
            state.files_end = entries.end_of_first_file(worker.control);
        }
        true
    }

    fn fingerprints(&self, here: Directory<State>) -> Option<[u64; 3]> {
        let (Inherited { chain, checkout, .. }, deny) = (&*here.state.inherited, here.tree.deny());
        let tracked = checkout.as_ref().and_then(|checkout| checkout.tracked.as_ref());
        let tracked = tracked.map_or(0, |tracked| tracked.fingerprint());
        (!(chain.is_empty() && deny.is_empty())).then(|| [chain.fingerprint, tracked, deny.fingerprint()])
    }

    fn judge(&self, here: Directory<State>, index: usize) -> Verdict {
        let (entries, entry) = (self.entries(here), Entry::unjudged(index));
        let is_directory = here.dir.listing.kind(index) == Kind::Dir;
        Verdict { is_denied: entries.is_denied(entry, is_directory), ..entries.judge(entry, is_directory) }
    }

    fn follow(&self, here: Directory<State>, index: usize, worker: &mut Worker, note: Note<Notice>) -> Option<Link> {
        self.entries(here).follow(Entry::unjudged(index), &self.feedback, &mut worker.opener, note)
    }

    #[inline]
    fn wants_file(&self, here: Directory<State>, entry: Entry) -> bool {
        let (state, index) = (here.state, entry.index);
        let may_be_wanted = entry.link.is_some()
            || (index < state.files_end
                && here.dir.listing.has_ending(index, state.endings)
                && (state.reported.is_empty() || !state.reported.contains(&index)));
        may_be_wanted && self.entries(here).wants_file(entry)
    }

    fn wants_directory(&self, here: Directory<State>, entry: Entry, note: Note<Notice>) -> Wanted<State> {
        self.entries(here).wants_directory(entry, note)
    }

    #[inline]
    fn is_path(&self, here: Directory<State>, entry: Entry) -> bool {
        !here.state.selects_every_file
            && self.query.selection.is_path(&here.state.position, here.dir.listing.name(entry.index))
    }

    #[inline]
    fn is_sorted(&self) -> bool {
        self.query.ranking.is_some()
    }

    fn sort_key(&self, entry: &Selected, worker: &mut Worker) -> Result<Option<i64>, Halt> {
        if let Some(Ranking::MostAlikeFirst(resemblance)) = &self.query.ranking {
            return Ok(resemblance.score(&entry.dir.path, entry.name()));
        }
        let (directory, name) = entry.real();
        Ok(Some(worker.opener.stat(directory, if name.is_empty() { b"." } else { name })?.modified))
    }

    fn sort(&self, entries: &mut Vec<(i64, Selected)>) {
        // Most of a tree can resemble a query. One entry after the page shows that it is not the last.
        let last = self.query.paging.offset.saturating_add(self.query.paging.limit);
        let is_cut = !self.opens_files && last < entries.len();
        if is_cut {
            let mut keys: Vec<_> = entries.iter().map(|&(key, _)| Reverse(key)).collect();
            let threshold = keys.select_nth_unstable(last).1.0;
            entries.retain(|&(key, _)| key >= threshold);
        }
        entries.sort_by_key(|&(key, _)| Reverse(key));
        entries.truncate(if is_cut { last + 1 } else { usize::MAX });
    }

    fn skipped(&self, reason: Reason, path: &[u8], _: &[u8], _: &Tree) -> Notice {
        Notice::Skipped(shown(path), reason)
    }
}

fn shown(path: &[u8]) -> String {
    if path.is_empty() { ".".to_owned() } else { display(path, b"") }
}
