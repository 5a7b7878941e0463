//! Renders a hit: as the course's `path:line:text`, or as the JSON of a `Match`.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use super::{Hit, Scan, matcher};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::page::{Chunk, write_json};
use crate::query::Query;
use crate::text::utf16_len;

/// What a JavaScript object or array counts toward the limit on a result, at least. Without it, millions of tiny
/// entries would fit the limit and exhaust the host's heap.
const OBJECT_WEIGHT: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Match<'a> {
    path: &'a str,
    line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<u64>,
    column: usize,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    clipped: Option<Clipped>,
    ranges: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Vec<Context<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Vec<Context<'a>>>,
}

#[derive(Serialize)]
struct Context<'a> {
    line: u64,
    text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clipped: Option<Clipped>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Clipped {
    start: usize,
    line_length: usize,
}

impl Scan {
    pub(super) fn render(&mut self, query: &Query, hit: Hit, chunk: &mut Chunk) -> Result<(), Halt> {
        let line = self.line_number(hit.lines.start);
        if self.path.is_empty() {
            self.path = self.file.path();
        }
        let text = self.window.line(hit.lines.clone());
        if query.request.course {
            chunk.entry(true, |out| {
                let start = out.len();
                out.extend_from_slice(self.path.as_bytes());
                out.push(b':');
                write_json(out, &line);
                out.push(b':');
                out.extend_from_slice(&text);
                out.len() - start + 1
            });
            return Ok(());
        }
        let entry = self.describe(query, hit, line, &text)?;
        let context = || entry.before.iter().chain(&entry.after).flatten();
        let printed = |line: u64, text: &str| self.path.len() + line.ilog10() as usize + 4 + text.len();
        let size = printed(line, entry.text) + context().map(|line| printed(line.line, &line.text)).sum::<usize>();
        let objects = 2 + entry.ranges.len() + context().count();
        chunk.entry(false, |out| {
            let start = out.len();
            write_json(out, &entry);
            size.max(OBJECT_WEIGHT * objects).max((out.len() - start) / 4)
        });
        Ok(())
    }

    fn describe<'a>(&'a self, query: &Query, hit: Hit, line: u64, text: &'a [u8]) -> Result<Match<'a>, Halt> {
        let request = &query.request;
        let most = request.max_line_length.unwrap_or(usize::MAX);
        let mut known = hit.ranges.map(Vec::into_iter);
        let mut next = |previous: Option<&Range<usize>>| match &mut known {
            _ if request.invert => Ok(None),
            Some(known) => Ok(known.next()),
            None => matcher(query).next(text, previous, &query.control),
        };
        let mut found = next(None)?;
        let first = found.clone().unwrap_or_default();
        let (shown, clipped) = clip(text, first.start..first.end.min(text.len()), most);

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
                query.control.check()?;
            }
            found = next(Some(&range))?;
        }

        let end_line = line + if request.multiline { memchr::memchr_iter(b'\n', text).count() as u64 } else { 0 };
        let has_context = request.before > 0 || request.after > 0;
        let [before, after] =
            if has_context { self.context(query, &hit.lines, line..end_line)?.map(Some) } else { [None, None] };
        Ok(Match {
            path: &self.path,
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
    fn context(&self, query: &Query, hit: &Range<usize>, numbers: Range<u64>) -> Result<[Vec<Context<'_>>; 2], Halt> {
        let window = &self.window;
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
            let (shown, clipped) = clip(&text, 0..0, query.request.max_line_length.unwrap_or(usize::MAX));
            let text = match text {
                Cow::Borrowed(text) => String::from_utf8_lossy(&text[shown]),
                Cow::Owned(text) => String::from_utf8_lossy(&text[shown]).into_owned().into(),
            };
            Ok(Context { line, text, clipped })
        };
        let before = std::iter::successors(previous(hit), previous).take(query.request.before);
        let mut before = before.zip((1..numbers.start).rev()).map(&mut line).collect::<Result<Vec<_>, _>>()?;
        before.reverse();
        let after = std::iter::successors(following(hit), following).take(query.request.after);
        Ok([before, after.zip(numbers.end + 1..).map(line).collect::<Result<_, _>>()?])
    }
}

/// The part of `text` to show: all of it unless a line is longer than `most` UTF-16 units, and otherwise that many
/// around `focus`. It never splits a character.
fn clip(text: &[u8], focus: Range<usize>, most: usize) -> (Range<usize>, Option<Clipped>) {
    if text.len() <= most || text.split(|&byte| byte == b'\n').all(|line| utf16_len(line) <= most) {
        return (0..text.len(), None);
    }
    let line_length = utf16_len(text);
    let margin = most.saturating_sub(utf16_len(&text[focus.clone()])) / 2;
    let earliest = utf16_len(&text[..focus.start]).saturating_sub(margin).min(line_length - most);
    // The offset of the last character boundary that is at most `units` from `from`.
    let forward = |from: usize, units: usize| {
        let mut seen = 0;
        let within = text[from..].iter().take_while(|&&byte| {
            seen += utf16_len(&[byte]);
            seen <= units
        });
        from + within.count()
    };
    let mut start = forward(0, earliest);
    if utf16_len(&text[..start]) < earliest {
        start = forward(start, 2);
    }
    (start..forward(start, most), Some(Clipped { start: utf16_len(&text[..start]), line_length }))
}
