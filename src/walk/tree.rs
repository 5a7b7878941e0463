//! Where a walk takes place, and what a thread needs to work there.

use std::time::{Duration, Instant};

use crate::cache::{Cache, FilterBuilder, Purpose, Session};
use crate::control::Control;
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::sandbox::{Deny, Opener, Sandbox};

/// A task pauses after about this long, so that its thread can turn to another call.
const TASK_TIME: Duration = Duration::from_millis(2);

/// What a workspace gives all its calls.
pub struct Setup {
    pub ignore: IgnoreSettings,
    pub git: bool,
    pub global_excludes: bool,
    pub environment: Environment,
    pub cache: Cache,
}

/// A root, opened for one call. A call has one, unless ripgrep's paths or links lead out of it.
pub struct Tree {
    pub sandbox: Sandbox,
    /// Absent if the call reads everything.
    pub cache: Option<Session>,
}

impl Tree {
    pub fn new(sandbox: Sandbox, cache: Cache, purpose: Purpose) -> Self {
        Self { cache: cache.begin(&sandbox, purpose), sandbox }
    }

    #[inline]
    pub fn deny(&self) -> &Deny {
        &self.sandbox.root.deny
    }
}

/// One thread's turn at one call.
pub struct Worker<'a> {
    pub tree: &'a Tree,
    pub opener: Opener<'a>,
    pub control: &'a Control,
    /// When the task that is under way should pause.
    pub pause_at: Instant,
}

impl<'a> Worker<'a> {
    pub fn new(tree: &'a Tree, control: &'a Control) -> Self {
        Self { tree, opener: Opener::new(&tree.sandbox), control, pause_at: Instant::now() }
    }

    pub fn begin_task(&mut self) {
        self.pause_at = Instant::now() + TASK_TIME;
    }

    /// Does `work` in `tree`, or with `None` in the worker's own.
    #[inline]
    pub fn in_tree<T>(&mut self, tree: Option<&Tree>, work: impl FnOnce(&mut Worker) -> T) -> T {
        let Some(tree) = tree.filter(|&tree| !std::ptr::eq(tree, self.tree)) else { return work(self) };
        let mut worker = Worker::new(tree, self.control);
        worker.pause_at = self.pause_at;
        work(&mut worker)
    }
}

impl Drop for Worker<'_> {
    /// A pool thread lives on, and must not keep the memory that indexing took.
    fn drop(&mut self) {
        FilterBuilder::free_spare();
    }
}
