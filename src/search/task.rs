//! The units of work.

use std::time::{Duration, Instant};

use super::context::Context;
use super::listed::Selected;
use super::output::Output;
use super::scan::{self, PausedScan};
use super::sort::{self, Ranked};
use super::walk::Visit;
use super::{index, render, ripgrep};
use crate::query::Operation;
use crate::sandbox::Opener;

/// A task pauses after about this long, so that its thread can turn to another search.
const TASK_TIME: Duration = Duration::from_millis(2);

pub enum Task {
    Start,
    Visit(Box<Visit<'static>>),
    /// Files to open, in order.
    Read(Vec<Selected>),
    Resume(Box<PausedScan>),
    /// A file with this many hits, which were only counted because they may lie before the offset.
    Counted(Box<Selected>, usize),
    /// Everything that a ranked search selected, once the walk is over.
    Sort(Vec<Ranked>),
    Ripgrep(Box<ripgrep::Step>),
    /// Stands for work that the end of the search cut short, so that nothing after it is committed.
    Unfinished,
}

impl Task {
    pub fn run(self, context: &Context, opener: &mut Opener, output: &mut Output) {
        match (self, &context.query.operation) {
            (Self::Start, Operation::Index) if context.cache.is_none() => {}
            (Self::Start, Operation::Ripgrep(command)) => ripgrep::start(command, context, opener, output),
            (Self::Read(files), Operation::Ripgrep(command)) => ripgrep::read(files, command, context, opener, output),
            (Self::Sort(entries), Operation::Ripgrep(command)) => ripgrep::sort(entries, command, output),
            (Self::Ripgrep(step), Operation::Ripgrep(command)) => step.run(command, context, opener, output),
            (Self::Ripgrep(_), _) => unreachable!("only a call of ripgrep has such steps"),
            (Self::Start, _) => Visit::root(context, output).run(context, opener, output),
            (Self::Visit(visit), _) => visit.run(context, opener, output),
            (Self::Read(files), _) => read(files, context, opener, output),
            (Self::Resume(scan), Operation::Grep(grep)) => scan.resume(grep, context, pause_time(), output),
            (Self::Counted(file, hits), Operation::Grep(grep)) => {
                scan::settle_counted(*file, hits, grep, context, opener, pause_time(), output);
            }
            (Self::Resume(_) | Self::Counted(..), _) => unreachable!("only a grep scans files"),
            (Self::Sort(entries), _) => sort::highest_first(entries).for_each(|entry| emit(entry, context, output)),
            (Self::Unfinished, _) => output.push(Self::Unfinished),
        }
    }
}

/// Gives a selected entry its place in the result.
#[inline]
pub fn emit(entry: Selected, context: &Context, output: &mut Output) {
    if let Operation::List = context.query.operation {
        render::path(output.chunk(), context.query.format, [&entry.dir.path, entry.name()], entry.is_directory);
    } else {
        output.read(entry);
    }
}

fn pause_time() -> Instant {
    Instant::now() + TASK_TIME
}

fn read(files: Vec<Selected>, context: &Context, opener: &mut Opener, output: &mut Output) {
    read_each(files, output, |file, pause_at, output| match &context.query.operation {
        Operation::Grep(grep) => {
            let contents = file.open(context, opener).and_then(|opened| scan::look(opened, grep, &context.control));
            scan::start(file, contents, grep, context, pause_at, output);
        }
        Operation::Index => index::run(&file, context, opener, output),
        Operation::List | Operation::Ripgrep(_) => unreachable!("a glob opens no file, and ripgrep reads its own"),
    });
}

/// Gives `read` each file, and leaves a task for the files that a pause puts off.
#[inline]
pub fn read_each(files: Vec<Selected>, output: &mut Output, mut read: impl FnMut(Selected, Instant, &mut Output)) {
    let pause_at = pause_time();
    let mut files = files.into_iter();
    for file in files.by_ref() {
        read(file, pause_at, output);
        if output.should_pause() || Instant::now() > pause_at {
            break;
        }
    }
    if files.len() > 0 {
        output.push(Task::Read(files.collect()));
    }
}
