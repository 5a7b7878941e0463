//! A finished page, and the last step before it crosses into JavaScript: fitting it to the heap that is free by then.

use bstr::ByteSlice;

use super::print::Printer;
use super::record::Match;
use super::{Chunk, Outcome, Pager};
use crate::error::Reason;
use crate::query::{Format, Paging};
use crate::run::{Collector, Page};

#[derive(Default)]
pub struct Answer {
    pub outcome: Outcome,
    pub format: Format,
    pub pieces: Vec<Piece>,
    /// What a call that ranks says of the whole result, as JSON.
    pub summary: Option<String>,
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

/// What the reader of a search carries from page to page.
#[derive(Default)]
pub struct Reader {
    printer: Printer,
    /// The files with an entry that the heap could not hold.
    too_large: Vec<String>,
}

impl Page for Answer {
    fn timed_out() -> Self {
        Self { outcome: Outcome { timed_out: true, ..Outcome::default() }, is_last: true, ..Self::default() }
    }
}

impl Answer {
    /// The only page of a result that was made in one go.
    pub fn of(chunk: Chunk, format: Format) -> Self {
        let mut pager = Pager::continuing(Outcome::default(), Paging::default(), format);
        pager.add(chunk, &mut drop);
        pager.finish(false)
    }

    pub fn with_summary(self, summary: &impl serde::Serialize) -> Self {
        Self { summary: serde_json::to_string(summary).ok(), ..self }
    }

    pub fn unreadable_root() -> Self {
        let mut answer = Self { is_last: true, ..Self::default() };
        answer.outcome.skip(".".to_owned(), Reason::Unreadable);
        answer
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
                Format::Records | Format::BareRecords => Match::peek(&bytes).map(|(path, _)| path),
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
            if self.format == Format::BareRecords {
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
