//! A finished page, and the last step before it crosses into JavaScript: fitting it to the heap that is free by then.

use bstr::ByteSlice;
use serde::Serialize;

use super::print::Printer;
use super::record::Match;
use crate::error::Reason;
use crate::git::Absence;
use crate::limits;
use crate::query::Format;
use crate::text::compare_paths;

#[derive(Default)]
pub struct Answer {
    pub outcome: Outcome,
    pub format: Format,
    pub pieces: Vec<Piece>,
    /// No page of this search follows.
    pub is_last: bool,
    /// The path and the line of the match that starts the next page of a stream.
    pub next_match: Option<(Vec<u8>, u64)>,
}

/// Whole entries. A result crosses in pieces, each freed once it is copied, so a large one is never held twice.
#[derive(Default)]
pub struct Piece {
    pub bytes: Vec<u8>,
    pub entries: usize,
    /// What they will take of JavaScript's heap, about.
    pub heap: usize,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub truncated: bool,
    pub timed_out: bool,
    pub skipped: Vec<Skipped>,
    pub skipped_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<PassedOver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hints: Option<Box<Hints>>,
    pub files_searched: usize,
    pub binary_files: usize,
    /// The offset of the entry after the last one here.
    pub end_offset: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ripgrep: Option<Status>,
}

/// What may explain an empty result, for the adapters that ask. Each list holds the first few.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    pub absent: Vec<Absent>,
    pub binary_files: Vec<String>,
}

/// Something that git knows of, and that is not on the disk.
#[derive(Clone, Serialize)]
pub struct Absent {
    pub path: String,
    pub reason: Absence,
}

/// What ripgrep would have written to standard error during a page, and its exit code if it ended there.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub stderr: String,
    pub code: u8,
    /// As in `Command`.
    pub ignores_input: bool,
}

#[derive(Clone, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: Reason,
}

/// An entry that the call would have searched, had it been an ordinary file or directory.
#[derive(Clone, Serialize)]
pub struct PassedOver {
    pub path: String,
    /// "link" or "worktree"
    pub reason: &'static str,
    /// Where a link leads, if the call asks for that and it can be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<LinkTarget>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LinkTarget {
    /// A real path from the root. That of a directory ends in "/", or is empty.
    Inside(String),
    Outside,
    Loop,
}

/// What the reader of a search carries from page to page.
#[derive(Default)]
pub struct Reader {
    printer: Printer,
    /// The files with an entry that the heap could not hold.
    too_large: Vec<String>,
}

impl Outcome {
    pub fn skip(&mut self, path: String, reason: Reason) {
        // A search in order of time meets them out of path order.
        let place = self.skipped.partition_point(|other| compare_paths(&other.path, &path).is_le());
        self.skipped.insert(place, Skipped { path, reason });
        self.skipped.truncate(limits::SKIPPED_LISTED);
        self.skipped_count += 1;
    }
}

impl Answer {
    pub fn unreadable_root() -> Self {
        let mut answer = Self { is_last: true, ..Self::default() };
        answer.outcome.skip(".".to_owned(), Reason::Unreadable);
        answer
    }

    /// A page of what ripgrep would print.
    pub fn printed(stdout: Vec<u8>, status: Status, is_last: bool) -> Self {
        let outcome = Outcome { ripgrep: Some(status), ..Outcome::default() };
        let pieces = if stdout.is_empty() { Vec::new() } else { vec![Piece { bytes: stdout, ..Piece::default() }] };
        Self { outcome, format: Format::Bytes, pieces, is_last, next_match: None }
    }

    pub fn heap(&self) -> usize {
        self.pieces.iter().map(|piece| piece.heap).sum()
    }

    /// Cuts the page to `room` bytes of heap. Only a single huge entry can make the first piece too large: that is
    /// reported as skipped, so that the next page gets past it.
    pub fn fit(&mut self, room: usize, reader: &mut Reader) {
        if self.pieces.first().is_some_and(|first| first.heap > room) {
            let bytes = self.pieces.remove(0).bytes;
            let path = match self.format {
                Format::Records => Match::peek(&bytes).map(|(path, _)| path),
                _ => bytes.split_str(":").next(),
            };
            reader.too_large.push(path.unwrap_or_default().to_str_lossy().into_owned());
        }
        for path in &reader.too_large {
            self.outcome.skip(path.clone(), Reason::TooLarge);
        }
        let mut heap = self.heap();
        while let Some(piece) = self.pieces.pop_if(|_| heap > room) {
            heap -= piece.heap;
            self.outcome.end_offset -= piece.entries;
            (self.outcome.truncated, self.outcome.timed_out) = (true, false);
            (self.is_last, self.next_match) = (true, None);
        }
    }

    /// Gives `each` the text of every piece, without its last separator, and for matches also their records.
    pub fn unpack(&mut self, reader: &mut Reader, mut each: impl FnMut(&str, Option<&[u8]>)) {
        let mut pieces = std::mem::take(&mut self.pieces).into_iter().peekable();
        let mut printed = Vec::new();
        while let Some(Piece { bytes, .. }) = pieces.next() {
            if self.format == Format::Bytes {
                each("", Some(&bytes));
                continue;
            }
            let records = (self.format == Format::Records).then_some(bytes.as_slice());
            if let Some(records) = records {
                let next_page = self.next_match.as_ref().map(|(path, line)| (path.as_slice(), *line));
                printed.clear();
                reader.printer.print(
                    records,
                    pieces.peek().and_then(|next| Match::peek(&next.bytes)).or(next_page),
                    &mut printed,
                );
            }
            let text = if records.is_some() { &printed } else { &bytes };
            each(&encoding_rs::UTF_8.decode_without_bom_handling(&text[..text.len() - 1]).0, records);
        }
    }
}
