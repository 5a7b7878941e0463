//! Takes chunks in result order, and keeps the entries of the requested page.

mod chunk;

use std::ops::ControlFlow;

use serde::Serialize;

use crate::error::Reason;
use crate::limits;
use crate::query::Request;
use crate::text::compare_paths;
use crate::walk::Found;
use chunk::Event;
pub use chunk::{Chunk, write_json};

/// A result crosses into JavaScript in pieces of about this size. Each is freed once it is copied, so a large
/// result is never held twice.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Page {
    to_skip: usize,
    room: usize,
    taken: usize,
    weight: usize,
    pieces: Vec<Vec<u8>>,
    outcome: Outcome,
    /// The entries of a search in order of time, until the walk has found them all.
    pub dated: Vec<(Found, i64)>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub truncated: bool,
    pub timed_out: bool,
    pub skipped: Vec<Skipped>,
    pub skipped_count: usize,
    pub files_searched: usize,
    pub binary_files: usize,
}

#[derive(Serialize)]
pub struct Skipped {
    path: String,
    reason: Reason,
}

pub struct Answer {
    pub outcome: Outcome,
    /// Whole entries, with a separator between them but none at the end of a piece.
    pub pieces: Vec<String>,
}

impl Page {
    pub fn new(request: &Request) -> Self {
        Self { to_skip: request.offset, room: request.limit.unwrap_or(usize::MAX), ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.outcome.truncated
    }

    /// Breaks at the first entry that the page has no room for.
    pub fn commit(&mut self, chunk: Chunk) -> ControlFlow<()> {
        let mut text = chunk.text.as_slice();
        for event in chunk.events {
            match event {
                Event::Entry { length, weight } => self.take(text.split_off(..length).unwrap_or_default(), weight)?,
                Event::Searched { text, binary } => {
                    self.outcome.files_searched += text;
                    self.outcome.binary_files += binary;
                }
                Event::Skipped(skipped) => self.skip(skipped.0, skipped.1),
                Event::Dated(dated) => self.dated.push(*dated),
            }
        }
        ControlFlow::Continue(())
    }

    fn take(&mut self, entry: &[u8], weight: usize) -> ControlFlow<()> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return ControlFlow::Continue(());
        }
        self.weight += weight;
        if self.taken == self.room || (self.taken > 0 && self.weight > limits::RESULT_BYTES) {
            self.outcome.truncated = true;
            return ControlFlow::Break(());
        }
        self.taken += 1;
        match self.pieces.last_mut() {
            Some(piece) if piece.len() + entry.len() <= PIECE_BYTES => piece.extend_from_slice(entry),
            Some(_) => {
                let mut piece = Vec::with_capacity(PIECE_BYTES.max(entry.len()));
                piece.extend_from_slice(entry);
                self.pieces.push(piece);
            }
            None => self.pieces.push(entry.to_vec()),
        }
        ControlFlow::Continue(())
    }

    pub fn skip(&mut self, path: String, reason: Reason) {
        let skipped = &mut self.outcome.skipped;
        // A search in order of time meets them out of path order.
        let place = skipped.partition_point(|other| compare_paths(&other.path, &path).is_le());
        skipped.insert(place, Skipped { path, reason });
        skipped.truncate(limits::SKIPPED_LISTED);
        self.outcome.skipped_count += 1;
    }

    pub fn finish(self, work_left: bool) -> Answer {
        let pieces = self.pieces.into_iter().map(|mut piece| {
            piece.pop();
            String::from_utf8(piece).expect("entries are rendered from valid text")
        });
        Answer {
            pieces: pieces.collect(),
            outcome: Outcome { timed_out: work_left && !self.outcome.truncated, ..self.outcome },
        }
    }
}
