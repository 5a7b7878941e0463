//! The second stage of a rich answer. It reads the files of the page's candidates again, or lists the matching files.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::found::{self, Chosen};
use super::summary::Summary;
use super::turns::{self, Candidate};
use super::{Closeness, MatchingFile, Surveyed, interest};
use crate::error::Halt;
use crate::grep::{FileScan, OpenedGrep, file};
use crate::outline::{Effort, MAX_PARSED_BYTES};
use crate::page::{Answer, Chunk, Outcome, Pager, render};
use crate::query::{Format, Paging, Report};
use crate::run::{Collector, Job, Output, Sink};
use crate::text::utf16_len;
use crate::walk::Worker;

/// Parsing takes about 0.2 ms a kilobyte. The bound is in bytes, so that every run parses the same files.
const PARSED_BYTES: u64 = 250_000;
/// The other files are outlined from their layout, which is over ten times as fast, up to this many bytes.
const OUTLINED_BYTES: u64 = 16 << 20;
/// How many hits may get code. The likely definitions are the first to.
const HITS_WITH_CODE: usize = 24;

pub struct Fetch {
    call: OpenedGrep,
    /// In order of interest, or in path order for a map.
    files: Vec<MatchingFile>,
    candidates: Vec<Candidate>,
    outcome: Outcome,
    summary: Summary,
    has_overflowed: Arc<AtomicBool>,
}

pub enum Task {
    ListPaths,
    /// Picks the files for this many of the first candidates.
    Plan(usize),
    Open(Pick),
    Resume(Pick, Box<FileScan>),
}

/// What is wanted of one file.
pub struct Pick {
    file: usize,
    /// In the order of the file.
    hits: Vec<Chosen>,
    /// Absent if the page has outlined enough.
    effort: Option<Effort>,
}

impl Fetch {
    pub fn new(call: OpenedGrep, Surveyed { list: mut files, inner: outcome }: Surveyed<MatchingFile>) -> Self {
        let Paging { offset, limit, map_above_chars, .. } = call.rules.query.paging;
        let chars = || files.iter().map(|file| utf16_len(file.path.as_bytes()) + 1).sum::<usize>();
        let is_map = map_above_chars.is_some_and(|most| files.len() > limit || chars() > most);
        if !is_map {
            let best = |file: &MatchingFile| file.likely.first().map_or(Closeness::None, |&(_, closeness)| closeness);
            // A score is never negative, so its bits are in its order.
            files.sort_by_cached_key(|file| (interest::rank(best(file), file.tier), Reverse(file.score.to_bits())));
        }
        let (candidates, summary) = if call.grep.report == Report::Files {
            (Vec::new(), Summary { is_map, ..Summary::of_totals(&files) })
        } else {
            let (candidates, left) = turns::deal(&files, offset, limit);
            let summary = Summary { fetched: candidates.len(), ..Summary::new(&files, &candidates, &left) };
            (candidates, summary)
        };
        Self { call, files, candidates, outcome, summary, has_overflowed: Arc::default() }
    }

    fn pager(&self) -> Pager {
        let (asked, all) = (self.call.rules.query.paging, Paging::default());
        let (paging, format) = match self.call.grep.report {
            Report::Files if self.summary.is_map => (Paging { streamed: true, ..all }, Format::Paths),
            Report::Files => (asked, Format::Paths),
            _ => (Paging { max_bytes: asked.max_bytes, ..all }, Format::BareRecords),
        };
        Pager::continuing(self.outcome.clone(), paging, format)
    }

    fn picks(&self, candidates: &[Candidate]) -> Vec<Pick> {
        let guessed = |&Candidate { file, hit }| self.files[file].guessed_closeness(hit);
        let mut with_code: Vec<usize> = (0..candidates.len()).collect();
        with_code.sort_by_key(|&index| Reverse(guessed(&candidates[index])));
        with_code.truncate(if self.call.grep.only_matching { 0 } else { HITS_WITH_CODE });

        let (mut picks, mut pick_of_file) = (Vec::<Pick>::new(), HashMap::new());
        let (mut parsed, mut outlined) = (0, 0);
        for (index, &Candidate { file, hit }) in candidates.iter().enumerate() {
            let pick = *pick_of_file.entry(file).or_insert_with(|| {
                let bytes = self.files[file].bytes;
                // UTF-16 takes twice the bytes.
                let effort = if bytes <= 2 * MAX_PARSED_BYTES as u64 && (parsed == 0 || parsed + bytes <= PARSED_BYTES)
                {
                    parsed += bytes;
                    Some(Effort::Parse)
                } else if outlined + bytes <= OUTLINED_BYTES {
                    outlined += bytes;
                    Some(Effort::LayoutOnly)
                } else {
                    None
                };
                picks.push(Pick { file, hits: Vec::new(), effort });
                picks.len() - 1
            });
            picks[pick].hits.push(Chosen { hit, candidate: index, has_code: with_code.contains(&index) });
        }
        for pick in &mut picks {
            pick.hits.sort_by_key(|chosen| chosen.hit);
        }
        picks
    }

    fn open(&self, pick: Pick, worker: &mut Worker, output: &mut Output<Task, Chunk>) -> Result<(), Halt> {
        let Some(mut scan) = file::reopen(&self.files[pick.file].file, &self.call.grep, worker)? else { return Ok(()) };
        scan.least_context = found::PLAIN_CODE;
        if let Some(effort) = pick.effort {
            scan.want_outline(effort, self.call.rules.setup.cache);
        }
        self.scan(pick, Box::new(scan), worker, output)
    }

    fn scan(
        &self,
        pick: Pick,
        mut scan: Box<FileScan>,
        worker: &Worker,
        output: &mut Output<Task, Chunk>,
    ) -> Result<(), Halt> {
        let enough = pick.hits.last().map_or(0, |last| last.hit + 1);
        let is_finished = scan.run(&self.call.grep, enough, worker, |scan, hit| {
            if let Ok(index) = pick.hits.binary_search_by_key(&scan.hits(), |chosen| chosen.hit) {
                found::render(
                    scan,
                    hit,
                    pick.hits[index],
                    &self.files[pick.file],
                    pick.effort.is_some(),
                    output.part(),
                )?;
            }
            Ok(output.should_pause())
        })?;
        if !is_finished {
            output.defer(Task::Resume(pick, scan));
        }
        Ok(())
    }
}

impl Job for Fetch {
    type Task = Task;
    type Part = Chunk;
    type Collector = RankedPager;
    type Worker<'a> = Worker<'a>;

    fn begin(&self) -> (Task, RankedPager) {
        let task =
            if self.call.grep.report == Report::Files { Task::ListPaths } else { Task::Plan(self.candidates.len()) };
        let has_overflowed = Arc::clone(&self.has_overflowed);
        (task, RankedPager { pager: self.pager(), summary: self.summary.clone(), has_overflowed })
    }

    fn worker(&self) -> Worker<'_> {
        Worker::new(&self.call.tree, &self.call.control)
    }

    fn run(&self, task: Task, worker: &mut Worker, output: &mut Output<Task, Chunk>) {
        worker.begin_task();
        let result = match task {
            _ if self.has_overflowed.load(Relaxed) => return,
            Task::ListPaths => {
                let list = |file: &MatchingFile| {
                    render::path(output.part(), Format::Paths, [b"", file.path.as_bytes()], false);
                };
                return self.files.iter().for_each(list);
            }
            Task::Plan(count) => {
                return self
                    .picks(&self.candidates[..count])
                    .into_iter()
                    .for_each(|pick| output.defer(Task::Open(pick)));
            }
            Task::Open(pick) => self.open(pick, worker, output),
            Task::Resume(pick, scan) => self.scan(pick, scan, worker, output),
        };
        // Any other failure leaves candidates without a match, which the answer then reports.
        if result == Err(Halt::Stopped) {
            output.cut_short();
        }
    }

    /// The files are read one by one, so a page that is over its budget has gaps. It starts again with half the candidates.
    fn next_task(&self, collector: &mut RankedPager) -> Option<Task> {
        (collector.pager.is_full() && collector.summary.fetched > 1).then(|| {
            collector.pager = self.pager();
            collector.summary.fetched /= 2;
            self.has_overflowed.store(false, Relaxed);
            Task::Plan(collector.summary.fetched)
        })
    }
}

pub struct RankedPager {
    pager: Pager,
    summary: Summary,
    /// Tells the tasks that the page is over its budget, so that what they would add is not wanted.
    has_overflowed: Arc<AtomicBool>,
}

impl Collector for RankedPager {
    type Part = Chunk;
    type Page = Answer;

    fn add(&mut self, chunk: Chunk, send: &mut dyn FnMut(Answer)) {
        self.pager.add(chunk, &mut |answer| send(answer.with_summary(&self.summary)));
        self.has_overflowed.store(self.pager.is_full(), Relaxed);
    }

    fn finish(self, has_work_left: bool) -> Answer {
        self.pager.finish(has_work_left).with_summary(&self.summary)
    }
}
