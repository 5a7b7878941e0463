//! What a rich answer notes of each file. It has to rank every matching file but can parse only a few, so it guesses which hits
//! are definitions.

use std::sync::Arc;

use super::fetch::Fetch;
use super::question::{Question, score_by_hits};
use super::{Closeness, MatchingFile, Ranking, Surveyed};
use crate::error::Halt;
use crate::grep::{FileScan, Hit, OpenedGrep, Scan};
use crate::outline::{Language, guess_defined_name};
use crate::query::Grep;
use crate::tier::{Tier, is_generated};
use crate::walk::Worker;

/// As many as a rich answer clips its lines to.
const LONG_LINE_BYTES: usize = 500;
const MAX_DEFINITIONS: usize = 8;
/// After a file's first hits, an indented line that ends as a statement does is taken for one. Most hits of a broad search are.
const CLOSELY_READ_HITS: usize = 4;
const MAX_READABLE: usize = 64;

/// The ranking of a rich answer.
#[derive(Clone)]
pub struct ByDefinition {
    /// The words of the patterns, which a file's name may share. Absent if they have none.
    words: Option<Arc<Question>>,
}

impl ByDefinition {
    pub fn new(patterns: &[String]) -> Self {
        let mut is_escaped = false;
        // The letter of an escape, as in `\bsave`, is no part of a word.
        let unescape = |c| if std::mem::replace(&mut is_escaped, c == '\\') { ' ' } else { c };
        let text: String = patterns.join(" ").chars().map(unescape).collect();
        Self { words: Question::new(&text).ok().map(Arc::new) }
    }
}

impl Ranking for ByDefinition {
    type File = MatchingFile;
    type SecondStage = Fetch;

    fn begin(&self, scan: &FileScan) -> MatchingFile {
        let header = scan.window.text();
        MatchingFile {
            file: scan.file.clone(),
            path: scan.file.path(),
            language: Language::of(scan.file.name(), header),
            hits: 0,
            long_lines: 0,
            bytes: scan.window.file_bytes,
            tier: if is_generated(header) { Tier::NotWrittenHere } else { Tier::Source },
            score: 0.0,
            likely: Vec::new(),
        }
    }

    fn read(&self, scan: &mut FileScan, file: &mut MatchingFile, grep: &Grep, worker: &Worker) -> Result<bool, Halt> {
        let MatchingFile { language, long_lines, likely, .. } = file;
        scan.run(grep, usize::MAX, worker, |scan, hit| {
            let (number, guessed) = (scan.hits(), guess(scan, &hit, language)?);
            let place = |closeness| likely.partition_point(|&(_, other)| other >= closeness);
            match guessed {
                Some(closeness) if closeness > Closeness::None && place(closeness) < MAX_DEFINITIONS => {
                    likely.insert(place(closeness), (number, closeness));
                }
                Some(_) if *long_lines > 0 && likely.len() < MAX_READABLE => likely.push((number, Closeness::None)),
                Some(_) => {}
                None => {
                    // Every hit before the first long line was readable.
                    let earlier = (0..number.min(MAX_READABLE)).filter(|_| *long_lines == 0);
                    let unlisted: Vec<_> = earlier.filter(|&hit| likely.iter().all(|it| it.0 != hit)).collect();
                    likely.extend(unlisted.into_iter().map(|hit| (hit, Closeness::None)));
                    *long_lines += 1;
                }
            }
            Ok(false)
        })
    }

    fn finish(&self, scan: FileScan, mut file: MatchingFile) -> Option<MatchingFile> {
        file.hits = Some(scan.hits).filter(|&hits| hits > 0)?;
        file.tier = Tier::of(&file.path, file.tier == Tier::NotWrittenHere, file.long_lines > file.hits / 2);
        file.score = score_by_hits(self.words.as_deref(), &file.file, &file.path, file.hits, file.bytes);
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
    let is_statement = matches!(text[..length].trim_ascii_end(), [b' ' | b'\t', .., b';' | b',']);
    if scan.grep.invert || scan.grep.only_matching || (is_statement && scan.hits() >= CLOSELY_READ_HITS) {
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
