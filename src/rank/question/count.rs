//! The visitor that counts a question's terms in each file.

use std::sync::Arc;
use std::time::Instant;

use super::Question;
use crate::error::Halt;
use crate::grep::{FileScan, file};
use crate::outline::Language;
use crate::page::{Chunk, Pager};
use crate::query::Grep;
use crate::rank::Surveyed;
use crate::rank::tier::is_generated;
use crate::run::Sink;
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{ListedDir, Selected, Visitor, Worker};

/// Text whose lines are longer than this on average is minified, or data.
const LONG_LINE_BYTES: usize = 500;
const SAMPLE_BYTES: usize = 16 << 10;

pub struct Count {
    pub question: Arc<Question>,
    /// It matches wherever a term does, so that the cache and a first look can rule files out.
    pub grep: Arc<Grep>,
    pub rules: Arc<WorkspaceRules>,
}

pub struct CountedFile {
    pub file: Selected,
    /// For each term.
    pub counts: Box<[f32]>,
    /// Of its text as UTF-8 with plain line ends, so that the way in which it was saved changes no score.
    pub bytes: usize,
    pub is_code: bool,
    pub is_generated: bool,
    pub has_long_lines: bool,
}

type Paused = Box<(FileScan, CountedFile)>;

impl Visitor for Count {
    type Task = Paused;
    type Part = Surveyed<CountedFile, Chunk>;
    type Collector = Surveyed<CountedFile, Pager>;

    fn collector(&self) -> Self::Collector {
        Surveyed::collector(&self.rules)
    }

    fn opens_files(&self) -> bool {
        true
    }

    #[inline]
    fn rule_out(&self, dir: &ListedDir, index: usize, is_binary: bool, part: &mut Self::Part) {
        file::count_as_searched(dir, index, is_binary, &self.grep, &mut part.rest);
    }

    fn visit(&self, file: Selected, worker: &mut Worker, output: &mut dyn Sink<Paused, Self::Part>) {
        let Some(scan) = file::begin(file, &self.grep, worker, output) else { return };
        let counts = vec![0.0; self.question.terms.len()].into();
        let counted = CountedFile {
            file: scan.file.clone(),
            counts,
            bytes: 0,
            is_code: false,
            is_generated: false,
            has_long_lines: false,
        };
        self.resume(Box::new((scan, counted)), worker, output);
    }

    fn resume(&self, mut task: Paused, worker: &mut Worker, output: &mut dyn Sink<Paused, Self::Part>) {
        let result = self.count(&mut task, worker);
        if result == Ok(false) {
            return output.defer(task);
        }
        let (mut scan, counted) = *task;
        let fault = file::fault(&mut scan, result.err(), worker);
        if let Some(halt) = fault {
            file::report_halt(halt, &scan.file, output);
        }
        if fault != Some(Halt::Stopped) && counted.counts.iter().any(|&count| count > 0.0) {
            output.part().files.push(counted);
        }
    }
}

impl Count {
    /// Returns whether the file is finished.
    fn count(&self, (scan, counted): &mut (FileScan, CountedFile), worker: &Worker) -> Result<bool, Halt> {
        loop {
            worker.control.check()?;
            scan.window.advance(scan.window.text().len(), worker.control)?;
            let text = scan.window.text();
            if counted.bytes == 0 {
                let sample = &text[..text.len().min(SAMPLE_BYTES)];
                counted.is_code = Language::of(scan.file.name(), text).is_code();
                counted.is_generated = is_generated(text);
                counted.has_long_lines = sample.len() > LONG_LINE_BYTES * (1 + bytecount::count(sample, b'\n'));
            }
            counted.bytes += text.len() - bytecount::count(text, b'\r');
            self.question.finder.find(text, |_, term, worth| counted.counts[term] += worth);
            if scan.window.is_last || Instant::now() > worker.pause_at {
                return Ok(scan.window.is_last);
            }
        }
    }
}
