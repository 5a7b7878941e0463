//! Finds the hits in one file, by `lines` or in multiline mode by `blocks`, and with `onlyMatching` splits them into `parts`.
//! The caller gets each hit in turn, and can have it described.
//!
//! A scan can pause, so one large file holds neither a thread nor unbounded output.

mod blocks;
pub(super) mod clip;
mod describe;
mod lines;
mod parts;
mod scopes;

use std::borrow::Cow;
use std::ops::Range;
use std::time::Instant;

use super::Window;
use crate::control::Control;
use crate::error::Halt;
use crate::outline::MAX_TEXT_BYTES;
use crate::query::Grep;
use crate::walk::{Selected, Worker};
use scopes::Outlining;
pub use scopes::Scope;

/// How far the search of a file has got.
pub struct FileScan {
    pub file: Selected,
    pub window: Window,
    pub hits: usize,
    /// The window holds this many lines on each side of a hit, even if the report asks for fewer.
    pub least_context: usize,
    /// The next line to look at starts here.
    position: usize,
    /// A place in the window, and the number of the line that starts there.
    counted: (usize, u64),
    /// How many hits have become entries.
    entries: usize,
    /// The file's path, from the first entry on.
    path: String,
    outlining: Outlining,
    blocks: blocks::Cursor,
    parts: Option<parts::Cursor>,
}

/// A `FileScan` while it runs.
pub struct Scan<'a> {
    pub grep: &'a Grep,
    pub control: &'a Control,
    pause_at: Instant,
    at: &'a mut FileScan,
}

/// The lines of one entry.
pub struct Hit {
    /// In the window.
    pub lines: Range<usize>,
    /// The matches, from the start of `lines`, if finding the hit has found them all.
    pub ranges: Option<Vec<Range<usize>>>,
}

enum Next {
    Hit(Hit),
    /// The window has no further hit, or too few lines after the next one.
    MoreText,
    Pause,
    End,
}

impl FileScan {
    pub fn new(file: Selected, window: Window) -> Self {
        Self {
            file,
            window,
            hits: 0,
            least_context: 0,
            position: 0,
            counted: (0, 1),
            entries: 0,
            path: String::new(),
            outlining: Outlining::Off,
            blocks: blocks::Cursor::default(),
            parts: None,
        }
    }

    /// Gives `each` the hits until there are `enough`. It returns whether to pause. This returns whether the file is finished.
    pub fn run(
        &mut self,
        grep: &Grep,
        enough: usize,
        worker: &Worker,
        mut each: impl FnMut(&mut Scan, Hit) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        let mut scan = Scan { grep, control: worker.control, pause_at: worker.pause_at, at: self };
        while scan.at.hits < enough.min(grep.max_per_file) {
            match if grep.only_matching { scan.next_part()? } else { scan.next_hit()? } {
                Next::End => break,
                Next::Hit(hit) => {
                    let should_pause = each(&mut scan, hit)?;
                    scan.at.hits += 1;
                    if should_pause || scan.is_pause_due(scan.at.hits) {
                        return Ok(false);
                    }
                }
                Next::Pause => return Ok(false),
                Next::MoreText => {
                    scan.advance()?;
                    if !scan.at.window.is_last && Instant::now() > scan.pause_at {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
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
    /// How many came before the current one.
    pub fn hits(&self) -> usize {
        self.at.hits
    }

    pub fn window(&self) -> &Window {
        &self.at.window
    }

    /// Prepares to show a hit, and returns the number of its first line.
    pub fn begin_entry(&mut self, hit: &Hit) -> Result<u64, Halt> {
        if self.at.entries == 0 {
            self.at.path = self.at.file.path();
        }
        self.at.entries += 1;
        self.at.make_outline(self.control)?;
        Ok(self.at.line_number(hit.lines.start))
    }

    pub fn path(&self) -> &str {
        &self.at.path
    }

    pub fn text(&self, hit: &Hit) -> Cow<'_, [u8]> {
        self.at.window.line(hit.lines.clone())
    }

    #[inline]
    fn next_hit(&mut self) -> Result<Next, Halt> {
        if self.grep.multiline { self.next_block() } else { self.next_line() }
    }

    /// The lines before and after a hit that the window has to hold. `None` if entries show no lines at all.
    fn context_lines(&self) -> Option<(usize, usize)> {
        let least = self.at.least_context;
        self.grep.report.context().map(|(before, after)| (before.max(least), after.max(least)))
    }

    /// `Instant::now()` costs more than a line that is matched in linear time, so it is called only every few `lines`.
    fn is_pause_due(&self, lines: usize) -> bool {
        (lines.is_multiple_of(32) || self.grep.matcher.backtracks()) && Instant::now() > self.pause_at
    }

    /// Moves the window on, but keeps the lines that the next hit may need as context.
    fn advance(&mut self) -> Result<(), Halt> {
        if self.at.window.text().len() > MAX_TEXT_BYTES {
            self.at.outlining = Outlining::Off;
        }
        let mut keep = if matches!(self.at.outlining, Outlining::Off) { self.at.position } else { 0 };
        if let Some((before, _)) = self.context_lines().filter(|_| keep > 0) {
            let mut newlines = memchr::memrchr_iter(b'\n', &self.at.window.text()[..keep]);
            keep = newlines.nth(before).map_or(0, |newline| newline + 1);
            self.at.counted = (0, self.at.line_number(keep));
        }
        self.at.position -= keep;
        self.at.window.advance(keep, self.control)
    }
}
