//! Has ripgrep's own crates search one file and print it.

use std::io::{self, Read, Write};
use std::path::Path;

use grep_printer::Stats;
use grep_searcher::{BinaryDetection, SearcherBuilder, Sink};
use termcolor::{Ansi, NoColor, WriteColor};

use super::command::{Command, CompiledPattern, Printer};
use super::printed::{Notice, Printed};
use crate::control::Control;
use crate::{limits, platform};

/// The size at which the buffer of ripgrep's searcher starts.
const FIRST_BUFFER_BYTES: usize = 64 << 10;
/// The largest file that is read whole where ripgrep would map it.
const WHOLE_BYTES: u64 = 32 << 20;

/// One thread's tools for one call.
pub struct Searcher {
    matcher: CompiledPattern,
    /// Absent before its first use, and after a long line has made its buffer grow. Which lines of a binary file are
    /// printed depends on that size, and must not depend on which thread had which file.
    inner: Option<grep_searcher::Searcher>,
}

pub struct Subject {
    /// As it is printed.
    pub path: Vec<u8>,
    /// The command names it, so it is searched even if it is binary.
    pub is_named: bool,
    /// Its size, if ripgrep would map it.
    pub whole_size: Option<u64>,
}

pub struct Searched {
    pub has_match: bool,
    pub is_binary: bool,
    pub stats: Option<Stats>,
}

impl Searcher {
    pub fn new(command: &Command) -> Self {
        let patterns = command.patterns.as_ref().expect("a command that only lists files opens none");
        Self { matcher: patterns.matcher.clone(), inner: None }
    }

    pub fn search(
        &mut self,
        source: impl Read,
        subject: &Subject,
        out: impl Write,
        command: &Command,
        control: &Control,
    ) -> io::Result<Searched> {
        let mut inner = self.inner.take().unwrap_or_else(|| build(command));
        inner.set_binary_detection(match &command.flags {
            flags if !flags.detects_binary() => BinaryDetection::none(),
            flags if flags.skips_binary() && !subject.is_named => BinaryDetection::quit(0),
            _ => BinaryDetection::convert(0),
        });
        let mut source = Stoppable { source, control, largest_read: 0 };
        let mut run = Run { searcher: &mut inner, source: &mut source, subject };
        let printer = &command.printing.printer;
        // Each type of writer costs the addon a copy of every printer, so the rare cases share one.
        let result = match (&self.matcher, command.printing.has_color) {
            (CompiledPattern::Linear(regex), false) => run.print(&**regex, printer, NoColor::new(out)),
            (matcher, has_color) => {
                let mut out: Box<dyn WriteColor> =
                    if has_color { Box::new(Ansi::new(out)) } else { Box::new(NoColor::new(out)) };
                match matcher {
                    CompiledPattern::Linear(regex) => run.print(&**regex, printer, &mut *out),
                    CompiledPattern::Perl(perl) => run.print(&**perl, printer, &mut *out),
                }
            }
        };
        self.inner = (source.largest_read <= FIRST_BUFFER_BYTES).then_some(inner);
        result
    }
}

fn build(command: &Command) -> grep_searcher::Searcher {
    let flags = &command.flags;
    let (before, after) = flags.context_lines();
    SearcherBuilder::new()
        .line_terminator(flags.line_terminator())
        .line_number(command.printing.counts_lines)
        .encoding(flags.encoding.clone())
        .bom_sniffing(!flags.keeps_bom)
        .multi_line(flags.multiline)
        .invert_match(flags.invert_match)
        .max_matches(flags.max_count)
        .stop_on_nonmatch(flags.stop_on_nonmatch)
        .before_context(before)
        .after_context(after)
        .passthru(flags.passthru)
        .heap_limit(Some(limits::LINE_BYTES))
        .build()
}

struct Run<'a> {
    searcher: &'a mut grep_searcher::Searcher,
    source: &'a mut dyn Read,
    subject: &'a Subject,
}

impl Run<'_> {
    fn print(
        &mut self,
        matcher: &impl grep_matcher::Matcher,
        printer: &Printer,
        out: impl WriteColor,
    ) -> io::Result<Searched> {
        let name = platform::os_name(&self.subject.path);
        let path = Path::new(&name);
        let searched = |has_match, binary_offset: Option<u64>, stats: Option<&Stats>| {
            Ok(Searched { has_match, is_binary: binary_offset.is_some(), stats: stats.cloned() })
        };
        match printer {
            Printer::Lines(builder) => {
                let mut printer = builder.build(out);
                let sink = self.feed(matcher, printer.sink_with_path(matcher, path))?;
                searched(sink.has_match(), sink.binary_byte_offset(), sink.stats())
            }
            Printer::Summary(builder) => {
                let mut printer = builder.build(out);
                let sink = self.feed(matcher, printer.sink_with_path(matcher, path))?;
                searched(sink.has_match(), sink.binary_byte_offset(), sink.stats())
            }
            Printer::Json(builder) => {
                let mut printer = builder.build(out);
                let sink = self.feed(matcher, printer.sink_with_path(matcher, path))?;
                searched(sink.has_match(), sink.binary_byte_offset(), Some(sink.stats()))
            }
            Printer::Paths(_) => unreachable!("a command that only lists files opens none"),
        }
    }

    fn feed<S: Sink<Error = io::Error>>(&mut self, matcher: &impl grep_matcher::Matcher, mut sink: S) -> io::Result<S> {
        if let Some(size) = self.subject.whole_size.filter(|size| (1..=WHOLE_BYTES).contains(size)) {
            let mut text = Vec::with_capacity(size.try_into().unwrap_or(0));
            self.source.take(size).read_to_end(&mut text)?;
            self.searcher.search_slice(matcher, &text, &mut sink)?;
        } else {
            self.searcher.search_reader(matcher, &mut self.source, &mut sink)?;
        }
        Ok(sink)
    }
}

/// Fails once the call has ended.
struct Stoppable<'a, Source> {
    source: Source,
    control: &'a Control,
    largest_read: usize,
}

impl<Source: Read> Read for Stoppable<'_, Source> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.largest_read = self.largest_read.max(buffer.len());
        if self.control.is_over() { Err(io::Error::other("stopped")) } else { self.source.read(buffer) }
    }
}

/// One line of `--files`.
#[inline]
pub fn print_path(parts: [&[u8]; 2], command: &Command, printed: &mut Printed) {
    let (Command { flags, printing, .. }, out) = (command, &mut printed.bytes);
    match &printing.printer {
        _ if flags.quiet => printed.note(Notice::Listed),
        Printer::Paths(builder) if printing.has_color || flags.path_separator.is_some() => {
            let path = parts.concat();
            let path = platform::os_name(&path);
            let written = if printing.has_color {
                builder.build(Ansi::new(out)).write(Path::new(&path))
            } else {
                builder.build(NoColor::new(out)).write(Path::new(&path))
            };
            written.expect("a Vec takes any write");
        }
        _ => {
            out.extend_from_slice(parts[0]);
            out.extend_from_slice(parts[1]);
            out.push(if flags.null { 0 } else { b'\n' });
        }
    }
}
