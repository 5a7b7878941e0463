//! Searches one file: finds each hit, by `lines` or in multiline mode by `blocks`, and has it described and rendered.
//!
//! A scan can pause, so one large file holds neither a thread nor unbounded output.
//!
//! Until the search has passed its offset, a scan cannot know whether its hits will be shown. So it only counts them,
//! and the one file in which the page starts is read again.

mod blocks;
mod clip;
mod describe;
mod first_look;
mod guess;
mod lines;
mod parts;
mod scopes;
mod survey;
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
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::outline::Language;
use crate::query::{Format, Grep, Pick, Report};
use crate::sandbox::Opener;
pub use first_look::{Contents, look};
use scopes::Outlining;
use survey::Survey;

/// How far the search of a file has got.
pub struct PausedScan {
    file: Selected,
    window: Window,
    /// The next line to look at starts here.
    position: usize,
    /// A place in the window, and the number of the line that starts there.
    counted: (usize, u64),
    hits: usize,
    rendered: usize,
    pass: Pass,
    /// Absent if every hit is wanted.
    pick: Option<Box<Pick>>,
    outlining: Outlining,
    survey: Survey,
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
    /// Outlines may be kept for later calls.
    remembers: bool,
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

#[inline]
pub fn start(
    file: Selected,
    contents: Result<Contents, Halt>,
    grep: &Grep,
    context: &Context,
    pause_at: Instant,
    output: &mut Output,
) {
    match contents {
        Ok(Contents::Text(window)) => {
            let to_skip = context.to_skip.load(Relaxed);
            let is_counting = to_skip > 0 && grep.report.context().is_some();
            let pass = if is_counting { Pass::Count { most: to_skip } } else { Pass::Render { skip: 0 } };
            output.searched(false);
            PausedScan::new(file, window, pass, grep, context).resume(grep, context, pause_at, output);
        }
        Ok(Contents::RuledOut) => output.searched(false),
        Ok(Contents::Binary) => {
            output.binary_file(context, || file.path());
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
    match file.open(context, opener).and_then(|opened| look(opened, grep, &context.control)) {
        Ok(Contents::Text(window)) => {
            PausedScan::new(file, window, Pass::Render { skip }, grep, context).resume(grep, context, pause_at, output);
        }
        Ok(Contents::RuledOut | Contents::Binary) => {}
        Err(halt) => output.halt(halt, || file.path()),
    }
}

impl PausedScan {
    fn new(file: Selected, window: Window, pass: Pass, grep: &Grep, context: &Context) -> Self {
        let pick = context.query.picks.as_ref().and_then(|picks| picks.of_file(&file.dir.path, file.name()));
        let wants_outline =
            grep.scopes && pick.is_none_or(|pick| pick.outline) && window.file_bytes <= scopes::MAX_STORED_BYTES as u64;
        let language = wants_outline.then(|| Language::of(file.name())).flatten();
        Self {
            position: 0,
            counted: (0, 1),
            hits: 0,
            rendered: 0,
            pass,
            pick: pick.map(|pick| Box::new(pick.clone())),
            outlining: language.map_or(Outlining::Off, Outlining::Wanted),
            survey: Survey::of_file(window.file_bytes),
            blocks: blocks::Cursor::default(),
            parts: None,
            path: String::new(),
            file,
            window,
        }
    }

    pub fn resume(mut self, grep: &Grep, context: &Context, pause_at: Instant, output: &mut Output) {
        let remembers = context.setup.cache.remembers();
        let result = Scan { grep, control: &context.control, pause_at, remembers, at: &mut self }.run(output);
        if result == Ok(false) {
            return output.push(Task::Resume(Box::new(self)));
        }
        let result = result.and_then(|_| self.window.finish_check(&context.control));
        let undecodable = (result.is_ok() && self.window.is_undecodable).then(|| self.file.path());
        if result != Err(Halt::Stopped) && self.hits > 0 && matches!(self.pass, Pass::Count { .. }) {
            // A file with something to report is read again whatever the offset, and reports that in its place.
            let hits = if result.is_ok() && undecodable.is_none() { self.hits } else { usize::MAX };
            return output.push(Task::Counted(Box::new(self.file), hits));
        }
        if result != Err(Halt::Stopped) && self.hits > 0 {
            self.summarize(grep.report, output.chunk());
        }
        if let Err(halt) = result {
            output.halt(halt, || self.file.path());
        } else if let Some(path) = undecodable {
            output.chunk().skip(path, Reason::Undecodable);
        }
    }

    /// Renders the entry for the whole file, if the report has one.
    fn summarize(&self, report: Report, chunk: &mut Chunk) {
        match report {
            Report::Files => render::path(chunk, Format::Paths, [&self.file.dir.path, self.file.name()], false),
            Report::Counts => render::count(chunk, &self.file.path(), self.hits, None::<&()>),
            Report::Survey => render::count(chunk, &self.file.path(), self.hits, Some(&self.survey)),
            Report::Matches(_) | Report::Lines => {}
        }
    }

    /// Lines are counted only up to a hit, or before their text is dropped.
    fn line_number(&mut self, start: usize) -> u64 {
        let (from, number) = self.counted;
        let newlines = |range: Range<usize>| bytecount::count(&self.window.text()[range], b'\n') as u64;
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
            Pass::Render { .. } => match self.at.pick.as_ref().and_then(|pick| pick.hits.last()) {
                Some(last) => last + 1,
                None => self.grep.max_per_file,
            },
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
            _ if self.grep.report == Report::Survey => self.survey(&hit)?,
            _ if self.at.pick.as_ref().is_some_and(|pick| pick.hits.binary_search(&self.at.hits).is_err()) => {}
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
        self.make_outline()?;
        let text = self.at.window.line(hit.lines.clone());
        let has_code = self.at.pick.as_ref().is_some_and(|pick| pick.with_code.contains(&self.at.hits));
        match self.grep.report {
            Report::Matches(shape) => {
                let shape = if has_code { self.with_code(shape, line) } else { shape };
                render::matched(output.chunk(), &self.describe(shape, hit, line, &text)?);
            }
            _ => render::plain_line(output.chunk(), &self.at.path, line, &text),
        }
        self.at.rendered += 1;
        Ok(())
    }

    /// The lines before and after a hit that the window has to hold. `None` if entries show no lines at all.
    fn context_lines(&self) -> Option<(usize, usize)> {
        let least = if self.at.pick.is_some() { scopes::PLAIN_CODE } else { 0 };
        self.grep.report.context().map(|(before, after)| (before.max(least), after.max(least)))
    }

    /// The clock costs more than a line that is matched in linear time, so it is read only every few `lines`.
    fn is_pause_due(&self, lines: usize) -> bool {
        (lines.is_multiple_of(32) || self.grep.matcher.backtracks()) && Instant::now() > self.pause_at
    }

    /// Moves the window on, but keeps the lines that the next hit may need as context.
    fn advance(&mut self) -> Result<(), Halt> {
        let is_at_start = self.at.window.text().is_empty();
        if self.at.window.text().len() > scopes::MAX_STORED_BYTES {
            self.at.outlining = Outlining::Off;
        }
        let mut keep = if matches!(self.at.outlining, Outlining::Off) { self.at.position } else { 0 };
        if let Some((before, _)) = self.context_lines().filter(|_| keep > 0) {
            let mut newlines = memchr::memrchr_iter(b'\n', &self.at.window.text()[..keep]);
            keep = newlines.nth(before).map_or(0, |newline| newline + 1);
            self.at.counted = (0, self.at.line_number(keep));
        }
        self.at.position -= keep;
        self.at.window.advance(keep, self.control)?;
        if is_at_start && self.grep.report == Report::Survey {
            self.at.survey.read_header(self.at.window.text());
        }
        Ok(())
    }
}
