//! Finds the next hit when matches may span lines. The window holds the whole file.

use std::ops::Range;

use super::{Hit, Next, Scan, matcher};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::query::{Goal, Query};

#[derive(Default)]
pub struct Cursor {
    started: bool,
    /// The first match that no hit has taken yet.
    upcoming: Option<Range<usize>>,
}

impl Scan {
    pub(super) fn next_block(&mut self, query: &Query) -> Result<Next, Halt> {
        if !self.window.is_last {
            return Ok(Next::MoreText);
        }
        if !std::mem::replace(&mut self.blocks.started, true)
            && matcher(query).may_match(self.window.text(), &query.control)?
        {
            self.find_upcoming(query)?;
        }
        if !query.request.invert {
            return Ok(self.take_block(query)?.map_or(Next::End, Next::Hit));
        }
        while self.position < self.window.text().len() {
            let line = self.window.line_around(self.position);
            if self.blocks.upcoming.as_ref().is_none_or(|upcoming| upcoming.start > line.end) {
                self.position = line.end + 1;
                return Ok(Next::Hit(Hit { lines: line, ranges: None }));
            }
            query.control.check()?;
            self.position = self.take_block(query)?.map_or(line.end, |block| block.lines.end) + 1;
        }
        Ok(Next::End)
    }

    fn find_upcoming(&mut self, query: &Query) -> Result<(), Halt> {
        let text = self.window.text();
        // A final newline starts no further line, so nothing can match there.
        let is_on_a_line =
            |found: &Range<usize>| found.start < text.len() || text.last().is_some_and(|&last| last != b'\n');
        self.blocks.upcoming =
            matcher(query).next(text, self.blocks.upcoming.as_ref(), &query.control)?.filter(is_on_a_line);
        Ok(())
    }

    /// Takes the upcoming match, and all that share a line with it or with one another.
    fn take_block(&mut self, query: &Query) -> Result<Option<Hit>, Halt> {
        let Some(first) = &self.blocks.upcoming else { return Ok(None) };
        let mut lines = self.window.line_around(first.start);
        let mut ranges = Vec::new();
        let mut taken = 0usize;
        while let Some(found) = self.blocks.upcoming.clone().filter(|found| found.start <= lines.end) {
            if found.end > lines.end + 1 {
                lines.end = self.window.line_around(found.end - 1).end;
            }
            if query.request.goal == Goal::Matches && !query.request.invert {
                ranges.push(found.start - lines.start..found.end - lines.start);
            }
            if ranges.len() > limits::RANGES {
                return Err(Halt::Skip(Reason::TooLarge));
            }
            taken += 1;
            if taken.is_multiple_of(256) {
                query.control.check()?;
            }
            self.find_upcoming(query)?;
        }
        Ok(Some(Hit { lines, ranges: Some(ranges) }))
    }
}
