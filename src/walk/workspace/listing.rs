//! Lists no more of a directory than the call can want.

use std::ops::BitOr;
use std::sync::Arc;

use super::{Context, State};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::platform::Kind;
use crate::sandbox::{Listing, Opener};
use crate::walk::{Listed, Visit, Worker};

pub(super) fn list(visit: &mut Visit<State>, context: Context, worker: &mut Worker) -> Result<Listed, Halt> {
    let from_cache = visit.list_through_cache(worker);
    let members = context.tree.sandbox.root.members();
    let is_junction = members.is_junction(&visit.path);
    if is_junction || !visit.state.position.can_match() {
        // The cached listing is not used here, but its directory leads to those cached below it.
        let cached = from_cache.and_then(|listed| listed.ok()?.1);
        let listing = if is_junction {
            stat_each(members.ways_from(&visit.path), &visit.path, &mut worker.opener)
        } else {
            look_up(visit, context, &mut worker.opener)
        };
        return Ok((Arc::new(listing?), cached));
    }
    from_cache.unwrap_or_else(|| Ok((Arc::new(list_uncached(visit, context, worker)?), None)))
}

/// A listing that is not for the cache may leave out files that the call cannot want.
fn list_uncached(visit: &Visit<State>, context: Context, worker: &mut Worker) -> Result<Listing, Halt> {
    let (ignore_files, State { position, endings, .. }) = (context.setup.ignore.names(), &visit.state);
    // A lookup would also find what a listing leaves out, such as `.zfs`.
    if let Some(name) = context.query.selection.only_name(position).filter(|name| !name.starts_with(b".")) {
        return worker.opener.list_at_least(visit.real(), [name].into_iter().chain(ignore_files), worker.control);
    }
    worker.opener.list(visit.real(), ignore_files.map(Endings::of).fold(*endings, Endings::bitor), worker.control)
}

/// On the way to a `path`, only the next names and the ignore files matter. Looking them up is cheaper than listing.
fn look_up(visit: &Visit<State>, context: Context, opener: &mut Opener) -> Result<Listing, Halt> {
    let route_names = || context.query.selection.route_names(&visit.state.position);
    let ignore_files = context.setup.ignore.names().filter(|_| context.setup.git || !context.query.visibility.ignored);
    // The names of a `path` are the true ones, unless the disk failed or has changed since they were checked.
    for name in route_names() {
        match opener.unaliased(visit.real(), name).map_err(Halt::from) {
            Ok(listed) if listed == name => {}
            Err(Halt::Vanished) => {}
            _ => return Err(Halt::Skip(Reason::Unreadable)),
        }
    }
    stat_each(route_names().chain(ignore_files), visit.real(), opener)
}

/// A listing of those of `names` that `directory` has.
fn stat_each<'a>(
    names: impl Iterator<Item = &'a [u8]>,
    directory: &[u8],
    opener: &mut Opener,
) -> Result<Listing, Halt> {
    let dir = opener.dir(directory)?;
    let mut entries: Vec<(&[u8], Kind)> = Vec::new();
    for name in names {
        match dir.stat(name).map_err(Halt::from) {
            Ok(stat) => entries.push((name, stat.kind)),
            Err(Halt::Vanished) => {}
            Err(halt) => return Err(halt),
        }
    }
    Ok(Listing::of(entries))
}
