//! Works out what the entry of a hit shows: the ranges of its matches, its part of a long line, and its context.

use std::borrow::Cow;
use std::ops::Range;

use super::clip::{clip, clip_as_one_line};
use super::{Hit, Scan};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::page::record::{Match, Text};
use crate::query::Shape;
use crate::text::utf16_len;

impl Scan<'_> {
    /// `text` is that of the hit, whose first line has the number `line`.
    pub fn describe<'a>(&'a self, shape: Shape, hit: Hit, line: u64, text: &'a [u8]) -> Result<Match<'a>, Halt> {
        let mut known = hit.ranges.map(Vec::into_iter);
        let mut next = |previous: Option<&Range<usize>>| match &mut known {
            _ if self.grep.invert => Ok(None),
            Some(known) => Ok(known.next()),
            None => self.grep.matcher.next(text, previous, self.control),
        };
        let mut found = next(None)?;
        let first = found.clone().unwrap_or_default();
        let focus = first.start..first.end.min(text.len());
        let (shown, clipped) = match clip(text, focus.clone(), shape.max_line_length) {
            (_, None) if text.len() > shape.max_entry_length => clip_as_one_line(text, focus, shape.max_entry_length),
            part => part,
        };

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

        let further_lines = if self.grep.multiline { bytecount::count(text, b'\n') } else { 0 };
        let [before, after] = self.context(shape, &hit.lines)?;
        Ok(Match {
            path: self.at.path.as_bytes(),
            starts_file: self.at.entries == 1,
            line,
            further_lines,
            column: utf16_len(&text[..first.start]) + 1,
            text: Text { bytes: text[shown].into(), clipped },
            ranges,
            has_context: shape.before > 0 || shape.after > 0,
            before,
            after,
            more: Cow::default(),
        })
    }

    /// The lines before and after a hit.
    fn context(&self, shape: Shape, hit: &Range<usize>) -> Result<[Vec<Text<'_>>; 2], Halt> {
        let window = &self.at.window;
        let previous = |line: &Range<usize>| (line.start > 0).then(|| window.line_ending_at(line.start - 1));
        let following =
            |line: &Range<usize>| (line.end + 1 < window.text().len()).then(|| window.line_starting_at(line.end + 1));
        let mut count = 0;
        let mut side = |step: &dyn Fn(&Range<usize>) -> Option<Range<usize>>, wanted: usize| {
            let (mut lines, mut last) = (Vec::with_capacity(wanted.min(16)), hit.clone());
            while let Some(bounds) = (lines.len() < wanted).then(|| step(&last)).flatten() {
                count += 1;
                if count > limits::RANGES {
                    return Err(Halt::Skip(Reason::TooLarge));
                }
                if count % 1024 == 0 {
                    self.control.check()?;
                }
                lines.push(clipped_line(window.line(bounds.clone()), shape.max_line_length));
                last = bounds;
            }
            Ok(lines)
        };
        let mut before = side(&previous, shape.before)?;
        before.reverse();
        Ok([before, side(&following, shape.after)?])
    }
}

fn clipped_line(line: Cow<[u8]>, most: usize) -> Text {
    match clip(&line, 0..0, most) {
        (_, None) => Text { bytes: line, clipped: None },
        (shown, clipped) => Text { bytes: line[shown].to_vec().into(), clipped },
    }
}
