//! The tasks of a call that follows ripgrep's rules. They share the order, the listings and the cache of every search.
//!
//! - `paths` starts on each path of the command, in whichever tree it lies.
//! - `walk` decides about the entries of a directory, by the rules that `ignore_files` finds.
//! - `scan` opens the files, and `searcher` has ripgrep's crates search and print each. Those cannot pause, so `pipe`
//!   gives a long file a thread of its own.
//! - `transcript` joins what they print, and keeps the statistics and the exit code.

mod ignore_files;
mod paths;
mod pipe;
mod scan;
mod searcher;
mod transcript;
mod walk;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::thread::ThreadId;
use std::time::UNIX_EPOCH;

use bstr::ByteSlice;
use parking_lot::Mutex;

use super::chunk::Event;
use super::context::Context;
use super::listed::Selected;
use super::output::Output;
use super::sort::Ranked;
use super::task::Task;
use crate::cache::{Purpose, Reading};
use crate::error::{Halt, Reason};
use crate::platform;
use crate::query::ripgrep::{Command, SortKey};
use crate::sandbox::Opener;
pub use paths::start;
pub use scan::read;
pub use transcript::{Note, Transcript};

pub enum Step {
    /// The paths of the command from this index on.
    Paths(usize),
    Visit(walk::Visit),
    Pipe(pipe::Pipe),
    /// A task in another tree than the search's own.
    Elsewhere(Arc<Context>, Task),
}

/// What the tasks in one tree make only when they need it.
#[derive(Default)]
pub struct Shared {
    searchers: Mutex<HashMap<ThreadId, Box<searcher::Searcher>>>,
    /// The tops of file systems, from which the files outside the tree are reached.
    volumes: Mutex<Vec<Arc<Context>>>,
}

impl Step {
    pub fn run(self, command: &Arc<Command>, context: &Context, opener: &mut Opener, output: &mut Output) {
        match self {
            Self::Paths(from) => paths::resume(from, command, context, opener, output),
            Self::Visit(visit) => visit.run(command, context, opener, output),
            Self::Pipe(pipe) => pipe.resume(output),
            Self::Elsewhere(tree, task) => {
                paths::within(&tree, output, |opener, output| task.run(&tree, opener, output));
            }
        }
    }

    /// `task` as a task in `tree`, unless it already names another.
    fn elsewhere(tree: &Arc<Context>, task: Task) -> Task {
        match &task {
            Task::Ripgrep(step) if matches!(**step, Self::Elsewhere(..)) => task,
            _ => Self::Elsewhere(Arc::clone(tree), task).into_task(),
        }
    }

    fn into_task(self) -> Task {
        Task::Ripgrep(Box::new(self))
    }
}

pub fn purpose(command: &Command) -> Purpose<'_> {
    match command.patterns.as_ref().map(|patterns| patterns.necessary.as_ref()) {
        None => Purpose::List,
        Some(None) => Purpose::ReadAll,
        // Of a file that is not plain UTF-8, only a search can tell how many bytes the statistics count.
        Some(Some(pattern)) => {
            let skips_binary = command.flags.skips_binary();
            Purpose::Match { pattern, reading: Reading { skips_binary, decodes_utf16: false, checks_utf8: false } }
        }
    }
}

/// Gives a file its place in the result, or keeps it for sorting.
#[inline]
fn select(file: Selected, command: &Command, context: &Context, output: &mut Output) {
    let Some((key, _)) = command.flags.sort else { return emit(file, command, output) };
    let time = || {
        let metadata = context.sandbox.absolute(&real_path(&file)).symlink_metadata().ok()?;
        let time = match key {
            SortKey::Accessed => metadata.accessed(),
            SortKey::Created => metadata.created(),
            _ => metadata.modified(),
        };
        time.ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().try_into().ok()
    };
    let rank = (key != SortKey::Path).then(time).flatten().unwrap_or(i64::MAX);
    output.done().ranked.push(Ranked { entry: file, rank, tree: None });
}

#[inline]
fn emit(file: Selected, command: &Command, output: &mut Output) {
    if command.patterns.is_some() {
        output.read(file);
    } else {
        searcher::print_path([&file.dir.path, file.name()], command, output);
    }
}

/// Ties stay in path order.
pub fn sort(mut files: Vec<Ranked>, command: &Command, output: &mut Output) {
    match command.flags.sort {
        Some((SortKey::Path, _)) => files.sort_by_cached_key(|file| {
            std::cmp::Reverse(Path::new(&platform::os_name(&shown_path(&file.entry))).to_owned())
        }),
        Some((_, true)) => files.sort_by_key(|file| std::cmp::Reverse(file.rank)),
        _ => files.sort_by_key(|file| file.rank),
    }
    for Ranked { entry, tree, .. } in files {
        match tree.filter(|_| command.patterns.is_some()) {
            Some(tree) => output.push(Step::elsewhere(&tree, Task::Read(vec![entry]))),
            None => emit(entry, command, output),
        }
    }
}

fn shown_path(file: &Selected) -> Vec<u8> {
    [&file.dir.path, file.name()].concat()
}

fn real_path(file: &Selected) -> Vec<u8> {
    <[&[u8]; 2]>::from(file.real()).concat()
}

fn note(note: Note, output: &mut Output) {
    output.chunk().events.push(Event::Ripgrep(note));
}

/// Reports something that could not be searched, which makes the exit code 2.
fn complain(shown: &[u8], cause: impl Display, output: &mut Output) {
    note(Note::Error(format!("{}: {cause}", shown.to_str_lossy())), output);
}

fn halt(halt: Halt, shown: &[u8], real: &[u8], context: &Context, output: &mut Output) {
    match halt {
        Halt::Stopped => output.push(Task::Unfinished),
        Halt::Vanished => {}
        Halt::Skip(Reason::TooDeep) => complain(shown, "is nested too deep", output),
        Halt::Skip(Reason::TooLarge) => complain(shown, "is too large", output),
        Halt::Skip(_) => complain(shown, context.sandbox.why_unreadable(real), output),
    }
}
