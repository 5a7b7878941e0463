//! What the first stage of a ranking collects: something about each matching file, and what any search finds besides.

use std::sync::Arc;

use crate::page::{Answer, Chunk, Notice, Outcome, Pager};
use crate::query::Paging;
use crate::run::{Collector, Page, Part};
use crate::walk::workspace::WorkspaceRules;

/// The files are in path order. The rest is a `Chunk`, its `Pager`, or at last its `Outcome`.
pub struct Surveyed<File, Rest = Outcome> {
    pub(super) files: Vec<File>,
    pub rest: Rest,
}

impl<File> Surveyed<File, Pager> {
    pub(super) fn collector(rules: &WorkspaceRules) -> Self {
        let paging = Paging { offset: 0, ..rules.query.paging };
        Self { files: Vec::new(), rest: Pager::new(paging, rules.query.format, Arc::clone(&rules.feedback)) }
    }
}

impl<File> Default for Surveyed<File, Chunk> {
    fn default() -> Self {
        Self { files: Vec::new(), rest: Chunk::default() }
    }
}

impl<File: Send> Part for Surveyed<File, Chunk> {
    /// Every file is kept until the stage ends, so running ahead of the collector takes no more memory.
    fn bytes(&self) -> usize {
        0
    }

    fn append(&mut self, mut next: Self) {
        self.files.append(&mut next.files);
        self.rest.append(next.rest);
    }
}

impl<File> AsMut<Chunk> for Surveyed<File, Chunk> {
    fn as_mut(&mut self) -> &mut Chunk {
        &mut self.rest
    }
}

impl<File> Extend<Notice> for Surveyed<File, Chunk> {
    fn extend<All: IntoIterator<Item = Notice>>(&mut self, notices: All) {
        self.rest.extend(notices);
    }
}

impl<File: Send + 'static> Collector for Surveyed<File, Pager> {
    type Part = Surveyed<File, Chunk>;
    type Page = Surveyed<File>;

    fn add(&mut self, mut part: Self::Part, _: &mut dyn FnMut(Self::Page)) {
        self.files.append(&mut part.files);
        self.rest.add(part.rest, &mut drop);
    }

    fn finish(self, has_work_left: bool) -> Self::Page {
        Surveyed { files: self.files, rest: self.rest.finish(has_work_left).outcome }
    }
}

impl<File: Send + 'static> Page for Surveyed<File> {
    fn timed_out() -> Self {
        Self { files: Vec::new(), rest: Answer::timed_out().outcome }
    }
}
