//! Runs a job on the pool, in parallel, and gives its results in order. It does not know what the job does.
//!
//! A job's work is a list of tasks in result order. A thread takes the first waiting task, and puts what that made in its
//! place: parts of the result, and further tasks. Finished parts leave from the front of the list for the job's collector,
//! which makes pages of them. `order` is that list, `scheduler` shares it between threads, and `pool` has the threads.

mod nothing;
mod order;
mod output;
pub mod pool;
mod scheduler;
#[cfg(test)]
mod tests;
mod with_list;

pub use nothing::Nothing;
pub use output::{Output, Sink};
pub use scheduler::{Deliver, Prepared, Run};
pub use with_list::WithList;

/// The work of one call.
pub trait Job: Send + Sync + Sized + 'static {
    type Task: Send;
    type Part: Part;
    type Collector: Collector<Part = Self::Part>;
    /// What a thread keeps from one task to the next.
    type Worker<'a>;

    fn begin(&self) -> (Self::Task, Self::Collector);

    fn worker(&self) -> Self::Worker<'_>;

    fn run(&self, task: Self::Task, worker: &mut Self::Worker<'_>, output: &mut Output<Self::Task, Self::Part>);

    /// Asked once the list is empty, for work that needs all that came before it, such as a sort.
    fn next_task(&self, _: &mut Self::Collector) -> Option<Self::Task> {
        None
    }
}

/// A stretch of a result, which one task made.
pub trait Part: Default + Send {
    /// The memory that it holds. Threads run only so far ahead of the collector.
    fn bytes(&self) -> usize;

    fn append(&mut self, next: Self);
}

/// Takes a job's parts in order, under the scheduler's lock.
pub trait Collector: Send {
    type Part;
    type Page: Page;

    /// `send` gets each page but the last, if the result is streamed.
    fn add(&mut self, part: Self::Part, send: &mut dyn FnMut(Self::Page));

    /// Nothing that follows could change the result.
    fn is_full(&self) -> bool {
        false
    }

    /// What is ready, for a reader that is waiting and does not need whole pages.
    fn take_early(&mut self) -> Option<Self::Page> {
        None
    }

    /// The last page. `has_work_left` means that the job ended before its list was empty.
    fn finish(self, has_work_left: bool) -> Self::Page;
}

pub trait Page: Send + 'static {
    /// The only page of a call that ended before its job began.
    fn timed_out() -> Self;
}

pub type PageOf<J> = <<J as Job>::Collector as Collector>::Page;
