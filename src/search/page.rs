//! Takes chunks in result order, and keeps the entries of the requested page.

use serde::Serialize;

use super::chunk::{Chunk, Event};
use crate::error::Reason;
use crate::limits;
use crate::text::compare_paths;

/// A result crosses into JavaScript in pieces of about this size. Each is freed once it is copied, so a large
/// result is never held twice.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Page {
    to_skip: usize,
    limit: usize,
    taken: usize,
    weight: usize,
    pieces: Vec<Vec<u8>>,
    outcome: Outcome,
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
    pub path: String,
    pub reason: Reason,
}

pub struct Answer {
    pub outcome: Outcome,
    /// Whole entries, with a separator between them but none at the end of a piece.
    pub pieces: Vec<String>,
}

impl Answer {
    pub fn unreadable_root() -> Self {
        let mut page = Page::default();
        page.skip(".".to_owned(), Reason::Unreadable);
        page.finish(false)
    }
}

impl Page {
    pub fn new(offset: usize, limit: usize) -> Self {
        Self { to_skip: offset, limit, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.outcome.truncated
    }

    /// Stops at the first entry that the page has no room for.
    pub fn commit(&mut self, chunk: Chunk) {
        let mut bytes = chunk.bytes.as_slice();
        for event in chunk.events {
            match event {
                _ if self.is_full() => return,
                Event::Entry { length, weight } => self.take(bytes.split_off(..length).unwrap_or_default(), weight),
                Event::Searched(count) => {
                    self.outcome.files_searched += count.text;
                    self.outcome.binary_files += count.binary;
                }
                Event::Skipped(skipped) => self.skip(skipped.0, skipped.1),
            }
        }
    }

    fn take(&mut self, entry: &[u8], weight: usize) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return;
        }
        self.weight += weight;
        if self.taken == self.limit || (self.taken > 0 && self.weight > limits::RESULT_BYTES) {
            self.outcome.truncated = true;
            return;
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
    }

    fn skip(&mut self, path: String, reason: Reason) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::chunk::FileCount;

    /// One file for each letter, with that letter as its entry.
    fn page_of(letters: &str, weight: usize, mut page: Page) -> Answer {
        let mut chunk = Chunk::default();
        for letter in letters.bytes() {
            chunk.searched(FileCount { text: 1, binary: 0 });
            chunk.entry(|out| {
                out.extend([letter, b',']);
                weight
            });
        }
        page.commit(chunk);
        page.finish(false)
    }

    #[test]
    fn offset_and_limit_slice_the_entries() {
        assert_eq!(page_of("abcde", 1, Page::new(1, 2)).pieces, ["b,c"]);
    }

    #[test]
    fn a_page_is_truncated_only_if_another_entry_exists() {
        assert_eq!(["ab", "abc"].map(|letters| page_of(letters, 1, Page::new(0, 2)).outcome.truncated), [false, true]);
    }

    #[test]
    fn files_are_counted_up_to_the_entry_that_did_not_fit() {
        assert_eq!(page_of("abcde", 1, Page::new(0, 2)).outcome.files_searched, 3);
    }

    #[test]
    fn the_first_entry_is_kept_whatever_it_weighs() {
        let answer = page_of("ab", limits::RESULT_BYTES + 1, Page::new(0, usize::MAX));
        assert_eq!((answer.pieces.concat().as_str(), answer.outcome.truncated), ("a", true));
    }

    #[test]
    fn the_first_hundred_skipped_paths_are_listed_in_order() {
        let mut page = Page::default();
        (0..150).rev().for_each(|number| page.skip(format!("{number:03}"), Reason::Unreadable));
        let Outcome { skipped, skipped_count, .. } = page.finish(false).outcome;
        assert_eq!((skipped.len(), skipped[99].path.as_str(), skipped_count), (100, "099", 150));
    }
}
