//! Starts on each path of a command. One that lies outside the search's tree gets a `Context` of its own.

use std::path::Path;
use std::sync::Arc;

use super::walk::Visit;
use super::{Step, complain, pipe, searcher, select};
use crate::cache::Screening;
use crate::platform::Kind;
use crate::query::Query;
use crate::query::ripgrep::Command;
use crate::sandbox::{Barrier, Listing, Opener, Place, Root, split};
use crate::search::context::Context;
use crate::search::listed::{ListedDir, Selected};
use crate::search::output::{Item, Output};

/// Few enough that a long list of files holds up neither the first results nor another search.
const PATHS_PER_TASK: usize = 64;
const INPUT_NAME: &[u8] = b"<stdin>";

pub fn start(command: &Arc<Command>, context: &Context, opener: &mut Opener, output: &mut Output) {
    if command.paths.is_empty() {
        begin(None, command, context, opener, output);
    } else {
        resume(0, command, context, opener, output);
    }
}

pub fn resume(from: usize, command: &Arc<Command>, context: &Context, opener: &mut Opener, output: &mut Output) {
    for (index, path) in command.paths.iter().enumerate().skip(from) {
        if index == from + PATHS_PER_TASK {
            return output.push(Step::Paths(index).into_task());
        } else if path != "-" {
            begin(Some(path), command, context, opener, output);
        } else if command.patterns.is_none() {
            searcher::print_path([b"", INPUT_NAME], command, output);
        } else {
            let subject = searcher::Subject { path: INPUT_NAME.to_vec(), is_named: true, whole_size: None };
            pipe::start(Box::new(command.input.clone()), subject, command, context, output);
        }
    }
}

/// `None` is the working directory, whose name is not printed.
fn begin(path: Option<&str>, command: &Command, context: &Context, opener: &mut Opener, output: &mut Output) {
    let written = path.unwrap_or(".");
    let place = match command.reach.locate(&context.sandbox, Path::new(written)) {
        Ok(Place { kind: Kind::Special, .. }) => return complain(written.as_bytes(), Barrier::Special, output),
        Ok(place) => place,
        Err(barrier) => return complain(written.as_bytes(), barrier, output),
    };
    let is_outside = context.sandbox.inside(&place.real).is_none();
    let own_tree = (is_outside && place.kind == Kind::Dir).then(|| open_tree(&place.real, true, context)).flatten();
    let work = |real: Vec<u8>, context: &Context, opener: &mut Opener, output: &mut Output| {
        if place.kind == Kind::Dir {
            return Visit::start(path, &real, command, context, opener, output);
        }
        let (directory, name) = split(written.as_bytes());
        let listing = Arc::new(Listing::of([(name, Kind::File)]));
        let dir = Arc::new(ListedDir { path: directory.to_vec(), linked: None, listing, cached: None });
        let (linked, screening) = (Some(real.into()), Screening::MayMatch);
        select(
            Selected { dir, index: 0, linked, is_directory: false, is_path: true, screening },
            command,
            context,
            output,
        );
    };
    match own_tree {
        Some(tree) => within(&tree, output, |opener, output| work(Vec::new(), &tree, opener, output)),
        None => at(&place.real, written.as_bytes(), context, opener, output, work),
    }
}

/// Does `work` in the tree that holds `real`, and gives it the path from the top of that tree.
pub fn at(
    real: &Path,
    shown: &[u8],
    context: &Context,
    opener: &mut Opener,
    output: &mut Output,
    work: impl FnOnce(Vec<u8>, &Context, &mut Opener, &mut Output),
) {
    if let Some(inside) = context.sandbox.inside(real) {
        return work(inside, context, opener, output);
    }
    match volume_of(real, context).and_then(|tree| Some((tree.sandbox.inside(real)?, tree))) {
        Some((inside, tree)) => within(&tree, output, |opener, output| work(inside, &tree, opener, output)),
        None => complain(shown, "its file system cannot be opened", output),
    }
}

/// Does `work` in another tree, and keeps the tasks that it leaves there.
pub fn within(tree: &Arc<Context>, output: &mut Output, work: impl FnOnce(&mut Opener, &mut Output)) {
    let mut own = Output::default();
    work(&mut Opener::new(&tree.sandbox), &mut own);
    for item in own.drain() {
        match item {
            Item::Waiting(task) => output.push(Step::elsewhere(tree, task)),
            Item::Done(mut done) => {
                for ranked in &mut done.ranked {
                    ranked.tree.get_or_insert_with(|| Arc::clone(tree));
                }
                output.chunk().append(done.chunk);
                output.done().ranked.append(&mut done.ranked);
            }
        }
    }
}

/// One handle serves every link and file that leads out of the tree.
fn volume_of(real: &Path, context: &Context) -> Option<Arc<Context>> {
    let (top, mut volumes) = (real.ancestors().last()?, context.ripgrep.volumes.lock());
    if let Some(known) = volumes.iter().find(|volume| volume.sandbox.root.real == top) {
        return Some(Arc::clone(known));
    }
    volumes.push(open_tree(top, false, context)?);
    volumes.last().cloned()
}

/// Only a call that is not confined gets here, since `Reach` gives the others no place outside their root.
fn open_tree(top: &Path, is_cached: bool, context: &Context) -> Option<Arc<Context>> {
    let crate::query::Operation::Ripgrep(command) = &context.query.operation else { return None };
    let sandbox = Arc::new(Root::new(top.to_str()?, &[]).ok()?).open().ok()??;
    let query = Query::of_ripgrep(Arc::clone(command), &sandbox).ok()?;
    let new = if is_cached { Context::new } else { Context::uncached };
    Some(Arc::new(new(query, sandbox, Arc::clone(&context.control), Arc::clone(&context.setup))))
}
