//! Joins what the files printed, in order, into pages of standard output and standard error. It adds what depends on
//! more than one file: the separators, the statistics and the exit code.

use std::fmt::Write as _;
use std::io;
use std::sync::Arc;

use bstr::ByteSlice;
use grep_printer::Stats;
use serde_json::json;

use super::searcher::{Searched, Subject};
use crate::query::ripgrep::{Command, Mode};
use crate::search::answer::{Answer, Status};
use crate::search::chunk::{Chunk, Event};

const PAGE_BYTES: usize = 1 << 20;

/// What a task tells the transcript between the bytes that it printed.
pub enum Note {
    /// The lines of another file follow.
    Separator,
    Searched(Box<Searched>),
    /// `--files --quiet` has found a file.
    Listed,
    /// About an ignore file.
    Warning(String),
    Error(String),
}

pub struct Transcript {
    command: Arc<Command>,
    stdout: Vec<u8>,
    stderr: String,
    stats: Stats,
    has_printed: bool,
    files_searched: usize,
    has_match: bool,
    has_failed: bool,
}

impl Note {
    pub(super) fn ending(result: io::Result<Searched>, subject: &Subject) -> Self {
        match result {
            Ok(searched) => Self::Searched(Box::new(searched)),
            Err(error) => Self::Error(format!("{}: {error}", subject.path.to_str_lossy())),
        }
    }

    /// For the ending of a file that printed this. The one line which says that a binary file matches is no such start.
    pub(super) fn opens_with_lines(&self, printed: &[u8], subject: &Subject) -> bool {
        let newlines = |text: &[u8]| bytecount::count(text, b'\n');
        let is_binary = matches!(self, Self::Searched(searched) if searched.is_binary);
        !(printed.is_empty() || (is_binary && newlines(printed) <= 1 + newlines(&subject.path)))
    }
}

impl Transcript {
    pub fn new(command: &Arc<Command>) -> Self {
        let mut transcript = Self {
            command: Arc::clone(command),
            stdout: Vec::new(),
            stderr: String::new(),
            stats: Stats::new(),
            has_printed: false,
            files_searched: 0,
            has_match: false,
            has_failed: false,
        };
        command.filters.faults.iter().for_each(|fault| transcript.note(Note::Warning(fault.clone())));
        transcript
    }

    /// Nothing that follows could change the result.
    pub fn is_over(&self) -> bool {
        self.has_match && self.command.flags.quiet && !self.command.flags.has_stats()
    }

    /// `send` gets each full page.
    pub fn commit(&mut self, chunk: Chunk, mut send: impl FnMut(Answer)) {
        let mut bytes = chunk.bytes.as_slice();
        for event in chunk.events {
            match event {
                _ if self.is_over() => return,
                Event::Entry { length, .. } => {
                    self.stdout.extend_from_slice(bytes.split_off(..length).unwrap_or_default());
                    self.has_printed = true;
                    self.has_match |= self.command.flags.mode == Mode::Files;
                }
                Event::Searched(count) => {
                    self.files_searched += count.text + count.binary;
                    self.stats.add_searches((count.text + count.binary) as u64);
                    self.stats.add_bytes_searched(count.bytes);
                }
                Event::Ripgrep(note) => self.note(note),
                Event::Unrendered(_)
                | Event::Skipped(_)
                | Event::PassedOver(_)
                | Event::Absent(_)
                | Event::BinaryFile(_) => {
                    unreachable!("ripgrep's tasks leave none of these")
                }
            }
            if self.stdout.len() + self.stderr.len() >= PAGE_BYTES {
                send(self.turn_page(false));
            }
        }
    }

    fn note(&mut self, note: Note) {
        let Command { flags, printing, .. } = &*self.command;
        let message = match note {
            Note::Separator if self.has_printed => {
                self.stdout.extend_from_slice(&printing.file_separator);
                return self.stats.add_bytes_printed(printing.file_separator.len() as u64);
            }
            Note::Separator => None,
            Note::Searched(searched) => {
                self.files_searched += 1;
                self.has_match |= searched.has_match;
                self.stats += searched.stats.unwrap_or_default();
                None
            }
            Note::Listed => {
                self.has_match = true;
                None
            }
            Note::Warning(message) => (!flags.no_ignore_messages).then_some(message),
            Note::Error(message) => {
                self.has_failed = true;
                Some(message)
            }
        };
        if let Some(message) = message.filter(|_| !flags.no_messages) {
            _ = writeln!(self.stderr, "rg: {message}");
        }
    }

    pub fn turn_early(&mut self) -> Option<Answer> {
        (self.command.is_streamed && !(self.stdout.is_empty() && self.stderr.is_empty())).then(|| self.turn_page(false))
    }

    pub fn finish(mut self) -> Answer {
        if self.command.flags.searches()
            && self.command.paths.is_empty()
            && self.files_searched == 0
            && !self.has_failed
        {
            let message =
                "No files were searched: the directory is empty, or globs, types or ignore rules hid them all.";
            self.note(Note::Error(message.to_owned()));
        }
        if self.command.flags.has_stats() {
            self.stdout.extend(self.summary().into_bytes());
        }
        self.turn_page(true)
    }

    fn turn_page(&mut self, is_last: bool) -> Answer {
        let code = match (self.has_match, self.has_failed) {
            (true, true) if self.command.flags.quiet => 0,
            (_, true) => 2,
            (has_match, false) => u8::from(!has_match),
        };
        let status =
            Status { stderr: std::mem::take(&mut self.stderr), code, ignores_input: self.command.ignores_input };
        let mut page = Answer::printed(std::mem::take(&mut self.stdout), status, is_last);
        page.outcome.files_searched = self.files_searched;
        page
    }

    fn summary(&self) -> String {
        let (stats, time) = (&self.stats, self.command.started.elapsed());
        if self.command.flags.mode == Mode::Json {
            let human = format!("{:.6}s", time.as_secs_f64());
            let time = json!({ "human": human, "nanos": time.subsec_nanos(), "secs": time.as_secs() });
            let mut record = json!({ "data": { "elapsed_total": time, "stats": stats }, "type": "summary" });
            record.sort_all_objects();
            return format!("{record}\n");
        }
        let lines = [
            format!("{} matches", stats.matches()),
            format!("{} matched lines", stats.matched_lines()),
            format!("{} files contained matches", stats.searches_with_match()),
            format!("{} files searched", stats.searches()),
            format!("{} bytes printed", stats.bytes_printed()),
            format!("{} bytes searched", stats.bytes_searched()),
            format!("{:.6} seconds spent searching", stats.elapsed().as_secs_f64()),
            format!("{:.6} seconds total", time.as_secs_f64()),
        ];
        format!("\n{}\n", lines.join("\n"))
    }
}
