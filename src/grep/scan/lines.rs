//! Finds the next hit when each line is matched alone.

use super::{Hit, Next, Scan};
use crate::error::Halt;

impl Scan<'_> {
    pub(super) fn next_line(&mut self) -> Result<Next, Halt> {
        let (matcher, invert, window) = (&self.grep.matcher, self.grep.invert, &self.at.window);
        let text = window.text();
        let mut tries = 0;
        while self.at.position < text.len() {
            let from = self.at.position;
            let candidate = if invert { Some(from) } else { matcher.candidate(text, from, self.control)? };
            let Some(candidate) = candidate else { break };
            let line = window.line_around(candidate);
            let is_certain = !invert && matcher.candidates_match();
            if is_certain || matcher.is_match(&window.line(line.clone()), self.control)? != invert {
                if !self.has_context_after(line.end) {
                    self.at.position = line.start;
                    return Ok(Next::MoreText);
                }
                self.at.position = line.end + 1;
                return Ok(Next::Hit(Hit { lines: line, ranges: None }));
            }
            self.at.position = line.end + 1;
            tries += 1;
            if self.is_pause_due(tries) {
                return Ok(Next::Pause);
            }
        }
        self.at.position = text.len();
        Ok(if window.is_last { Next::End } else { Next::MoreText })
    }

    /// Whether the window holds the lines to show after a hit that ends at `end`.
    fn has_context_after(&self, end: usize) -> bool {
        let (window, (_, after)) = (&self.at.window, self.context_lines().unwrap_or_default());
        after == 0 || window.is_last || memchr::memchr_iter(b'\n', &window.text()[end..]).nth(after).is_some()
    }
}
