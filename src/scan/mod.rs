//! Searches files. A scan can pause, so one large file holds neither a thread nor unbounded output.

mod blocks;
mod entry;
mod learn;
mod lines;
mod window;

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::cache::Guess;
use crate::error::{Halt, Reason};
use crate::page::{Chunk, write_json};
use crate::pattern::Matcher;
use crate::query::{Goal, Query};
use crate::sandbox::Opener;
use crate::schedule::{Output, Task};
use crate::walk::Found;
pub use learn::filter_of;
use window::{Reading, Window};

/// A task pauses after about this long.
const TASK_TIME: Duration = Duration::from_millis(2);

pub struct Scan {
    file: Found,
    window: Window,
    /// The next line to look at starts here.
    position: usize,
    /// A place in the window, and the number of the line that starts there.
    counted: (usize, u64),
    matches: usize,
    blocks: blocks::Cursor,
    /// The file's path, from the first entry on.
    path: String,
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

/// Scans `files` in order, and leaves a task for whatever a pause puts off.
pub fn run(query: &Query, files: Vec<Found>, opener: &mut Opener, output: &mut Output) {
    let pause_at = Instant::now() + TASK_TIME;
    let mut files = files.into_iter();
    for file in files.by_ref() {
        match open(query, &file, opener, output.chunk()) {
            Ok(Some(window)) => Scan::new(file, window).proceed(query, pause_at, output),
            Ok(None) => {}
            Err(halt) => output.halt(halt, || file.path()),
        }
        if output.has_task() || output.chunk().is_full() || Instant::now() > pause_at {
            break;
        }
    }
    if files.len() > 0 {
        output.push(Task::Scan(files.collect()));
    }
}

/// `None` if there is no text to search.
fn open(query: &Query, file: &Found, opener: &mut Opener, chunk: &mut Chunk) -> Result<Option<Window>, Halt> {
    let request = &query.request;
    let (directory, name) = file.real();
    let cached = file.folder.cached(query).filter(|_| file.linked.is_none());
    if let Some((known, session)) = cached.filter(|_| file.is_unlikely)
        && let Guess::RuledOut { is_binary } = known.settle(session, file.index, (directory, name), opener)
    {
        chunk.searched(is_binary);
        return Ok(None);
    }
    let (handle, stat) = opener.file(directory, name)?;
    let unfiltered = cached.filter(|(known, session)| known.lacks_filter(session, file.index, name, &stat));
    if request.goal == Goal::Warm {
        if let Some((known, session)) = unfiltered
            && let Some(filter) = filter_of(handle, stat.size, &query.control, || {})
        {
            known.keep_filter(session, file.index, name, stat, &filter);
        }
        return Ok(None);
    }
    if let Some((known, session)) = unfiltered {
        known.want_filter(session, file.index, (directory, name));
    }
    let clean_all = request.multiline || !matcher(query).takes_raw_text();
    let reading = Reading { verbatim: request.course, encoding: query.encoding, clean_all, whole: request.multiline };
    let window = Window::open(handle, stat.size, reading)?;
    let passed_over = window.is_binary && !request.include_binary;
    chunk.searched(passed_over);
    if passed_over && file.is_path {
        return Err(Halt::Skip(Reason::Binary));
    }
    Ok((!passed_over).then_some(window))
}

fn matcher(query: &Query) -> &Matcher {
    query.matcher.as_ref().expect("only a grep scans files")
}

/// Whether to pause after this many lines. The clock costs more than a line that is matched in linear time.
fn is_time(query: &Query, lines: usize, pause_at: Instant) -> bool {
    (lines.is_multiple_of(32) || matcher(query).backtracks()) && Instant::now() > pause_at
}

impl Scan {
    fn new(file: Found, window: Window) -> Self {
        Self {
            file,
            window,
            position: 0,
            counted: (0, 1),
            matches: 0,
            blocks: blocks::Cursor::default(),
            path: String::new(),
        }
    }

    pub fn resume(self, query: &Query, output: &mut Output) {
        self.proceed(query, Instant::now() + TASK_TIME, output);
    }

    fn proceed(mut self, query: &Query, pause_at: Instant, output: &mut Output) {
        let result = self.search(query, pause_at, output.chunk());
        match result {
            Ok(false) => return output.push(Task::Resume(Box::new(self))),
            Err(Halt::Stopped) => {}
            _ => self.summarize(query, output.chunk()),
        }
        if let Err(halt) = result {
            output.halt(halt, || self.file.path());
        }
    }

    /// Returns whether the file is finished.
    fn search(&mut self, query: &Query, pause_at: Instant, chunk: &mut Chunk) -> Result<bool, Halt> {
        let request = &query.request;
        let most =
            request.max_per_file.unwrap_or(usize::MAX).min(if request.goal == Goal::Files { 1 } else { usize::MAX });
        while self.matches < most {
            match if request.multiline { self.next_block(query)? } else { self.next_line(query, pause_at)? } {
                Next::End => break,
                Next::Hit(hit) => {
                    if request.goal == Goal::Matches {
                        self.render(query, hit, chunk)?;
                    }
                    self.matches += 1;
                    if chunk.is_full() || is_time(query, self.matches, pause_at) {
                        return Ok(false);
                    }
                }
                Next::Pause => return Ok(false),
                Next::MoreText => {
                    self.advance(query)?;
                    if !self.window.is_last && Instant::now() > pause_at {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Moves the window on, but keeps the lines that the next hit may need as context.
    fn advance(&mut self, query: &Query) -> Result<(), Halt> {
        let mut keep = self.position;
        if query.request.goal == Goal::Matches && keep > 0 {
            let mut newlines = memchr::memrchr_iter(b'\n', &self.window.text()[..keep]);
            keep = newlines.nth(query.request.before).map_or(0, |newline| newline + 1);
            self.counted = (0, self.line_number(keep));
        }
        self.position -= keep;
        self.window.advance(keep, &query.control)
    }

    /// Lines are counted only up to a hit, or before their text is dropped.
    fn line_number(&mut self, start: usize) -> u64 {
        let (from, number) = self.counted;
        let newlines = |range: Range<usize>| memchr::memchr_iter(b'\n', &self.window.text()[range]).count() as u64;
        self.counted =
            (start, if start >= from { number + newlines(from..start) } else { number - newlines(start..from) });
        self.counted.1
    }

    fn summarize(&self, query: &Query, chunk: &mut Chunk) {
        #[derive(serde::Serialize)]
        struct Count<'a> {
            path: &'a str,
            count: usize,
        }
        match query.request.goal {
            _ if self.matches == 0 => {}
            Goal::Files => chunk.path(&self.file.folder.path, self.file.name(), false, false),
            Goal::Counts => chunk.entry(false, |text| {
                let path = self.file.path();
                write_json(text, &Count { path: &path, count: self.matches });
                path.len() + 8
            }),
            Goal::Matches | Goal::Paths | Goal::Warm => {}
        }
    }
}
