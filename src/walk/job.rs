//! A walk as a job of `run`: its tasks, and the entries that wait beside the visitor's result until they can be sorted.

use std::sync::Arc;

use super::walker::Walker;
use super::{Rules, Selected, Tree, Visit, Visitor, Worker};
use crate::control::Control;
use crate::run::{Collector, Job, Output, WithList};

pub struct Walk<R, V> {
    pub rules: Arc<R>,
    pub visitor: V,
    pub tree: Arc<Tree>,
    pub control: Arc<Control>,
}

pub enum Task<State, Own> {
    /// The rules' starts from this index on.
    Start(usize),
    Visit(Box<Visit<State>>),
    /// Files to open, in order. They lie in one tree.
    Read(Vec<Selected>),
    /// All that a sorted walk selected, with their keys.
    Sort(Vec<(i64, Selected)>),
    /// One of the visitor's.
    Resume(Own),
}

/// The visitor's part or its collector, and beside that the entries that wait to be sorted.
pub type WithUnsorted<Inner> = WithList<(i64, Selected), Inner>;

impl<R: Rules, V: Visitor<Part: Extend<R::Notice>>> Job for Walk<R, V> {
    type Task = Task<R::State, V::Task>;
    type Part = WithUnsorted<V::Part>;
    type Collector = WithUnsorted<V::Collector>;
    type Worker<'a> = Worker<'a>;

    fn begin(&self) -> (Self::Task, Self::Collector) {
        (Task::Start(0), WithList::new(self.visitor.collector()))
    }

    fn worker(&self) -> Worker<'_> {
        Worker::new(&self.tree, &self.control)
    }

    fn run(&self, task: Self::Task, worker: &mut Worker, output: &mut Output<Self::Task, Self::Part>) {
        let elsewhere = match &task {
            Task::Visit(visit) => visit.elsewhere.clone(),
            Task::Read(files) => files[0].elsewhere().cloned(),
            _ => None,
        };
        worker.begin_task();
        worker.in_tree(elsewhere.as_deref(), |worker| Walker::new(self, output).run(task, worker));
    }

    fn next_task(&self, collector: &mut Self::Collector) -> Option<Self::Task> {
        (!collector.list.is_empty()).then(|| Task::Sort(std::mem::take(&mut collector.list)))
    }
}

impl<Inner: Collector> Collector for WithUnsorted<Inner> {
    type Part = WithUnsorted<Inner::Part>;
    type Page = Inner::Page;

    fn add(&mut self, mut part: Self::Part, send: &mut dyn FnMut(Self::Page)) {
        self.list.append(&mut part.list);
        self.inner.add(part.inner, send);
    }

    fn is_full(&self) -> bool {
        self.inner.is_full()
    }

    fn take_early(&mut self) -> Option<Self::Page> {
        self.inner.take_early()
    }

    fn finish(self, has_work_left: bool) -> Self::Page {
        self.inner.finish(has_work_left)
    }
}
