//! A rich answer: one call that runs two jobs, the second on what the first has found.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::call::{Call, Caller, admit};
use crate::control::Control;
use crate::error::{Result, catching};
use crate::page::Answer;
use crate::query::{Grep, Request};
use crate::rank::{Fetch, Ranking, Survey, Surveyed};
use crate::run::{Page, Prepared, Run, pool};
use crate::walk::Walk;
use crate::walk::workspace::WorkspaceRules;

/// A survey that would run to the deadline stops this much sooner, so that what it has found can still be shown.
const TIME_TO_FETCH: Duration = Duration::from_millis(200);

type Stages = (Walk<WorkspaceRules, Survey>, Ranking);

impl Engine {
    pub fn rank(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        Ok(admit(caller, move |fetch: Arc<Run<Fetch>>, guards| {
            let (walk, ranking) = match catching(|| self.prepare_stages(&request, &fetch.control)) {
                Ok(Ok(stages)) => stages,
                Ok(Err(answer)) => return fetch.begin(Ok(Prepared::Answered(answer.into())), guards),
                Err(error) => return fetch.begin(Err(error), guards),
            };
            let survey = Run::new(Arc::clone(&walk.control));
            self.queue_after(&survey, &walk, |surveyed| surveyed.rest.files_searched);
            let begin_fetch = move |surveyed: Result<Surveyed>| {
                fetch.begin(catching(|| Ok(Prepared::Job(Fetch::new(ranking, surveyed?)))), guards);
            };
            // A page is delivered under its job's lock.
            survey.next_page(Box::new(|surveyed| pool::spawn(Duration::ZERO, || begin_fetch(surveyed))));
            survey.begin(Ok(Prepared::Job(walk)), Box::new(()));
        })?)
    }

    /// The inner error is the answer, if there is nothing to search.
    fn prepare_stages(&self, request: &Request, control: &Arc<Control>) -> Result<std::result::Result<Stages, Answer>> {
        let Some(grep) = Grep::new(request, control)?.filter(|_| !control.is_over()).map(Arc::new) else {
            return Ok(Err(Answer::timed_out()));
        };
        let Some((rules, tree)) = self.open(request, grep.purpose())? else {
            return Ok(Err(Answer::unreadable_root()));
        };
        let ranking = Ranking {
            grep: Arc::clone(&grep),
            tree: Arc::clone(&tree),
            cache: self.setup.cache,
            control: Arc::clone(control),
            paging: rules.query.paging,
            map_above_chars: request.map_above_chars,
        };
        let control = Arc::new(control.leaving_time(TIME_TO_FETCH));
        Ok(Ok((Walk { visitor: Survey { grep, rules: Arc::clone(&rules) }, rules, tree, control }, ranking)))
    }
}
