//! The second stage of a ranked search. It reads the best files again for their passages, which settle their order. Any
//! further file gives one passage, in the order of the first stage, and is read only if the page reaches it.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::Question;
use super::count::CountedFile;
use super::passage::{self, Passage};
use super::score::{self, ScoredFile};
use super::terms::Term;
use crate::error::Halt;
use crate::grep::{OpenedGrep, file};
use crate::outline::{Effort, Language, MAX_TEXT_BYTES, Outline};
use crate::page::{Answer, Chunk, Outcome, Pager, render};
use crate::query::Format;
use crate::rank::Surveyed;
use crate::run::{Collector, Job, Output, Sink, WithList};
use crate::walk::{Selected, Worker};

const BEST_FILES: usize = 30;
/// The share of its score that a file gains if it has the best passage of all, and if it defines a symbol of the question. A report
/// mentions many symbols besides the one at fault.
const BEST_PASSAGE: f32 = 1.2;
const SYMBOL: f32 = 1.0;
const SYMBOL_IN_REPORT: f32 = 0.2;
/// What a file's second passage counts beside its first, if it is as good, and the third beside the second.
const FURTHER_PASSAGE: f32 = 0.75;

pub struct Results {
    question: Arc<Question>,
    call: OpenedGrep,
    files: Vec<ScoredFile>,
    weights: Vec<f32>,
    outcome: Outcome,
}

/// How far the results can be trusted. `js/core/searcher.ts` describes the fields.
#[derive(Default, Serialize)]
pub struct Confidence {
    absent: Vec<String>,
    coverage: f32,
}

/// The passages of each file that was read, with its score.
type Read = WithList<(f32, Vec<Passage>), Chunk>;

pub struct Ranker {
    question: Arc<Question>,
    pager: Pager,
    /// Absent once the best files have been put in order.
    best: Option<Vec<(f32, Vec<Passage>)>>,
    /// No later passage has a higher score.
    last_score: f32,
    next_file: usize,
    confidence: Confidence,
}

impl Results {
    pub fn new(
        question: Arc<Question>,
        call: OpenedGrep,
        Surveyed { list: files, inner: outcome }: Surveyed<CountedFile>,
    ) -> Self {
        let (files, weights) = score::rank(&question, files, outcome.files_searched);
        Self { question, call, files, weights, outcome }
    }

    /// A very large file is read until a stretch of it has a passage.
    fn passages(&self, file: &Selected, worker: &mut Worker) -> Result<Vec<Passage>, Halt> {
        let Some(mut scan) = file::reopen(file, &self.call.grep, worker)? else { return Ok(Vec::new()) };
        let (window, control, mut lines_before) = (&mut scan.window, worker.control, 0);
        loop {
            window.read_up_to(MAX_TEXT_BYTES, control)?;
            let text = window.clean_text();
            let outlined = if lines_before == 0 && text.len() <= 2 * MAX_TEXT_BYTES { &*text } else { b"" };
            let outline =
                Outline::of(Language::of(file.name(), &text), outlined, Effort::LayoutOnly, &|| control.is_over())?;
            let found = passage::best(&self.question, &self.weights, &text, &outline.definitions);
            if !found.is_empty() || window.is_last {
                let placed = |it: Passage| Passage {
                    path: file.path(),
                    line: lines_before + it.line,
                    end_line: lines_before + it.end_line,
                    ..it
                };
                return Ok(found.into_iter().map(placed).collect());
            }
            lines_before += bytecount::count(&text, b'\n');
            window.advance(window.text().len(), control)?;
        }
    }
}

impl Job for Results {
    /// Indexes of files.
    type Task = Range<usize>;
    type Part = Read;
    type Collector = Ranker;
    type Worker<'a> = Worker<'a>;

    fn begin(&self) -> (Range<usize>, Ranker) {
        let (question, next_file) = (Arc::clone(&self.question), self.files.len().min(BEST_FILES));
        let is_absent = |&(term, &weight): &(&Term, &f32)| weight == 0.0 && !term.is_compound;
        let absent =
            question.terms.iter().zip(&self.weights).filter(is_absent).map(|(term, _)| term.word.clone()).collect();
        let pager = Pager::continuing(self.outcome.clone(), self.call.rules.query.paging, Format::Json);
        let confidence = Confidence { absent, coverage: 0.0 };
        (
            0..next_file,
            Ranker { question, pager, best: Some(Vec::new()), last_score: f32::INFINITY, next_file, confidence },
        )
    }

    fn worker(&self) -> Worker<'_> {
        Worker::new(&self.call.tree, &self.call.control)
    }

    fn run(&self, files: Range<usize>, worker: &mut Worker, output: &mut Output<Range<usize>, Read>) {
        let [ScoredFile { file, score }] = &self.files[files.clone()] else {
            return files.for_each(|index| output.defer(index..index + 1));
        };
        match self.passages(file, worker) {
            Ok(passages) => output.part().list.push((*score, passages)),
            Err(halt) => file::report_halt(halt, file, output),
        }
    }

    fn next_task(&self, ranker: &mut Ranker) -> Option<Range<usize>> {
        ranker.order_the_best();
        let files = ranker.next_file..self.files.len().min(ranker.next_file + BEST_FILES);
        ranker.next_file = files.end;
        (!files.is_empty() && !ranker.is_full()).then_some(files)
    }
}

impl Ranker {
    /// A file gains by its best passage, as measured against the best of all, and by defining a symbol of the question.
    fn order_the_best(&mut self) {
        let Some(files) = self.best.take() else { return };
        let top = files
            .iter()
            .filter_map(|(_, passages)| passages.first())
            .fold(f32::MIN_POSITIVE, |top, it| it.score.max(top));
        let mut all = Vec::new();
        for (file_score, passages) in files {
            let Some(first) = passages.first().map(|it| it.score.max(f32::MIN_POSITIVE)) else { continue };
            let exact = if passages.iter().any(|it| it.is_exact) {
                if self.question.is_report { SYMBOL_IN_REPORT } else { SYMBOL }
            } else {
                0.0
            };
            let mut score = file_score * (1.0 + BEST_PASSAGE * first / top + exact);
            for passage in passages {
                all.push(Passage { score: score * passage.score / first, ..passage });
                score *= FURTHER_PASSAGE;
            }
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        let words = || self.question.terms.iter().enumerate().filter(|(_, term)| !term.is_compound);
        let covered = |it: &Passage| {
            words().filter(|(index, _)| it.terms >> index & 1 == 1).map(|(_, term)| term.weight).sum::<f32>()
        };
        let most = all.iter().take(3).map(covered).fold(0.0, f32::max);
        self.confidence.coverage = most / words().map(|(_, term)| term.weight).sum::<f32>().max(1.0);
        self.write(all);
    }

    fn write(&mut self, passages: impl IntoIterator<Item = Passage>) {
        let mut chunk = Chunk::default();
        for passage in passages {
            self.last_score = passage.score.min(self.last_score);
            let bytes = passage.path.len() + passage.text.len();
            render::object(&mut chunk, &Passage { score: self.last_score, ..passage }, bytes);
        }
        self.pager.add(chunk, &mut drop);
    }
}

impl Collector for Ranker {
    type Part = Read;
    type Page = Answer;

    fn add(&mut self, mut part: Read, _: &mut dyn FnMut(Answer)) {
        self.pager.add(part.inner, &mut drop);
        if let Some(best) = &mut self.best {
            return best.append(&mut part.list);
        }
        self.write(
            part.list
                .into_iter()
                .filter_map(|(score, passages)| Some(Passage { score, ..passages.into_iter().next()? })),
        );
    }

    fn is_full(&self) -> bool {
        self.pager.is_full()
    }

    fn finish(mut self, has_work_left: bool) -> Answer {
        // The order of the best files is not the true one until all have been read.
        let is_unsettled = self.best.is_some() && has_work_left;
        self.order_the_best();
        let mut answer = self.pager.finish(has_work_left);
        answer.outcome.timed_out |= is_unsettled;
        answer.with_summary(&self.confidence)
    }
}
