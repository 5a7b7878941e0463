//! What the walker asks of an operation.

use super::{ListedDir, Selected, Worker};
use crate::run::{Collector, Part, Sink};

/// Makes a result of the entries that a walk selects.
pub trait Visitor: Send + Sync + 'static {
    /// Work that it has put off, such as the rest of a large file.
    type Task: Send;
    type Part: Part;
    type Collector: Collector<Part = Self::Part>;

    fn collector(&self) -> Self::Collector;

    /// If so, files are visited by tasks of their own, a few to each.
    fn opens_files(&self) -> bool;

    fn visit(&self, entry: Selected, worker: &mut Worker, output: &mut dyn Sink<Self::Task, Self::Part>);

    /// Takes the place of `visit` for a file that the cache proves to hold no match.
    fn rule_out(&self, _: &ListedDir, _index: usize, _is_binary: bool, _: &mut Self::Part) {}

    fn visit_standard_input(&self, _: &mut dyn Sink<Self::Task, Self::Part>) {}

    fn resume(&self, _: Self::Task, _: &mut Worker, _: &mut dyn Sink<Self::Task, Self::Part>) {}
}
