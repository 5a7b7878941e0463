//! What a ranked search notes of each file: how often it has each of the question's terms.

use std::sync::Arc;
use std::time::Instant;

use super::Question;
use super::results::Results;
use crate::error::Halt;
use crate::grep::{FileScan, OpenedGrep};
use crate::outline::Language;
use crate::query::Grep;
use crate::rank::{Ranking, Surveyed};
use crate::tier::is_generated;
use crate::walk::{Selected, Worker};

/// Text whose lines are longer than this on average is minified, or data.
const LONG_LINE_BYTES: usize = 500;
const SAMPLE_BYTES: usize = 16 << 10;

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

/// The call's grep matches wherever a term does, so that the cache and a first look can rule files out.
impl Ranking for Arc<Question> {
    type File = CountedFile;
    type SecondStage = Results;

    fn begin(&self, scan: &FileScan) -> CountedFile {
        let text = scan.window.text();
        let sample = &text[..text.len().min(SAMPLE_BYTES)];
        CountedFile {
            file: scan.file.clone(),
            counts: vec![0.0; self.terms.len()].into(),
            bytes: 0,
            is_code: Language::of(scan.file.name(), text).is_code(),
            is_generated: is_generated(text),
            has_long_lines: sample.len() > LONG_LINE_BYTES * (1 + bytecount::count(sample, b'\n')),
        }
    }

    fn read(&self, scan: &mut FileScan, file: &mut CountedFile, _: &Grep, worker: &Worker) -> Result<bool, Halt> {
        loop {
            let text = scan.window.text();
            file.bytes += text.len() - bytecount::count(text, b'\r');
            self.finder.find(text, |_, term, worth| file.counts[term] += worth);
            if scan.window.is_last {
                return Ok(true);
            }
            scan.window.advance(text.len(), worker.control)?;
            if Instant::now() > worker.pause_at {
                return Ok(false);
            }
        }
    }

    fn finish(&self, _: FileScan, file: CountedFile) -> Option<CountedFile> {
        file.counts.iter().any(|&count| count > 0.0).then_some(file)
    }

    fn second_stage(self, call: OpenedGrep, surveyed: Surveyed<CountedFile>) -> Results {
        Results::new(self, call, surveyed)
    }
}
