//! The calls that rank: a rich answer, and a ranked search. Each runs two jobs, the second on what the first has found.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::call::{Call, Caller, admit};
use crate::error::{Result, catching};
use crate::query::Request;
use crate::rank::question::Question;
use crate::rank::{ByDefinition, Ranking, Survey, Surveyed};
use crate::run::{Prepared, Run, pool};
use crate::walk::Walk;

/// A first stage that would run to the deadline stops this much sooner, so that what it has found can still be shown.
const TIME_FOR_SECOND_STAGE: Duration = Duration::from_millis(200);

impl Engine {
    pub fn rank(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        self.in_two_stages(caller, || Ok((ByDefinition::new(&request.patterns), request)))
    }

    /// The request's one pattern is the question.
    pub fn search(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        self.in_two_stages(caller, move || {
            let question = Arc::new(Question::new(&request.patterns.concat())?);
            // A term holds no mark of a regex. `ignore_case` would apply to the globs too.
            let patterns = question.terms.iter().map(|term| format!("(?i){}", term.prefix)).collect();
            Ok((question, Request { patterns, ..request }))
        })
    }

    /// `read` gives the way to rank, and the grep that finds the files.
    fn in_two_stages<R: Ranking>(
        self,
        caller: Caller,
        read: impl FnOnce() -> Result<(R, Request)> + Send + 'static,
    ) -> Result<Arc<dyn Call>> {
        Ok(admit(caller, move |second: Arc<Run<R::SecondStage>>, guards| {
            let open = |(ranking, request)| Ok((ranking, self.open_for_grep(&request, &second.control)?));
            let (ranking, call) = match catching(|| read().and_then(open)) {
                Ok((ranking, Ok(call))) => (ranking, call),
                Ok((_, Err(answer))) => return second.begin(Ok(Prepared::Answered(answer)), guards),
                Err(error) => return second.begin(Err(error), guards),
            };
            let walk = Walk {
                rules: Arc::clone(&call.rules),
                visitor: Survey { call: call.clone(), ranking: ranking.clone() },
                tree: Arc::clone(&call.tree),
                control: Arc::new(second.control.leaving_time(TIME_FOR_SECOND_STAGE)),
            };
            let first = Run::new(Arc::clone(&walk.control));
            self.queue_after(&first, &walk, |surveyed| surveyed.inner.files_searched);
            let begin_second = move |surveyed: Result<Surveyed<R::File>>| {
                second.begin(catching(|| Ok(Prepared::Job(ranking.second_stage(call, surveyed?)))), guards);
            };
            // A page is delivered under its job's lock.
            first.next_page(Box::new(|surveyed| pool::spawn(Duration::ZERO, || begin_second(surveyed))));
            first.begin(Ok(Prepared::Job(walk)), Box::new(()));
        })?)
    }
}
