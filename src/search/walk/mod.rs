//! Visits one directory: lists it, reads its ignore files, and has `entries` decide about each entry.

mod entries;
mod ignore_files;
mod links;
mod repository;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::BitOr;
use std::sync::Arc;

use super::answer::PassedOver;
use super::context::Context;
use super::listed::{ListedDir, display};
use super::output::Output;
use super::task::Task;
use crate::cache::{CachedDir, DirRef, Session};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::ignore::Chain;
use crate::platform::Kind;
use crate::query::Position;
use crate::sandbox::{Listing, Opener, trimmed};
use entries::DirWalk;
use repository::Checkout;

/// A directory that waits to be listed.
pub struct Visit<'a> {
    path: Vec<u8>,
    /// Where it really is, if a link leads to it.
    linked: Option<Vec<u8>>,
    depth: usize,
    /// The call spells out its name.
    is_named: bool,
    position: Position,
    /// Borrowed while the parent waits, because threads that share its rules would fight over their reference count.
    inherited: Cow<'a, Inherited>,
    in_cache: Option<DirRef>,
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

impl Visit<'_> {
    pub fn root(context: &Context, output: &mut Output) -> Self {
        let inherited = Cow::Owned(ignore_files::above_root(context, output));
        let in_cache = context.cache.as_ref().map(Session::top);
        Self {
            path: Vec::new(),
            linked: None,
            depth: 0,
            is_named: true,
            position: context.query.selection.root(),
            inherited,
            in_cache,
        }
    }

    pub fn run(mut self, context: &Context, opener: &mut Opener, output: &mut Output) {
        let endings = context.query.selection.endings(&self.position);
        let (listing, cached) = match self.list(context, endings, opener) {
            Ok(listed) => listed,
            Err(halt) => return output.halt(halt, || shown(&self.path)),
        };
        let dir = Arc::new(ListedDir { path: self.path, linked: self.linked, listing, cached });
        if let Some(index) = dir.listing.find(b".git") {
            if !self.is_named && repository::is_other_worktree(&dir.absolute(context), &self.inherited, context) {
                return output.chunk().pass_over(PassedOver {
                    path: shown(&dir.path),
                    reason: "worktree",
                    target: None,
                });
            }
            ignore_files::add_repository(self.inherited.to_mut(), &dir, index, context, opener, output);
        }
        let unread = ignore_files::add(&mut self.inherited, &dir, context, opener);
        DirWalk::new(context, &dir, self.depth, &self.position, &self.inherited, endings).run(&unread, opener, output);
    }

    fn into_task(self) -> Task {
        let Self { path, linked, depth, is_named, position, inherited, in_cache } = self;
        let inherited = Cow::Owned(inherited.into_owned());
        Task::Visit(Box::new(Visit { path, linked, depth, is_named, position, inherited, in_cache }))
    }

    fn real(&self) -> &[u8] {
        self.linked.as_deref().unwrap_or(&self.path)
    }

    /// A listing that is not for the cache may leave out the files with other `endings`.
    fn list(
        &mut self,
        context: &Context,
        endings: Endings,
        opener: &mut Opener,
    ) -> Result<(Arc<Listing>, Option<CachedDir>), Halt> {
        if self.depth > crate::limits::DEPTH {
            return Err(Halt::Skip(Reason::TooDeep));
        }
        let from_cache = context.cache.as_ref().zip(self.in_cache.take());
        let from_cache = from_cache.map(|(session, dir)| session.list(dir, &self.path, opener, &context.control));
        if !self.position.can_match() {
            // The cached listing is not used here, but its directory leads to those cached below it.
            let cached = from_cache.and_then(|listed| listed.ok()?.1);
            return Ok((Arc::new(self.look_up(context, opener)?), cached));
        }
        from_cache.unwrap_or_else(|| Ok((Arc::new(self.list_uncached(context, endings, opener)?), None)))
    }

    fn list_uncached(&self, context: &Context, endings: Endings, opener: &mut Opener) -> Result<Listing, Halt> {
        let ignore_files = context.setup.ignore.names();
        // A lookup would also find what a listing leaves out, such as `.zfs`.
        if let Some(name) = context.query.selection.only_name(&self.position).filter(|name| !name.starts_with(b".")) {
            return opener.list_at_least(self.real(), [name].into_iter().chain(ignore_files), &context.control);
        }
        opener.list(self.real(), ignore_files.map(Endings::of).fold(endings, Endings::bitor), &context.control)
    }

    /// On the way to a `path`, only the next names and the ignore files matter. Looking them up is cheaper than
    /// listing.
    fn look_up(&self, context: &Context, opener: &mut Opener) -> Result<Listing, Halt> {
        let ignore_files =
            context.setup.ignore.names().filter(|_| context.setup.git || !context.query.visibility.ignored);
        // The names of a `path` are the true ones, unless the disk failed or has changed since they were checked.
        for name in context.query.selection.route_names(&self.position) {
            match opener.unaliased(self.real(), name).map_err(Halt::from) {
                Ok(listed) if listed == name => {}
                Err(Halt::Vanished) => {}
                _ => return Err(Halt::Skip(Reason::Unreadable)),
            }
        }
        let dir = opener.dir(self.real())?;
        let mut entries: Vec<(&[u8], Kind)> = Vec::new();
        for name in context.query.selection.route_names(&self.position).chain(ignore_files) {
            match dir.stat(name).map_err(Halt::from) {
                Ok(stat) => entries.push((name, stat.kind)),
                Err(Halt::Vanished) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(Listing::of(entries))
    }
}

fn shown(directory: &[u8]) -> String {
    if directory.is_empty() { ".".to_owned() } else { display(trimmed(directory), b"") }
}
