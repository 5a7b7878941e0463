//! Finds the next hit when each line is matched alone.

use std::time::Instant;

use super::{Hit, Next, Scan, is_time, matcher};
use crate::error::Halt;
use crate::query::{Goal, Query};

impl Scan {
    pub(super) fn next_line(&mut self, query: &Query, pause_at: Instant) -> Result<Next, Halt> {
        let (matcher, request, control) = (matcher(query), &query.request, &*query.control);
        let text = self.window.text();
        let mut tries = 0;
        while self.position < text.len() {
            let candidate =
                if request.invert { Some(self.position) } else { matcher.candidate(text, self.position, control)? };
            let Some(candidate) = candidate else { break };
            let line = self.window.line_around(candidate);
            let is_certain = !request.invert && matcher.candidates_match();
            if is_certain || matcher.is_match(&self.window.line(line.clone()), control)? != request.invert {
                let has_context = request.goal != Goal::Matches
                    || self.window.is_last
                    || memchr::memchr_iter(b'\n', &text[line.end..]).nth(request.after).is_some();
                self.position = if has_context { line.end + 1 } else { line.start };
                return Ok(if has_context { Next::Hit(Hit { lines: line, ranges: None }) } else { Next::MoreText });
            }
            self.position = line.end + 1;
            tries += 1;
            if is_time(query, tries, pause_at) {
                return Ok(Next::Pause);
            }
        }
        self.position = text.len();
        Ok(if self.window.is_last { Next::End } else { Next::MoreText })
    }
}
