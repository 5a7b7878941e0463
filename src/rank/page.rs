//! Collects the second stage of a rich answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::summary::Summary;
use crate::page::{Answer, Chunk, Pager};
use crate::run::{Collector, Page};

pub struct RankedPage {
    pub answer: Answer,
    pub summary: Summary,
}

impl From<Answer> for RankedPage {
    fn from(answer: Answer) -> Self {
        Self { answer, summary: Summary::default() }
    }
}

impl Page for RankedPage {
    fn timed_out() -> Self {
        Answer::timed_out().into()
    }
}

pub struct RankedPager {
    pub(super) pager: Pager,
    pub(super) summary: Summary,
    /// Tells the tasks that the page is over its budget, so that what they would add is not wanted.
    pub(super) has_overflowed: Arc<AtomicBool>,
}

impl Collector for RankedPager {
    type Part = Chunk;
    type Page = RankedPage;

    fn add(&mut self, chunk: Chunk, send: &mut dyn FnMut(RankedPage)) {
        self.pager.add(chunk, &mut |answer| send(RankedPage { answer, summary: self.summary.clone() }));
        self.has_overflowed.store(self.pager.is_full(), Relaxed);
    }

    fn finish(self, has_work_left: bool) -> RankedPage {
        RankedPage { answer: self.pager.finish(has_work_left), summary: self.summary }
    }
}
