//! The first stage of a rich answer. It has to rank every matching file but can parse only a few, so it guesses which hits are
//! definitions.

use std::sync::Arc;

use super::tier::is_generated;
use super::{Closeness, MatchingFile, Surveyed, Tier};
use crate::error::Halt;
use crate::grep::{FileScan, Hit, Scan, file};
use crate::outline::{Language, guess_defined_name};
use crate::page::{Chunk, Pager};
use crate::query::Grep;
use crate::run::Sink;
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{ListedDir, Selected, Visitor, Worker};

/// As many as a rich answer clips its lines to.
const LONG_LINE_BYTES: usize = 500;
/// A file with no more long matching lines than this is not noisy.
const FEW_LONG_LINES: usize = 3;
const MAX_LIKELY: usize = 8;
pub struct Survey {
    pub grep: Arc<Grep>,
    pub rules: Arc<WorkspaceRules>,
}

/// What is known of a file so far.
pub struct Tally {
    scan: FileScan,
    language: &'static Language,
    is_generated: bool,
    long_lines: usize,
    likely: Vec<(usize, Closeness)>,
}

type Output<'a> = &'a mut dyn Sink<Box<Tally>, Surveyed<MatchingFile, Chunk>>;

impl Visitor for Survey {
    type Task = Box<Tally>;
    type Part = Surveyed<MatchingFile, Chunk>;
    type Collector = Surveyed<MatchingFile, Pager>;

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

    fn visit(&self, file: Selected, worker: &mut Worker, output: Output) {
        let Some(mut scan) = file::begin(file, &self.grep, worker, output) else { return };
        if let Err(halt) = scan.window.advance(0, worker.control) {
            return file::report_halt(halt, &scan.file, output);
        }
        let header = scan.window.text();
        let is_generated = is_generated(header);
        let language = Language::of(scan.file.name(), header);
        self.resume(
            Box::new(Tally { scan, language, is_generated, long_lines: 0, likely: Vec::new() }),
            worker,
            output,
        );
    }

    fn resume(&self, mut tally: Box<Tally>, worker: &mut Worker, output: Output) {
        let Tally { scan, language, long_lines, likely, .. } = &mut *tally;
        let result = scan.run(&self.grep, usize::MAX, worker, |scan, hit| {
            match guess(scan, &hit, language)? {
                None => *long_lines += 1,
                Some(Closeness::None) => {}
                Some(closeness) => {
                    likely.insert(likely.partition_point(|&(_, other)| other >= closeness), (scan.hits(), closeness));
                    likely.truncate(MAX_LIKELY);
                }
            }
            Ok(false)
        });
        if result == Ok(false) {
            return output.defer(tally);
        }
        let fault = file::fault(scan, result.err(), worker);
        if let Some(halt) = fault {
            file::report_halt(halt, &scan.file, output);
        }
        if fault != Some(Halt::Stopped) && scan.hits > 0 {
            output.part().files.push(tally.finish());
        }
    }
}

/// How closely a hit matches the name that its line seems to define. `None` if the line is too long to show.
fn guess(scan: &Scan, hit: &Hit, language: &Language) -> Result<Option<Closeness>, Halt> {
    // A hit may be one match of very many in its line, so the line's end is looked for only within the hit.
    let text = &scan.window().text()[hit.lines.clone()];
    let length = memchr::memchr(b'\n', text).unwrap_or(text.len());
    if length > LONG_LINE_BYTES {
        return Ok(None);
    }
    let (mut best, mut previous) = (Closeness::None, None);
    if scan.grep.invert || scan.grep.only_matching {
        return Ok(Some(best));
    }
    let line = scan.window().line(hit.lines.start..hit.lines.start + length);
    let Some(name) = guess_defined_name(language, &line) else { return Ok(Some(best)) };
    for index in 0.. {
        let found = match &hit.ranges {
            Some(ranges) => ranges.get(index).cloned(),
            None => scan.grep.matcher.next(&line, previous.as_ref(), scan.control)?,
        };
        let Some(found) = found.filter(|found| found.start < name.end) else { break };
        best = best.max(Closeness::of(&found, &name));
        previous = Some(found);
    }
    Ok(Some(best))
}

impl Tally {
    fn finish(self) -> MatchingFile {
        let Self { scan, is_generated, long_lines, likely, .. } = self;
        let (path, hits, is_mostly_long) = (scan.file.path(), scan.hits, long_lines > scan.hits / 2);
        let tier = Tier::of(&path, is_generated, is_mostly_long);
        MatchingFile {
            bytes: scan.window.file_bytes,
            file: scan.file,
            path,
            place: 0,
            hits,
            tier,
            is_noisy: is_mostly_long && long_lines > FEW_LONG_LINES,
            // A sentence can look like a definition.
            likely: if tier == Tier::ProseOrData { Vec::new() } else { likely },
        }
    }
}
