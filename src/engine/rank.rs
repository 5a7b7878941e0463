//! The calls that rank: a rich answer, and a ranked search. Each runs two jobs, the second on what the first has found.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::call::{Call, Caller, Reply, admit};
use crate::cache::Cache;
use crate::control::Control;
use crate::error::{Result, catching};
use crate::page::{Answer, Notice, Pager};
use crate::query::{Grep, Request};
use crate::rank::question::{Asked, Count, Question, Results};
use crate::rank::{Fetch, Ranking, Survey, Surveyed};
use crate::run::{Job, Page, PageOf, Prepared, Run, pool};
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{Tree, Visitor, Walk};

/// A first stage that would run to the deadline stops this much sooner, so that what it has found can still be shown.
const TIME_FOR_SECOND_STAGE: Duration = Duration::from_millis(200);

/// What both stages share.
struct Opened {
    grep: Arc<Grep>,
    rules: Arc<WorkspaceRules>,
    tree: Arc<Tree>,
    control: Arc<Control>,
}

impl Engine {
    pub fn rank(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        self.in_two_stages(
            caller,
            move || Ok((request.map_above_chars, request)),
            |map_above_chars, Opened { grep, rules, tree, control }, cache| {
                let ranking = Ranking {
                    grep: Arc::clone(&grep),
                    tree,
                    cache,
                    control,
                    paging: rules.query.paging,
                    map_above_chars,
                };
                (Survey { grep, rules }, |surveyed| Fetch::new(ranking, surveyed))
            },
        )
    }

    /// The request's one pattern is the question.
    pub fn search(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        let read = move || {
            let question = Arc::new(Question::new(&request.patterns.concat())?);
            // A term holds no mark of a regex. `ignore_case` would apply to the globs too.
            let patterns = question.terms.iter().map(|term| format!("(?i){}", term.prefix)).collect();
            Ok((question, Request { patterns, ..request }))
        };
        self.in_two_stages(caller, read, |question, Opened { grep, rules, tree, control }, _| {
            let asked = Asked {
                question: Arc::clone(&question),
                grep: Arc::clone(&grep),
                tree,
                control,
                paging: rules.query.paging,
            };
            (Count { question, grep, rules }, |counted| Results::new(asked, counted))
        })
    }

    /// `read` gives the request, and whatever else `plan` needs. That gives the first stage's visitor, and a way to make the second.
    fn in_two_stages<Own, File, First, Second, MakeSecond>(
        self,
        caller: Caller,
        read: impl FnOnce() -> Result<(Own, Request)> + Send + 'static,
        plan: impl FnOnce(Own, Opened, Cache) -> (First, MakeSecond) + Send + 'static,
    ) -> Result<Arc<dyn Call>>
    where
        File: Send + 'static,
        First: Visitor<Part: Extend<Notice>, Collector = Surveyed<File, Pager>>,
        MakeSecond: FnOnce(Surveyed<File>) -> Second + Send + 'static,
        Second: Job,
        PageOf<Second>: From<Answer> + Into<Reply>,
    {
        Ok(admit(caller, move |second: Arc<Run<Second>>, guards| {
            let (own, opened) = match catching(|| {
                read().and_then(|(own, request)| Ok((own, self.open_for_grep(&request, &second.control)?)))
            }) {
                Ok((own, Ok(opened))) => (own, opened),
                Ok((_, Err(answer))) => return second.begin(Ok(Prepared::Answered(answer.into())), guards),
                Err(error) => return second.begin(Err(error), guards),
            };
            let (rules, tree) = (Arc::clone(&opened.rules), Arc::clone(&opened.tree));
            let (visitor, make_second) = plan(own, opened, self.setup.cache);
            let walk =
                Walk { rules, visitor, tree, control: Arc::new(second.control.leaving_time(TIME_FOR_SECOND_STAGE)) };
            let first = Run::new(Arc::clone(&walk.control));
            self.queue_after(&first, &walk, |surveyed| surveyed.rest.files_searched);
            let begin_second = move |surveyed: Result<Surveyed<File>>| {
                second.begin(catching(|| Ok(Prepared::Job(make_second(surveyed?)))), guards);
            };
            // A page is delivered under its job's lock.
            first.next_page(Box::new(|surveyed| pool::spawn(Duration::ZERO, || begin_second(surveyed))));
            first.begin(Ok(Prepared::Job(walk)), Box::new(()));
        })?)
    }

    /// The inner error is the answer, if there is nothing to search.
    fn open_for_grep(&self, request: &Request, control: &Arc<Control>) -> Result<std::result::Result<Opened, Answer>> {
        let Some(grep) = Grep::new(request, control)?.filter(|_| !control.is_over()).map(Arc::new) else {
            return Ok(Err(Answer::timed_out()));
        };
        let opened = self.open(request, grep.purpose())?.ok_or_else(Answer::unreadable_root);
        Ok(opened.map(|(rules, tree)| Opened { grep, rules, tree, control: Arc::clone(control) }))
    }
}
