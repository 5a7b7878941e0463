//! Splits each hit into its matches, as `rg --only-matching` does. The window's text is clean, so offsets carry over.

use std::ops::Range;

use super::{Hit, Next, Scan};
use crate::error::Halt;

/// A hit that is being split.
pub struct Cursor {
    lines: Range<usize>,
    /// Its matches, if finding the hit has found them all.
    known: Option<std::vec::IntoIter<Range<usize>>>,
    last: Option<Range<usize>>,
    has_given_part: bool,
}

impl Scan<'_> {
    pub(super) fn next_part(&mut self) -> Result<Next, Halt> {
        loop {
            let mut cursor = match self.at.parts.take() {
                Some(cursor) => cursor,
                None => match self.next_hit()? {
                    Next::Hit(Hit { lines, ranges }) => {
                        Cursor { lines, known: ranges.map(Vec::into_iter), last: None, has_given_part: false }
                    }
                    other => return Ok(other),
                },
            };
            let (start, end) = (cursor.lines.start, cursor.lines.end);
            match self.next_filled(&mut cursor)? {
                Some(part) => {
                    self.at.parts = Some(Cursor { has_given_part: true, ..cursor });
                    return Ok(hit(start + part.start..end.min(start + part.end)));
                }
                // A line that matches must show, even if all its matches are empty.
                None if !cursor.has_given_part => return Ok(hit(start..start)),
                None => {}
            }
        }
    }

    /// The next match that is not empty.
    fn next_filled(&self, cursor: &mut Cursor) -> Result<Option<Range<usize>>, Halt> {
        let text = &self.at.window.text()[cursor.lines.clone()];
        loop {
            cursor.last = match &mut cursor.known {
                Some(known) => known.next(),
                None => self.grep.matcher.next(text, cursor.last.as_ref(), self.control)?,
            };
            if cursor.last.as_ref().is_none_or(|found| !found.is_empty()) {
                return Ok(cursor.last.clone());
            }
            self.control.check()?;
        }
    }
}

fn hit(part: Range<usize>) -> Next {
    Next::Hit(Hit { ranges: Some(std::iter::once(0..part.len()).collect()), lines: part })
}
