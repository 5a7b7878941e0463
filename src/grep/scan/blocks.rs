//! Finds the next hit when matches may span lines. The window holds the whole file.

use std::ops::Range;

use super::{Hit, Next, Scan};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::query::Report;

#[derive(Default)]
pub struct Cursor {
    started: bool,
    /// The first match that no hit has taken yet.
    upcoming: Option<Range<usize>>,
}

impl Scan<'_> {
    pub(super) fn next_block(&mut self) -> Result<Next, Halt> {
        if !self.at.window.is_last {
            return Ok(Next::MoreText);
        }
        if !std::mem::replace(&mut self.at.blocks.started, true)
            && self.grep.matcher.may_match(self.at.window.text(), self.control)?
        {
            self.find_upcoming()?;
        }
        if !self.grep.invert {
            return Ok(self.take_block()?.map_or(Next::End, Next::Hit));
        }
        while self.at.position < self.at.window.text().len() {
            let line = self.at.window.line_around(self.at.position);
            if self.at.blocks.upcoming.as_ref().is_none_or(|upcoming| upcoming.start > line.end) {
                self.at.position = line.end + 1;
                return Ok(Next::Hit(Hit { lines: line, ranges: None }));
            }
            self.control.check()?;
            self.at.position = self.take_block()?.map_or(line.end, |block| block.lines.end) + 1;
        }
        Ok(Next::End)
    }

    fn find_upcoming(&mut self) -> Result<(), Halt> {
        let text = self.at.window.text();
        // A final newline starts no further line, so nothing can match there.
        let is_on_a_line =
            |found: &Range<usize>| found.start < text.len() || text.last().is_some_and(|&last| last != b'\n');
        self.at.blocks.upcoming =
            self.grep.matcher.next(text, self.at.blocks.upcoming.as_ref(), self.control)?.filter(is_on_a_line);
        Ok(())
    }

    /// Takes the upcoming match, and all that share a line with it or with one another.
    fn take_block(&mut self) -> Result<Option<Hit>, Halt> {
        let Some(first) = &self.at.blocks.upcoming else { return Ok(None) };
        let mut lines = self.at.window.line_around(first.start);
        let mut ranges = Vec::new();
        let mut taken = 0usize;
        while let Some(found) = self.at.blocks.upcoming.clone().filter(|found| found.start <= lines.end) {
            if found.end > lines.end + 1 {
                lines.end = self.at.window.line_around(found.end - 1).end;
            }
            if matches!(self.grep.report, Report::Matches(_)) && !self.grep.invert {
                ranges.push(found.start - lines.start..found.end - lines.start);
            }
            if ranges.len() > limits::RANGES {
                return Err(Halt::Skip(Reason::TooLarge));
            }
            taken += 1;
            if taken.is_multiple_of(256) {
                self.control.check()?;
            }
            self.find_upcoming()?;
        }
        Ok(Some(Hit { lines, ranges: Some(ranges) }))
    }
}
