//! Sums up a file's hits for a rich answer, which has to rank every matching file but can parse only a few.

use serde::Serialize;

use super::guess::guess_defined_name;
use super::{Hit, Scan};
use crate::error::Halt;

/// As many as a rich answer clips its lines to.
const LONG_LINE_BYTES: usize = 500;
const MAX_LIKELY: usize = 8;
/// Generators leave their mark in the first lines.
const HEADER_BYTES: usize = 1024;
const GENERATED_MARKS: [&str; 5] =
    ["DO NOT EDIT", "@generated", "uto-generated", "utomatically generated", "utogenerated"];

/// `src/js/agent/rich/survey.ts` describes the fields.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    bytes: u64,
    #[serde(skip_serializing_if = "is_zero")]
    long_lines: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_generated: bool,
    /// The number of a hit, and how closely it matches the name that its line seems to define.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    likely: Vec<(usize, u8)>,
}

#[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Survey {
    pub fn of_file(bytes: u64) -> Self {
        Self { bytes, ..Self::default() }
    }

    pub fn read_header(&mut self, text: &[u8]) {
        let header = &text[..text.len().min(HEADER_BYTES)];
        self.is_generated = GENERATED_MARKS.iter().any(|mark| memchr::memmem::find(header, mark.as_bytes()).is_some());
    }
}

impl Scan<'_> {
    pub(super) fn survey(&mut self, hit: &Hit) -> Result<(), Halt> {
        // A hit may be one match of very many in its line, so the line's end is looked for only within the hit.
        let text = &self.at.window.text()[hit.lines.clone()];
        let line =
            hit.lines.start..memchr::memchr(b'\n', text).map_or(hit.lines.end, |length| hit.lines.start + length);
        if line.len() > LONG_LINE_BYTES {
            self.at.survey.long_lines += 1;
        } else if !self.grep.invert && !self.grep.only_matching {
            let closeness = self.closeness(hit, &self.at.window.line(line))?;
            let likely = &mut self.at.survey.likely;
            if closeness > 0 {
                likely.insert(likely.partition_point(|&(_, other)| other >= closeness), (self.at.hits, closeness));
                likely.truncate(MAX_LIKELY);
            }
        }
        Ok(())
    }

    /// 3 if a match holds all of the name, 2 if it holds a part, 1 if it lies before the name, and otherwise 0.
    fn closeness(&self, hit: &Hit, line: &[u8]) -> Result<u8, Halt> {
        let Some(name) = guess_defined_name(line) else { return Ok(0) };
        let (mut best, mut previous) = (0, None);
        for index in 0.. {
            let found = match &hit.ranges {
                Some(ranges) => ranges.get(index).cloned(),
                None => self.grep.matcher.next(line, previous.as_ref(), self.control)?,
            };
            let Some(found) = found.filter(|found| found.start < name.end) else { break };
            let holds_all = found.start <= name.start && found.end >= name.end;
            best = best.max(if holds_all {
                3
            } else if found.end > name.start {
                2
            } else {
                1
            });
            previous = Some(found);
        }
        Ok(best)
    }
}
