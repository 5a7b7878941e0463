//! What one task has printed, and what it tells the transcript between those bytes.

use std::fmt::Display;
use std::io;

use bstr::ByteSlice;

use super::searcher::{Searched, Subject};
use crate::run::Part;

#[derive(Default)]
pub struct Printed {
    pub bytes: Vec<u8>,
    /// Each comes after that many of the bytes.
    pub notices: Vec<(usize, Notice)>,
    /// The files that were shown to hold no match without ripgrep's searcher, and the size of those that are text.
    pub ruled_out: usize,
    pub ruled_out_bytes: u64,
}

pub enum Notice {
    /// The lines of another file follow.
    Separator,
    Searched(Box<Searched>),
    /// `--files --quiet` has found a file.
    Listed,
    /// About an ignore file.
    Warning(String),
    /// Something could not be searched, which makes the exit code 2.
    Error(String),
}

impl Printed {
    pub fn note(&mut self, notice: Notice) {
        self.notices.push((self.bytes.len(), notice));
    }

    pub fn print(&mut self, mut bytes: Vec<u8>) {
        if self.bytes.is_empty() {
            self.bytes = bytes;
        } else {
            self.bytes.append(&mut bytes);
        }
    }

    #[inline]
    pub fn rule_out(&mut self, is_binary: bool, size: u64) {
        self.ruled_out += 1;
        self.ruled_out_bytes += if is_binary { 0 } else { size };
    }
}

impl Part for Printed {
    fn bytes(&self) -> usize {
        self.bytes.len()
    }

    fn append(&mut self, next: Self) {
        self.notices.extend(next.notices.into_iter().map(|(at, notice)| (self.bytes.len() + at, notice)));
        self.print(next.bytes);
        self.ruled_out += next.ruled_out;
        self.ruled_out_bytes += next.ruled_out_bytes;
    }
}

impl Extend<Notice> for Printed {
    fn extend<All: IntoIterator<Item = Notice>>(&mut self, notices: All) {
        notices.into_iter().for_each(|notice| self.note(notice));
    }
}

impl Notice {
    pub fn error(path: &[u8], cause: impl Display) -> Self {
        Self::Error(format!("{}: {cause}", path.to_str_lossy()))
    }

    pub fn ending(result: io::Result<Searched>, subject: &Subject) -> Self {
        result.map_or_else(|error| Self::error(&subject.path, error), |searched| Self::Searched(Box::new(searched)))
    }

    /// For the ending of a file that printed this. The one line which says that a binary file matches is no such start.
    pub fn opens_with_lines(&self, printed: &[u8], subject: &Subject) -> bool {
        let newlines = |text: &[u8]| bytecount::count(text, b'\n');
        let is_binary = matches!(self, Self::Searched(searched) if searched.is_binary);
        !(printed.is_empty() || (is_binary && newlines(printed) <= 1 + newlines(&subject.path)))
    }
}
