//! The visitor of a glob. It opens no file, and writes each selected path into the result.

use std::convert::Infallible;
use std::sync::Arc;

use crate::page::{Chunk, Pager, render};
use crate::run::Sink;
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{Selected, Visitor, Worker};

pub struct List(pub Arc<WorkspaceRules>);

impl Visitor for List {
    type Task = Infallible;
    type Part = Chunk;
    type Collector = Pager;

    fn collector(&self) -> Pager {
        self.0.pager()
    }

    fn opens_files(&self) -> bool {
        false
    }

    #[inline]
    fn visit(&self, entry: Selected, _: &mut Worker, output: &mut dyn Sink<Infallible, Chunk>) {
        render::path(output.part(), self.0.query.format, [&entry.dir.path, entry.name()], entry.is_directory);
    }
}
