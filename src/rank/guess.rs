//! What a rich answer notes of each file. It has to rank every matching file but can parse only a few, so it guesses which hits
//! are definitions.

use super::fetch::Fetch;
use super::tier::is_generated;
use super::{Closeness, MatchingFile, Ranking, Surveyed, Tier};
use crate::error::Halt;
use crate::grep::{FileScan, Hit, OpenedGrep, Scan};
use crate::outline::{Language, guess_defined_name};
use crate::query::Grep;
use crate::walk::Worker;

/// As many as a rich answer clips its lines to.
const LONG_LINE_BYTES: usize = 500;
const MAX_LIKELY: usize = 8;

/// The ranking of a rich answer.
#[derive(Clone)]
pub struct ByDefinition;

impl Ranking for ByDefinition {
    type File = MatchingFile;
    type SecondStage = Fetch;

    fn begin(&self, scan: &FileScan) -> MatchingFile {
        let header = scan.window.text();
        MatchingFile {
            file: scan.file.clone(),
            path: scan.file.path(),
            place: 0,
            language: Language::of(scan.file.name(), header),
            hits: 0,
            long_lines: 0,
            bytes: scan.window.file_bytes,
            tier: if is_generated(header) { Tier::NotWrittenHere } else { Tier::Source },
            likely: Vec::new(),
        }
    }

    fn read(&self, scan: &mut FileScan, file: &mut MatchingFile, grep: &Grep, worker: &Worker) -> Result<bool, Halt> {
        let MatchingFile { language, long_lines, likely, .. } = file;
        scan.run(grep, usize::MAX, worker, |scan, hit| {
            match guess(scan, &hit, language)? {
                None => *long_lines += 1,
                Some(Closeness::None) => {}
                Some(closeness) => {
                    likely.insert(likely.partition_point(|&(_, other)| other >= closeness), (scan.hits(), closeness));
                    likely.truncate(MAX_LIKELY);
                }
            }
            Ok(false)
        })
    }

    fn finish(&self, scan: FileScan, mut file: MatchingFile) -> Option<MatchingFile> {
        file.hits = Some(scan.hits).filter(|&hits| hits > 0)?;
        file.tier = Tier::of(&file.path, file.tier == Tier::NotWrittenHere, file.long_lines > file.hits / 2);
        // A sentence can look like a definition.
        file.likely.retain(|_| file.tier != Tier::ProseOrData);
        Some(file)
    }

    fn second_stage(self, call: OpenedGrep, surveyed: Surveyed<MatchingFile>) -> Fetch {
        Fetch::new(call, surveyed)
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
