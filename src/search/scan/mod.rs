//! Searches one file: finds each hit, by `lines` or in multiline mode by `blocks`, and has it described and rendered.
//!
//! A scan can pause, so one large file holds neither a thread nor unbounded output.
//!
//! Until the search has passed its offset, a scan cannot know whether its hits will be shown. So it only counts them,
//! and the one file in which the page starts is read again.

mod blocks;
mod clip;
mod describe;
mod lines;
mod parts;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::chunk::Chunk;
use super::context::Context;
use super::listed::Selected;
use super::output::Output;
use super::render;
use super::task::Task;
use super::window::Window;
use crate::cache::Opened;
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::query::{Format, Grep, Report};
use crate::sandbox::Opener;

/// How far the search of a file has got.
pub struct PausedScan {
    file: Selected,
    window: Window,
    /// The next line to look at starts here.
    position: usize,
    /// A place in the window, and the number of the line that starts there.
    counted: (usize, u64),
    hits: usize,
    pass: Pass,
    blocks: blocks::Cursor,
    parts: Option<parts::Cursor>,
    /// The file's path, from the first entry on.
    path: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Counts hits, up to one more than `most`.
    Count { most: usize },
    /// Renders the hits after the first `skip`.
    Render { skip: usize },
}

/// A scan while it runs.
struct Scan<'a> {
    grep: &'a Grep,
    control: &'a Control,
    pause_at: Instant,
    at: &'a mut PausedScan,
}

/// The lines of one entry.
struct Hit {
    lines: Range<usize>,
    /// The matches, from the start of `lines`, if finding the hit has found them all.
    ranges: Option<Vec<Range<usize>>>,
}

enum Next {
    Hit(Hit),
    /// The window has no further hit, or too few lines after the next one.
    MoreText,
    Pause,
    End,
}

pub fn start(
    file: Selected,
    grep: &Grep,
    context: &Context,
    opener: &mut Opener,
    pause_at: Instant,
    output: &mut Output,
) {
    let to_skip = context.to_skip.load(Relaxed);
    let is_counting = to_skip > 0 && grep.report.context().is_some();
    let pass = if is_counting { Pass::Count { most: to_skip } } else { Pass::Render { skip: 0 } };
    match open(&file, grep, context, opener) {
        Ok(Contents::Text(window)) => {
            output.searched(false);
            PausedScan::new(file, window, pass).resume(grep, context, pause_at, output);
        }
        Ok(Contents::RuledOut) => output.searched(false),
        Ok(Contents::Binary) => {
            output.searched(true);
            if file.is_path {
                output.halt(Halt::Skip(Reason::Binary), || file.path());
            }
        }
        Err(halt) => output.halt(halt, || file.path()),
    }
}

/// Passes over a file whose hits were counted, or renders those after the offset. Its place in the result is known.
pub fn settle_counted(
    file: Selected,
    hits: usize,
    grep: &Grep,
    context: &Context,
    opener: &mut Opener,
    pause_at: Instant,
    output: &mut Output,
) {
    let skip = context.to_skip.load(Relaxed);
    if hits <= skip {
        return output.chunk().unrendered(hits);
    }
    match open(&file, grep, context, opener) {
        Ok(Contents::Text(window)) => {
            PausedScan::new(file, window, Pass::Render { skip }).resume(grep, context, pause_at, output);
        }
        Ok(Contents::RuledOut | Contents::Binary) => {}
        Err(halt) => output.halt(halt, || file.path()),
    }
}

enum Contents {
    Text(Window),
    /// Text that holds no match.
    RuledOut,
    Binary,
}

fn open(file: &Selected, grep: &Grep, context: &Context, opener: &mut Opener) -> Result<Contents, Halt> {
    match file.open(context, opener)? {
        Opened::File(_, stat) if grep.own_output == Some((stat.device, stat.inode)) => Err(Halt::Vanished),
        Opened::File(handle, stat) => {
            let window = Window::open(handle, stat.size, grep.reading)?;
            Ok(if window.is_binary && !grep.include_binary { Contents::Binary } else { Contents::Text(window) })
        }
        Opened::RuledOut { is_binary } => Ok(if is_binary { Contents::Binary } else { Contents::RuledOut }),
    }
}

impl PausedScan {
    fn new(file: Selected, window: Window, pass: Pass) -> Self {
        let blocks = blocks::Cursor::default();
        Self { file, window, position: 0, counted: (0, 1), hits: 0, pass, blocks, parts: None, path: String::new() }
    }

    pub fn resume(mut self, grep: &Grep, context: &Context, pause_at: Instant, output: &mut Output) {
        let result = Scan { grep, control: &context.control, pause_at, at: &mut self }.run(output);
        match result {
            Ok(false) => return output.push(Task::Resume(Box::new(self))),
            Err(Halt::Stopped) => {}
            _ if self.hits == 0 => {}
            _ if matches!(self.pass, Pass::Count { .. }) => {
                // A file that failed part way is read again whatever the offset, and reports that in its place.
                let hits = if result.is_ok() { self.hits } else { usize::MAX };
                return output.push(Task::Counted(Box::new(self.file), hits));
            }
            _ => self.summarize(grep.report, output.chunk()),
        }
        if let Err(halt) = result {
            output.halt(halt, || self.file.path());
        }
    }

    /// Renders the entry for the whole file, if the report has one.
    fn summarize(&self, report: Report, chunk: &mut Chunk) {
        match report {
            Report::Files => render::path(chunk, Format::Json, [&self.file.dir.path, self.file.name()], false),
            Report::Counts => render::count(chunk, &self.file.path(), self.hits),
            Report::Matches(_) | Report::Lines => {}
        }
    }

    /// Lines are counted only up to a hit, or before their text is dropped.
    fn line_number(&mut self, start: usize) -> u64 {
        let (from, number) = self.counted;
        let newlines = |range: Range<usize>| memchr::memchr_iter(b'\n', &self.window.text()[range]).count() as u64;
        self.counted =
            (start, if start >= from { number + newlines(from..start) } else { number - newlines(start..from) });
        self.counted.1
    }
}

impl Scan<'_> {
    /// Returns whether the file is finished.
    fn run(&mut self, output: &mut Output) -> Result<bool, Halt> {
        let enough = match self.at.pass {
            Pass::Count { most } => most.saturating_add(1).min(self.grep.max_per_file),
            Pass::Render { .. } => self.grep.max_per_file,
        };
        while self.at.hits < enough {
            match if self.grep.only_matching { self.next_part()? } else { self.next_hit()? } {
                Next::End => break,
                Next::Hit(hit) => {
                    self.report(hit, output)?;
                    self.at.hits += 1;
                    if output.should_pause() || self.is_pause_due(self.at.hits) {
                        return Ok(false);
                    }
                }
                Next::Pause => return Ok(false),
                Next::MoreText => {
                    self.advance()?;
                    if !self.at.window.is_last && Instant::now() > self.pause_at {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    #[inline]
    fn next_hit(&mut self) -> Result<Next, Halt> {
        if self.grep.multiline { self.next_block() } else { self.next_line() }
    }

    fn report(&mut self, hit: Hit, output: &mut Output) -> Result<(), Halt> {
        match self.at.pass {
            Pass::Render { skip } if self.at.hits < skip => output.chunk().unrendered(1),
            Pass::Render { .. } if self.grep.report.context().is_some() => self.render(hit, output)?,
            _ => {}
        }
        Ok(())
    }

    fn render(&mut self, hit: Hit, output: &mut Output) -> Result<(), Halt> {
        let line = self.at.line_number(hit.lines.start);
        if self.at.path.is_empty() {
            self.at.path = self.at.file.path();
        }
        let text = self.at.window.line(hit.lines.clone());
        match self.grep.report {
            Report::Matches(shape) => render::matched(output.chunk(), &self.describe(shape, hit, line, &text)?),
            _ => render::plain_line(output.chunk(), &self.at.path, line, &text),
        }
        Ok(())
    }

    /// The clock costs more than a line that is matched in linear time, so it is read only every few `lines`.
    fn is_pause_due(&self, lines: usize) -> bool {
        (lines.is_multiple_of(32) || self.grep.matcher.backtracks()) && Instant::now() > self.pause_at
    }

    /// Moves the window on, but keeps the lines that the next hit may need as context.
    fn advance(&mut self) -> Result<(), Halt> {
        let mut keep = self.at.position;
        if let Some((before, _)) = self.grep.report.context().filter(|_| keep > 0) {
            let mut newlines = memchr::memrchr_iter(b'\n', &self.at.window.text()[..keep]);
            keep = newlines.nth(before).map_or(0, |newline| newline + 1);
            self.at.counted = (0, self.at.line_number(keep));
        }
        self.at.position -= keep;
        self.at.window.advance(keep, self.control)
    }
}
