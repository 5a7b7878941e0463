//! Takes chunks in result order, and keeps the entries of the requested page. A stream gets one page after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::answer::Piece;
use super::chunk::{Event, Size};
use super::record::Match;
use super::{Answer, Chunk, Outcome};
use crate::query::{Format, Paging};
use crate::run::Collector;

/// Small enough that what JavaScript makes of a piece is short-lived garbage, and that a cut loses little.
const PIECE_BYTES: usize = 128 * 1024;
/// The allocator gives memory of this size back soon, so that the course's text is not held twice.
const LINES_PIECE_BYTES: usize = 1 << 20;
/// However full the heap is, JavaScript takes a piece of this size.
const PIECE_HEAP: usize = 2 << 20;
const STREAMED_WEIGHT: usize = 1 << 20;
/// Keeps the objects of one page of a stream to a few milliseconds of the event loop. The first page is the measure,
/// since V8 has not yet compiled the code that makes them.
const STREAMED_HEAP: usize = 512 * 1024;

/// What the pager has learned that saves tasks work.
pub struct Feedback {
    /// How many entries still lie before the offset, as of the last chunk that was collected.
    pub to_skip: AtomicUsize,
    /// The outcome has room for another link that is passed over. Finding out where one leads is not free.
    pub wants_links: AtomicBool,
}

pub struct Pager {
    paging: Paging,
    format: Format,
    feedback: Arc<Feedback>,
    to_skip: usize,
    /// On this page and those before it.
    taken: usize,
    weight: usize,
    heap: usize,
    pieces: Vec<Piece>,
    outcome: Outcome,
}

impl Feedback {
    pub fn new(paging: Paging) -> Arc<Self> {
        Arc::new(Self { to_skip: paging.offset.into(), wants_links: (paging.max_passed_over > 0).into() })
    }
}

impl Collector for Pager {
    type Part = Chunk;
    type Page = Answer;

    /// Stops at the first entry that there is no room for.
    fn add(&mut self, chunk: Chunk, send: &mut dyn FnMut(Answer)) {
        let mut bytes = chunk.bytes.as_slice();
        for event in chunk.events.into_iter().chain([Event::Searched(chunk.searched)]) {
            match event {
                _ if self.is_full() => return,
                Event::Entry { length, size } => self.take(bytes.split_off(..length).unwrap_or_default(), size, send),
                Event::Unrendered(count) => self.to_skip -= count,
                Event::Searched(count) => {
                    self.outcome.files_searched += count.text;
                    self.outcome.binary_files += count.binary;
                }
                Event::Notice(notice) => {
                    self.outcome.note(*notice, self.paging.max_passed_over);
                    self.feedback
                        .wants_links
                        .store(self.outcome.passed_over.len() < self.paging.max_passed_over, Relaxed);
                }
            }
        }
        if self.paging.offset > 0 {
            self.feedback.to_skip.store(self.to_skip, Relaxed);
        }
    }

    fn is_full(&self) -> bool {
        self.outcome.truncated
    }

    fn finish(self, has_work_left: bool) -> Answer {
        let timed_out = self.outcome.timed_out || (has_work_left && !self.outcome.truncated);
        let outcome = Outcome { timed_out, end_offset: self.paging.offset + self.taken, ..self.outcome };
        Answer { outcome, format: self.format, pieces: self.pieces, is_last: true, ..Answer::default() }
    }
}

impl Pager {
    pub fn new(paging: Paging, format: Format, feedback: Arc<Feedback>) -> Self {
        let (pieces, outcome) = (Vec::new(), Outcome::default());
        Self { paging, format, feedback, to_skip: paging.offset, taken: 0, weight: 0, heap: 0, pieces, outcome }
    }

    /// For the second stage of a call, whose first had this outcome.
    pub fn continuing(outcome: Outcome, paging: Paging, format: Format) -> Self {
        Self { outcome, ..Self::new(paging, format, Feedback::new(paging)) }
    }

    fn take(&mut self, entry: &[u8], size: Size, send: &mut dyn FnMut(Answer)) {
        let exceeds = |most_weight, most_heap| {
            !self.pieces.is_empty() && (self.weight + size.weight > most_weight || self.heap + size.heap > most_heap)
        };
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if self.taken == self.paging.limit
            || (!self.paging.streamed && exceeds(self.paging.max_bytes, usize::MAX))
        {
            self.outcome.truncated = true;
        } else {
            if self.paging.streamed && exceeds(STREAMED_WEIGHT, STREAMED_HEAP) {
                send(self.turn_page(entry));
            }
            self.append(entry, size);
        }
    }

    fn append(&mut self, entry: &[u8], size: Size) {
        let most = if self.format == Format::Lines { LINES_PIECE_BYTES } else { PIECE_BYTES };
        if self
            .pieces
            .last()
            .is_none_or(|piece| piece.bytes.len() + entry.len() > most || piece.heap + size.heap > PIECE_HEAP)
        {
            // Most results are small, so only the first piece grows step by step.
            let capacity = if self.pieces.is_empty() { 0 } else { most };
            self.pieces.push(Piece { bytes: Vec::with_capacity(capacity), ..Piece::default() });
        }
        let piece = self.pieces.last_mut().expect("one was just pushed");
        piece.bytes.extend_from_slice(entry);
        piece.entries += 1;
        piece.heap += size.heap;
        self.taken += 1;
        self.weight += size.weight;
        self.heap += size.heap;
    }

    /// Ends a page of a stream ahead of `next_entry`.
    fn turn_page(&mut self, next_entry: &[u8]) -> Answer {
        let next_match = (self.format == Format::Records).then(|| Match::peek(next_entry)).flatten();
        (self.weight, self.heap) = (0, 0);
        Answer {
            outcome: Outcome { truncated: true, end_offset: self.paging.offset + self.taken, ..self.outcome.clone() },
            format: self.format,
            pieces: std::mem::take(&mut self.pieces),
            next_match: next_match.map(|(path, line)| (path.to_vec(), line)),
            ..Answer::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Reason;
    use crate::limits;
    use crate::page::answer::Reader;

    fn page(offset: usize, limit: usize) -> Pager {
        Pager::continuing(Outcome::default(), Paging { offset, limit, ..Paging::default() }, Format::Json)
    }

    fn text(answer: &Answer) -> String {
        answer.pieces.iter().map(|piece| str::from_utf8(&piece.bytes).unwrap()).collect()
    }

    /// One file for each letter, with that letter as its entry.
    fn page_of(letters: &str, weight: usize, mut page: Pager) -> Answer {
        let mut chunk = Chunk::default();
        for letter in letters.bytes() {
            chunk.searched(false);
            chunk.entry(|out| {
                out.extend([letter, b',']);
                Size { weight, heap: weight }
            });
        }
        page.add(chunk, &mut |_| unreachable!());
        page.finish(false)
    }

    #[test]
    fn offset_and_limit_slice_the_entries() {
        assert_eq!(text(&page_of("abcde", 1, page(1, 2))), "b,c,");
    }

    #[test]
    fn a_page_is_truncated_only_if_another_entry_exists() {
        assert_eq!(["ab", "abc"].map(|letters| page_of(letters, 1, page(0, 2)).outcome.truncated), [false, true]);
    }

    #[test]
    fn files_are_counted_up_to_the_entry_that_did_not_fit() {
        assert_eq!(page_of("abcde", 1, page(0, 2)).outcome.files_searched, 3);
    }

    #[test]
    fn the_first_entry_is_kept_whatever_it_weighs() {
        let answer = page_of("ab", limits::RESULT_BYTES + 1, page(0, usize::MAX));
        assert_eq!((text(&answer).as_str(), answer.outcome.truncated), ("a,", true));
    }

    #[test]
    fn a_page_that_the_heap_cannot_hold_is_cut_and_says_where_to_go_on() {
        let mut answer = page_of(&"a".repeat(PIECE_BYTES), 1, page(0, usize::MAX));
        answer.fit(PIECE_BYTES - 1, &mut Reader::default());
        assert_eq!((answer.outcome.truncated, answer.outcome.end_offset), (true, PIECE_BYTES / 2));
    }

    #[test]
    fn the_first_hundred_skipped_paths_are_listed_in_order() {
        let mut page = page(0, 1);
        (0..150).rev().for_each(|number| page.outcome.skip(format!("{number:03}"), Reason::Unreadable));
        let Outcome { skipped, skipped_count, .. } = page.finish(false).outcome;
        assert_eq!((skipped.len(), skipped[99].path.as_str(), skipped_count), (100, "099", 150));
    }
}
