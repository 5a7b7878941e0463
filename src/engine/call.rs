//! A call under way, whatever its job, and how one is started.

use std::sync::Arc;
use std::time::Duration;

use super::background::Foreground;
use super::no_thread;
use crate::control::Control;
use crate::error::{Result, catching};
use crate::list::List;
use crate::page::Answer;
use crate::rg;
use crate::run::{Deliver, Job, Nothing, PageOf, Prepared, Run, pool};
use crate::walk::Walk;
use crate::walk::workspace::WorkspaceRules;

/// What the caller gives every call besides its request.
#[derive(Clone, Copy)]
pub struct Caller {
    pub timeout_ms: f64,
    /// It blocks its thread until the answer comes. Such a call needs no admission, since the calls ahead of it may be waiting
    /// for that very thread.
    pub is_blocked: bool,
}

impl Caller {
    pub const PATIENT: Self = Self { timeout_ms: f64::INFINITY, is_blocked: false };
}

/// A page of any call.
pub enum Reply {
    Entries(Answer),
    Ripgrep(rg::OutputPage),
}

pub trait Call: Send + Sync {
    fn next_page(self: Arc<Self>, deliver: Deliver<Reply>);

    fn stop(&self);
}

impl<J: Job> Call for Run<J>
where
    PageOf<J>: Into<Reply>,
{
    fn next_page(self: Arc<Self>, deliver: Deliver<Reply>) {
        Run::next_page(&self, Box::new(move |page| deliver(page.map(Into::into))));
    }

    fn stop(&self) {
        self.control.stop();
    }
}

/// Blocks the calling thread, and leaves the work to the pool. The host's thread may have little stack left, and a read or a
/// compilation there could not be given up at the deadline.
pub fn wait_for_page(call: &Arc<dyn Call>) -> Result<Reply> {
    let (sender, page) = std::sync::mpsc::sync_channel(1);
    Arc::clone(call).next_page(Box::new(move |page| _ = sender.send(page)));
    page.recv().map_err(|_| no_thread())?
}

/// Starts a call. `prepare` checks it on the pool, where its patterns are compiled too.
pub fn start<J: Job>(
    caller: Caller,
    prepare: impl FnOnce(&Arc<Run<J>>) -> Result<Prepared<J>> + Send + 'static,
) -> Result<Arc<Run<J>>> {
    admit(caller, |run, guards| {
        let prepared = catching(|| prepare(&run));
        run.begin(prepared, guards);
    })
}

/// Starts a call that `answer` settles on the pool. No job is begun, so any whose pages are answers can name its type.
pub fn start_simple(
    caller: Caller,
    answer: impl FnOnce(&Control) -> Result<Answer> + Send + 'static,
) -> Result<Arc<dyn Call>> {
    Ok(start::<Walk<WorkspaceRules, List>>(caller, |run| answer(&run.control).map(Prepared::Answered))?)
}

/// `begin` runs on the pool, and gets the admission permit and the guard that pauses indexing.
pub fn admit<J: Job>(
    caller: Caller,
    begin: impl FnOnce(Arc<Run<J>>, Box<dyn Send + Sync>) + Send + 'static,
) -> Result<Arc<Run<J>>> {
    if !pool::has_thread() {
        return Err(no_thread());
    }
    let run = Run::new(Arc::new(Control::new(caller.timeout_ms)));
    let started = Arc::clone(&run);
    let begin = move |permit: Option<pool::Permit>| begin(started, Box::new((permit, Foreground::begin())));
    if caller.is_blocked {
        pool::spawn(Duration::ZERO, move || begin(None));
    } else {
        pool::admit(move |permit| begin(Some(permit)));
    }
    Ok(run)
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        Self::Entries(answer)
    }
}

impl From<Nothing> for Reply {
    fn from(_: Nothing) -> Self {
        Self::Entries(Answer { is_last: true, ..Answer::default() })
    }
}

impl From<rg::OutputPage> for Reply {
    fn from(output: rg::OutputPage) -> Self {
        Self::Ripgrep(output)
    }
}
