//! Visits one directory: lists it, and turns each entry that the call can see into a result or a further task.

mod entries;
mod folder;

use std::ops::BitOr;
use std::sync::Arc;

use crate::cache::{Known, Place, Session};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::ignore::Chain;
use crate::platform::Kind;
use crate::query::{Position, Query};
use crate::sandbox::{Listing, Opener, trimmed};
use crate::schedule::Output;
use entries::Entries;
pub use folder::{Folder, Found};

/// A directory that waits to be listed.
pub struct Visit {
    path: Vec<u8>,
    /// Where it really is, if a link leads to it.
    linked: Option<Vec<u8>>,
    position: Position,
    inherited: Inherited,
    place: Option<Place>,
}

/// What a directory passes on to those in it.
#[derive(Clone, Default)]
struct Inherited {
    depth: usize,
    chain: Chain,
    /// This directory or one above it is ignored, and is searched only because it was named.
    under_ignored: bool,
    /// The real directories in which links were followed on the way here.
    hops: Vec<Arc<[u8]>>,
}

impl Visit {
    pub fn root(query: &Query) -> Self {
        let chain = if query.request.include_ignored {
            Chain::default()
        } else {
            query.engine.ignore.above(&query.engine.root)
        };
        let inherited = Inherited { chain, ..Inherited::default() };
        let place = query.cache.as_ref().map(Session::top);
        Self { path: Vec::new(), linked: None, position: query.selection.root(), inherited, place }
    }

    pub fn run(mut self, query: &Query, opener: &mut Opener, output: &mut Output) {
        let endings = query.selection.endings(&self.position);
        let (listing, known) = match self.list(query, endings, opener) {
            Ok(listed) => listed,
            Err(halt) => return output.halt(halt, || shown(&self.path)),
        };
        let Self { path, linked, position, mut inherited, .. } = self;
        let folder = Arc::new(Folder { path, linked, listing, known });
        let unread_rules = if query.request.include_ignored {
            Vec::new()
        } else {
            query.engine.ignore.extend(&mut inherited.chain, &folder, query, opener)
        };
        let endings = if unread_rules.is_empty() { endings } else { Endings::ANY };
        let wants_every_file = query.selection.wants_every_file(&position);
        Entries { query, folder: &folder, position, inherited, unread_rules, wants_every_file, endings }
            .emit(opener, output);
    }

    fn real(&self) -> &[u8] {
        self.linked.as_deref().unwrap_or(&self.path)
    }

    fn list(
        &mut self,
        query: &Query,
        endings: Endings,
        opener: &mut Opener,
    ) -> Result<(Arc<Listing>, Option<Known>), Halt> {
        if self.inherited.depth > crate::limits::DEPTH {
            return Err(Halt::Skip(Reason::TooDeep));
        }
        let cached = query.cache.as_ref().zip(self.place.take());
        let cached = cached.map(|(session, place)| session.list(place, &self.path, opener, &query.control));
        if !self.position.can_match() {
            // The cache is asked only for the way on.
            let known = cached.and_then(|listed| listed.ok()?.1);
            return Ok((Arc::new(self.look_up(query, opener)?), known));
        }
        cached.unwrap_or_else(|| {
            let endings = query.engine.ignore.names().map(Endings::of).fold(endings, Endings::bitor);
            Ok((Arc::new(opener.list(self.real(), endings, &query.control)?), None))
        })
    }

    /// On the way to a `path`, only the next names and the ignore files matter. Looking them up is cheaper than
    /// listing, and finds what a case-insensitive file system spells differently.
    fn look_up(&self, query: &Query, opener: &mut Opener) -> Result<Listing, Halt> {
        let ignore_files = query.engine.ignore.names().filter(|_| !query.request.include_ignored);
        let dir = opener.dir(self.real())?;
        let mut entries: Vec<(&[u8], Kind)> = Vec::new();
        for name in query.selection.route_names(&self.position).chain(ignore_files) {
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
    if directory.is_empty() { ".".to_owned() } else { folder::display(trimmed(directory), b"") }
}
