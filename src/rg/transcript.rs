//! Joins what the files printed, in order, into pages of standard output and standard error. It adds what depends on
//! more than one file: the separators, the statistics and the exit code.

use std::fmt::Write as _;
use std::sync::Arc;

use grep_printer::Stats;
use serde::Serialize;
use serde_json::json;

use super::command::{Command, Mode};
use super::printed::{Notice, Printed};
use crate::run::{Collector, Page};

const PAGE_BYTES: usize = 1 << 20;

/// A page of what ripgrep would write.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OutputPage {
    #[serde(skip)]
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// The exit code, if this is the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<u8>,
    pub ignores_input: bool,
    #[serde(skip)]
    pub files_searched: usize,
}

impl OutputPage {
    pub fn failure(message: &str) -> Self {
        Self { stderr: format!("rg: {message}\n"), code: Some(2), ..Self::default() }
    }
}

impl Page for OutputPage {
    fn timed_out() -> Self {
        Self::failure("stopped")
    }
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

impl Collector for Transcript {
    type Part = Printed;
    type Page = OutputPage;

    fn add(&mut self, printed: Printed, send: &mut dyn FnMut(OutputPage)) {
        self.files_searched += printed.ruled_out;
        self.stats.add_searches(printed.ruled_out as u64);
        self.stats.add_bytes_searched(printed.ruled_out_bytes);
        let mut written = 0;
        for (at, notice) in printed.notices {
            if self.is_full() {
                return;
            }
            self.print(&printed.bytes[std::mem::replace(&mut written, at)..at]);
            self.note(notice);
        }
        self.print(&printed.bytes[written..]);
        if self.stdout.len() + self.stderr.len() >= PAGE_BYTES {
            send(self.turn_page());
        }
    }

    fn is_full(&self) -> bool {
        self.has_match && self.command.flags.quiet && !self.command.flags.has_stats()
    }

    fn take_early(&mut self) -> Option<OutputPage> {
        (self.command.is_streamed && !(self.stdout.is_empty() && self.stderr.is_empty())).then(|| self.turn_page())
    }

    fn finish(mut self, _: bool) -> OutputPage {
        let Command { flags, paths, .. } = &*Arc::clone(&self.command);
        if flags.searches() && paths.is_empty() && self.files_searched == 0 && !self.has_failed {
            let message =
                "No files were searched: the directory is empty, or globs, types or ignore rules hid them all.";
            self.note(Notice::Error(message.to_owned()));
        }
        if flags.has_stats() {
            self.stdout.extend(self.summary().into_bytes());
        }
        let code = match (self.has_match, self.has_failed) {
            (true, true) if flags.quiet => 0,
            (_, true) => 2,
            (has_match, false) => u8::from(!has_match),
        };
        OutputPage { code: Some(code), ..self.turn_page() }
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
        command.filters.faults.iter().for_each(|fault| transcript.note(Notice::Warning(fault.clone())));
        transcript
    }

    fn print(&mut self, bytes: &[u8]) {
        self.stdout.extend_from_slice(bytes);
        self.has_printed |= !bytes.is_empty();
        self.has_match |= self.has_printed && self.command.flags.mode == Mode::Files;
    }

    fn note(&mut self, notice: Notice) {
        let Command { flags, printing, .. } = &*self.command;
        let message = match notice {
            Notice::Separator if self.has_printed => {
                self.stdout.extend_from_slice(&printing.file_separator);
                return self.stats.add_bytes_printed(printing.file_separator.len() as u64);
            }
            Notice::Separator => None,
            Notice::Searched(searched) => {
                self.files_searched += 1;
                self.has_match |= searched.has_match;
                self.stats += searched.stats.unwrap_or_default();
                None
            }
            Notice::Listed => {
                self.has_match = true;
                None
            }
            Notice::Warning(message) => (!flags.no_ignore_messages).then_some(message),
            Notice::Error(message) => {
                self.has_failed = true;
                Some(message)
            }
        };
        if let Some(message) = message.filter(|_| !flags.no_messages) {
            _ = writeln!(self.stderr, "rg: {message}");
        }
    }

    fn turn_page(&mut self) -> OutputPage {
        let (stdout, stderr) = (std::mem::take(&mut self.stdout), std::mem::take(&mut self.stderr));
        OutputPage {
            stdout,
            stderr,
            code: None,
            ignores_input: self.command.ignores_input,
            files_searched: self.files_searched,
        }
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
