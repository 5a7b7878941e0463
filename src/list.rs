//! The visitor of a glob, and of `find`. It opens no file, and writes each selected path into the result.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::fuzzy::Resemblance;
use crate::page::{Chunk, Pager, render};
use crate::query::Ranking;
use crate::run::Sink;
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{Selected, Visitor, Worker};

pub struct List {
    rules: Arc<WorkspaceRules>,
    /// How many entries of a `find` have come. One task gives them all, in order.
    ranked: AtomicUsize,
}

/// An entry of `find`.
#[derive(serde::Serialize)]
struct Found {
    path: String,
    ranges: Vec<[usize; 2]>,
}

impl List {
    pub fn new(rules: &Arc<WorkspaceRules>) -> Self {
        Self { rules: Arc::clone(rules), ranked: 0.into() }
    }

    /// Ranges are not free, so an entry before the offset is only counted.
    fn render_found(&self, entry: &Selected, resemblance: &Resemblance, chunk: &mut Chunk) {
        if self.ranked.fetch_add(1, Relaxed) < self.rules.query.paging.offset {
            return chunk.unrendered(1);
        }
        let path = entry.path() + if entry.is_directory { "/" } else { "" };
        let (ranges, bytes) = (resemblance.ranges(&path), path.len());
        render::object(chunk, &Found { path, ranges }, bytes);
    }
}

impl Visitor for List {
    type Task = Infallible;
    type Part = Chunk;
    type Collector = Pager;

    fn collector(&self) -> Pager {
        self.rules.pager()
    }

    fn opens_files(&self) -> bool {
        false
    }

    #[inline]
    fn visit(&self, entry: Selected, _: &mut Worker, output: &mut dyn Sink<Infallible, Chunk>) {
        let (query, chunk) = (&self.rules.query, output.part());
        match &query.ranking {
            Some(Ranking::MostAlikeFirst(resemblance)) => self.render_found(&entry, resemblance, chunk),
            _ => render::path(chunk, query.format, [&entry.dir.path, entry.name()], entry.is_directory),
        }
    }
}
