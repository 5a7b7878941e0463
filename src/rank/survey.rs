//! The first stage of a ranking: a walk that sums up each matching file, and collects what any search finds besides.

use std::sync::Arc;

use crate::error::Halt;
use crate::grep::{FileScan, OpenedGrep, file};
use crate::page::{Answer, Chunk, Outcome, Pager};
use crate::query::{Grep, Paging};
use crate::run::{Collector, Job, Page, Sink, WithList};
use crate::walk::{ListedDir, Selected, Visitor, Worker};

/// One way to rank: what to note of each file, and the job that makes a page from those notes.
pub trait Ranking: Clone + Send + Sync + 'static {
    type File: Send + 'static;
    type SecondStage: Job<Collector: Collector<Page = Answer>>;

    /// The scan's window holds the start of the file.
    fn begin(&self, scan: &FileScan) -> Self::File;

    /// Reads on until it is time to pause, and returns whether the file is finished.
    fn read(&self, scan: &mut FileScan, file: &mut Self::File, grep: &Grep, worker: &Worker) -> Result<bool, Halt>;

    /// `None` if the file does not match after all.
    fn finish(&self, scan: FileScan, file: Self::File) -> Option<Self::File>;

    fn second_stage(self, call: OpenedGrep, surveyed: Surveyed<Self::File>) -> Self::SecondStage;
}

pub struct Survey<R> {
    pub call: OpenedGrep,
    pub ranking: R,
}

impl<R: Ranking> Visitor for Survey<R> {
    type Task = Box<(FileScan, R::File)>;
    type Part = Surveyed<R::File, Chunk>;
    type Collector = SurveyCollector<R::File>;

    fn collector(&self) -> Self::Collector {
        let (query, feedback) = (&self.call.rules.query, Arc::clone(&self.call.rules.feedback));
        SurveyCollector(WithList::new(Pager::new(Paging { offset: 0, ..query.paging }, query.format, feedback)))
    }

    fn opens_files(&self) -> bool {
        true
    }

    #[inline]
    fn rule_out(&self, dir: &ListedDir, index: usize, is_binary: bool, part: &mut Self::Part) {
        file::count_as_searched(dir, index, is_binary, &self.call.grep, &mut part.inner);
    }

    fn visit(&self, file: Selected, worker: &mut Worker, output: &mut dyn Sink<Self::Task, Self::Part>) {
        let Some(mut scan) = file::begin(file, &self.call.grep, worker, output) else { return };
        if let Err(halt) = scan.window.advance(0, worker.control) {
            return file::report_halt(halt, &scan.file, output);
        }
        let file = self.ranking.begin(&scan);
        self.resume(Box::new((scan, file)), worker, output);
    }

    fn resume(&self, mut task: Self::Task, worker: &mut Worker, output: &mut dyn Sink<Self::Task, Self::Part>) {
        let result = self.ranking.read(&mut task.0, &mut task.1, &self.call.grep, worker);
        if result == Ok(false) {
            return output.defer(task);
        }
        let (mut scan, file) = *task;
        let fault = file::fault(&mut scan, result.err(), worker);
        if let Some(halt) = fault {
            file::report_halt(halt, &scan.file, output);
        }
        if fault != Some(Halt::Stopped) {
            output.part().list.extend(self.ranking.finish(scan, file));
        }
    }
}

/// What was noted of each file, in path order. Beside that is a `Chunk`, or at last the `Outcome`.
pub type Surveyed<File, Inner = Outcome> = WithList<File, Inner>;

pub struct SurveyCollector<File>(Surveyed<File, Pager>);

impl<File: Send + 'static> Collector for SurveyCollector<File> {
    type Part = Surveyed<File, Chunk>;
    type Page = Surveyed<File>;

    fn add(&mut self, mut part: Self::Part, _: &mut dyn FnMut(Self::Page)) {
        self.0.list.append(&mut part.list);
        self.0.inner.add(part.inner, &mut drop);
    }

    fn finish(self, has_work_left: bool) -> Self::Page {
        Surveyed { list: self.0.list, inner: self.0.inner.finish(has_work_left).outcome }
    }
}

impl<File: Send + 'static> Page for Surveyed<File> {
    fn timed_out() -> Self {
        Self::new(Answer::timed_out().outcome)
    }
}
