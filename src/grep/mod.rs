//! The visitor of a grep. It has each file scanned, and renders the hits as matches, as a count or as the file's path.
//!
//! `window` turns a file's bytes into lines, `scan` finds the hits in them, and `file` starts and ends the work on one file.
//!
//! Until the search has passed its offset, a scan cannot know whether its hits will be shown. So it only counts them,
//! and the one file in which the page starts is read again.

pub mod file;
mod scan;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::control::Control;
use crate::error::Halt;
use crate::outline::Effort;
use crate::page::{Chunk, Pager, render};
use crate::query::{Format, Grep, Report};
use crate::run::Sink;
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{ListedDir, Selected, Tree, Visitor, Worker};
pub use scan::{FileScan, Hit, Scan, Scope};
pub use window::Window;

/// A grep whose patterns are compiled, and whose root is open.
#[derive(Clone)]
pub struct OpenedGrep {
    pub grep: Arc<Grep>,
    pub rules: Arc<WorkspaceRules>,
    pub tree: Arc<Tree>,
    pub control: Arc<Control>,
}

pub struct Search {
    pub grep: Arc<Grep>,
    pub rules: Arc<WorkspaceRules>,
}

pub enum Task {
    Resume(Box<FileScan>, Pass),
    /// A file with this many hits, which were only counted because they may lie before the offset.
    Counted(Selected, usize),
}

#[derive(Clone, Copy)]
pub enum Pass {
    /// Counts hits, up to one more than `most`.
    Count { most: usize },
    /// Renders the hits after the first `skip`.
    Render { skip: usize },
}

impl Visitor for Search {
    type Task = Task;
    type Part = Chunk;
    type Collector = Pager;

    fn collector(&self) -> Pager {
        self.rules.pager()
    }

    fn opens_files(&self) -> bool {
        true
    }

    #[inline]
    fn rule_out(&self, dir: &ListedDir, index: usize, is_binary: bool, chunk: &mut Chunk) {
        file::count_as_searched(dir, index, is_binary, &self.grep, chunk);
    }

    #[inline]
    fn visit(&self, file: Selected, worker: &mut Worker, output: &mut dyn Sink<Task, Chunk>) {
        let Some(scan) = file::begin(file, &self.grep, worker, output) else { return };
        let to_skip = self.rules.feedback.to_skip.load(Relaxed);
        let is_counting = to_skip > 0 && self.grep.report.context().is_some();
        let pass = if is_counting { Pass::Count { most: to_skip } } else { Pass::Render { skip: 0 } };
        self.scan(self.with_outline(scan), pass, worker, output);
    }

    fn resume(&self, task: Task, worker: &mut Worker, output: &mut dyn Sink<Task, Chunk>) {
        let skip = self.rules.feedback.to_skip.load(Relaxed);
        match task {
            Task::Resume(scan, pass) => self.scan(*scan, pass, worker, output),
            Task::Counted(_, hits) if hits <= skip => output.part().unrendered(hits),
            Task::Counted(file, _) => match file::reopen(&file, &self.grep, worker) {
                Ok(Some(scan)) => self.scan(self.with_outline(scan), Pass::Render { skip }, worker, output),
                Ok(None) => {}
                Err(halt) => file::report_halt(halt, &file, output),
            },
        }
    }
}

impl Search {
    fn with_outline(&self, mut scan: FileScan) -> FileScan {
        if self.grep.scopes {
            scan.want_outline(Effort::Parse, self.rules.setup.cache);
        }
        scan
    }

    fn scan(&self, mut scan: FileScan, pass: Pass, worker: &Worker, output: &mut dyn Sink<Task, Chunk>) {
        let enough = match (pass, self.grep.report) {
            (_, Report::Files) => 1,
            (Pass::Count { most }, _) => most.saturating_add(1),
            (Pass::Render { .. }, _) => usize::MAX,
        };
        let result = scan.run(&self.grep, enough, worker, |scan, hit| {
            match pass {
                Pass::Render { skip } if scan.hits() < skip => output.part().unrendered(1),
                Pass::Render { .. } if self.grep.report.context().is_some() => self.render(scan, hit, output.part())?,
                _ => return Ok(false),
            }
            Ok(output.should_pause())
        });
        if result == Ok(false) {
            return output.defer(Task::Resume(Box::new(scan), pass));
        }
        let fault = file::fault(&mut scan, result.err(), worker);
        if fault != Some(Halt::Stopped) && scan.hits > 0 {
            if matches!(pass, Pass::Count { .. }) {
                // A file with something to report is read again whatever the offset, and reports that in its place.
                let hits = if fault.is_none() { scan.hits } else { usize::MAX };
                return output.defer_until_first(Task::Counted(scan.file, hits));
            }
            match self.grep.report {
                Report::Files => {
                    render::path(output.part(), Format::Paths, [&scan.file.dir.path, scan.file.name()], false);
                }
                Report::Counts => render::count(output.part(), &scan.file.path(), scan.hits),
                Report::Matches(_) | Report::Lines => {}
            }
        }
        if let Some(halt) = fault {
            file::report_halt(halt, &scan.file, output);
        }
    }

    fn render(&self, scan: &mut Scan, hit: Hit, chunk: &mut Chunk) -> Result<(), Halt> {
        let line = scan.begin_entry(&hit)?;
        let text = scan.text(&hit);
        let Report::Matches(shape) = self.grep.report else {
            render::plain_line(chunk, scan.path(), line, &text);
            return Ok(());
        };
        let mut entry = scan.describe(shape, hit, line, &text)?;
        if self.grep.scopes {
            entry.set_more(&WithScopes { scopes: scan.definitions_at(line).map(Scope::of).collect() });
        }
        render::matched(chunk, &entry);
        Ok(())
    }
}

#[derive(serde::Serialize)]
struct WithScopes<'a> {
    scopes: Vec<Scope<'a>>,
}
