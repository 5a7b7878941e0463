//! Works out what the entry of a hit shows: the ranges of its matches, its part of a long line, and its context.

use std::borrow::Cow;
use std::ops::Range;

use super::clip::clip;
use super::{Hit, Scan};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::query::Shape;
use crate::search::render::{Line, Match};
use crate::text::utf16_len;

impl Scan<'_> {
    /// `text` is that of the hit, whose first line has the number `line`.
    pub(super) fn describe<'a>(&'a self, shape: Shape, hit: Hit, line: u64, text: &'a [u8]) -> Result<Match<'a>, Halt> {
        let mut known = hit.ranges.map(Vec::into_iter);
        let mut next = |previous: Option<&Range<usize>>| match &mut known {
            _ if self.grep.invert => Ok(None),
            Some(known) => Ok(known.next()),
            None => self.grep.matcher.next(text, previous, self.control),
        };
        let mut found = next(None)?;
        let first = found.clone().unwrap_or_default();
        let (shown, clipped) = clip(text, first.start..first.end.min(text.len()), shape.max_line_length);

        let mut ranges = Vec::new();
        // The last byte offset that was converted, and its value in UTF-16 units from the start of `shown`.
        let mut converted = (shown.start, 0);
        while let Some(range) =
            found.filter(|range| range.start < shown.end || shown.end == text.len() || ranges.is_empty())
        {
            ranges.push([range.start, range.end].map(|offset| {
                let offset = offset.clamp(converted.0, shown.end);
                converted = (offset, converted.1 + utf16_len(&text[converted.0..offset]));
                converted.1
            }));
            if ranges.len() > limits::RANGES {
                return Err(Halt::Skip(Reason::TooLarge));
            }
            if ranges.len() % 64 == 0 {
                self.control.check()?;
            }
            found = next(Some(&range))?;
        }

        let end_line = line + if self.grep.multiline { memchr::memchr_iter(b'\n', text).count() as u64 } else { 0 };
        let has_context = shape.before > 0 || shape.after > 0;
        let [before, after] =
            if has_context { self.context(shape, &hit.lines, line..end_line)?.map(Some) } else { [None, None] };
        Ok(Match {
            path: &self.at.path,
            line,
            end_line: (end_line > line).then_some(end_line),
            column: utf16_len(&text[..first.start]) + 1,
            text: str::from_utf8(&text[shown]).expect("lines are cleaned, and clipped between characters"),
            clipped,
            ranges,
            before,
            after,
        })
    }

    /// The lines before and after a hit, whose first and last numbers are the ends of `numbers`.
    fn context(&self, shape: Shape, hit: &Range<usize>, numbers: Range<u64>) -> Result<[Vec<Line<'_>>; 2], Halt> {
        let window = &self.at.window;
        let previous = |line: &Range<usize>| (line.start > 0).then(|| window.line_around(line.start - 1));
        let following =
            |line: &Range<usize>| (line.end + 1 < window.text().len()).then(|| window.line_around(line.end + 1));
        let mut count = 0;
        let mut line = |(bounds, line): (Range<usize>, u64)| {
            count += 1;
            if count > limits::RANGES {
                return Err(Halt::Skip(Reason::TooLarge));
            }
            let text = window.line(bounds);
            let (shown, clipped) = clip(&text, 0..0, shape.max_line_length);
            let text = match text {
                Cow::Borrowed(text) => String::from_utf8_lossy(&text[shown]),
                Cow::Owned(text) => String::from_utf8_lossy(&text[shown]).into_owned().into(),
            };
            Ok(Line { number: line, text, clipped })
        };
        let before = std::iter::successors(previous(hit), previous).take(shape.before);
        let mut before = before.zip((1..numbers.start).rev()).map(&mut line).collect::<Result<Vec<_>, _>>()?;
        before.reverse();
        let after = std::iter::successors(following(hit), following).take(shape.after);
        Ok([before, after.zip(numbers.end + 1..).map(line).collect::<Result<_, _>>()?])
    }
}
