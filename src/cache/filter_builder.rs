//! Makes the filter of a text.
//!
//! Lines are taken in steps of eight bytes. Source code repeats itself, so many steps have been seen before in the text
//! and are dropped. The grams of the others mark a table that has a byte for each hash, which takes no branch and no
//! read. How many are marked sets the size of the filter.

use std::cell::Cell;

use super::filter::{self, Content, FOLDED, Filter, Gram, HASH_BITS, WRITTEN};

const STEP: usize = 8;
const RECENT_STEPS: usize = 2048;
const BATCH_STEPS: usize = 64;
/// A text with few steps uses only the start of the table, and so stays in the processor's cache. Fewer marks
/// would be faster still, but a filter has half as many bits as its table at most.
const MARKS_PER_STEP: usize = 20;
const MAX_WAITING_STEPS: usize = (1 << HASH_BITS) / MARKS_PER_STEP;

thread_local! {
    static SPARE: Cell<Option<FilterBuilder>> = const { Cell::new(None) };
}

/// The first byte is the highest, and those past the line's end are 0.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Step {
    bytes: u64,
    /// From the lowest: the five bytes before, how many `bytes` has, whether it starts its line, and the text's number.
    rest: u64,
}

pub struct FilterBuilder {
    /// By a hash of each.
    recent: Box<[Step; RECENT_STEPS]>,
    /// Tells this text's steps from those of earlier ones. It is never 0.
    text_number: u16,
    waiting: Vec<Step>,
    /// Some steps could not wait, so the whole table is in use.
    is_large: bool,
    /// Empty until it is needed, and all 0 between texts.
    marks: Vec<u8>,
    text_bytes: usize,
}

impl FilterBuilder {
    #[expect(clippy::large_stack_arrays, reason = "32 KiB, once for each thread")]
    pub fn new() -> Self {
        SPARE.take().unwrap_or_else(|| Self {
            recent: Box::new([Step::default(); RECENT_STEPS]),
            text_number: 1,
            waiting: Vec::new(),
            is_large: false,
            marks: Vec::new(),
            text_bytes: 0,
        })
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.text_bytes += lines.len();
        let (mut start, number) = (0, u64::from(self.text_number) << 48);
        let (mut batch, mut length) = ([Step::default(); BATCH_STEPS], 0);
        for end in memchr::memchr_iter(b'\n', lines).chain([lines.len()]) {
            let (mut at, mut before) = (start, 1 << 44);
            while at < end {
                let count = STEP.min(end - at);
                let bytes = eight_from(lines, at) & u64::MAX << (8 * (STEP - count));
                let step = Step { bytes, rest: before | (count as u64) << 40 | number };
                // Writing over a known step costs less than a branch that cannot be predicted.
                batch[length] = step;
                length += usize::from(self.is_new(step));
                if length == BATCH_STEPS {
                    self.add_waiting(&batch);
                    length = 0;
                }
                (at, before) = (at + STEP, filter::last(WRITTEN - 1, bytes));
            }
            start = end + 1;
        }
        self.add_waiting(&batch[..length]);
    }

    /// It is then a recent one.
    #[inline]
    fn is_new(&mut self, step: Step) -> bool {
        let hash = (step.bytes ^ step.rest.rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        std::mem::replace(&mut self.recent[(hash >> 48) as usize % RECENT_STEPS], step) != step
    }

    #[inline(never)]
    fn add_waiting(&mut self, steps: &[Step]) {
        if self.waiting.len() + steps.len() > MAX_WAITING_STEPS {
            self.is_large = true;
            self.mark_waiting(HASH_BITS);
        }
        self.waiting.extend_from_slice(steps);
    }

    /// Marks by the top `bits` of each hash.
    #[inline(never)]
    fn mark_waiting(&mut self, bits: u32) {
        self.marks.resize(self.marks.len().max(1 << bits), 0);
        let marks = &mut self.marks[..1 << bits];
        // As a mask, it spares each mark a check of the bounds.
        let Some(last) = marks.len().checked_sub(1) else { return };
        // An unwanted gram marks the first place, which costs one bit of the filter.
        let mut mark = |gram: Gram, wanted: u64, index: usize| {
            let is_wanted = (wanted << (8 * index)).cast_signed() < 0;
            marks[std::hint::select_unpredictable(is_wanted, gram.top(bits), 0) & last] = 1;
        };
        for Step { bytes, rest } in self.waiting.drain(..) {
            let (before, count, starts_line) = (filter::last(WRITTEN - 1, rest), rest >> 40 & 0xF, rest >> 44 & 1);
            // Of the step's bytes, those at which a run of this length can end.
            let ends =
                |length: u8| u64::MAX << (8 * (8 - count)) & u64::MAX >> (8 * starts_line * u64::from(length - 1));
            let capitals = [filter::capitals(before), filter::capitals(bytes)];
            let (lower_before, lower) = (before | capitals[0] >> 2, bytes | capitals[1] >> 2);
            (0..STEP).for_each(|index| mark(Gram::of_folded(run_to(index, lower_before, lower)), ends(FOLDED), index));
            let wanted = filter::written_ends([before, bytes], capitals) & ends(WRITTEN);
            if wanted != 0 {
                (0..STEP).for_each(|index| mark(Gram::of_written(run_to(index, before, bytes)), wanted, index));
            }
        }
    }

    pub fn finish(mut self, content: Content) -> Filter {
        let wanted = (MARKS_PER_STEP * self.waiting.len()).max(1024).next_power_of_two().ilog2();
        let bits = if self.is_large { HASH_BITS } else { wanted };
        self.mark_waiting(bits);
        let marks = &mut self.marks[..1 << bits];
        let packed: Vec<u64> = marks.as_chunks().0.iter().map(pack).collect();
        marks.fill(0);
        let filter = Filter::of(&packed, self.text_bytes, content);
        (self.text_bytes, self.is_large, self.text_number) = (0, false, self.text_number.wrapping_add(1));
        // A large table is given back. Once the numbers run out, the next text gets a new builder too.
        if self.text_number > 0 && bits < HASH_BITS - 1 {
            SPARE.set(Some(self));
        }
        filter
    }
}

/// A bit for each mark.
fn pack(marks: &[u8; 64]) -> u64 {
    let eight = |marks: &[u8; 8]| u64::from_le_bytes(*marks).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    marks.as_chunks().0.iter().enumerate().fold(0, |word, (index, marks)| word | eight(marks) << (8 * index))
}

/// The bytes up to the one at `index` in a step, that one lowest.
#[inline]
fn run_to(index: usize, before: u64, bytes: u64) -> u64 {
    before << 8 << (8 * index) | bytes >> (8 * (STEP - 1 - index))
}

#[inline]
fn eight_from(text: &[u8], at: usize) -> u64 {
    u64::from_be_bytes(text[at..].first_chunk().copied().unwrap_or_else(|| {
        let mut last = [0; STEP];
        last[..text.len() - at].copy_from_slice(&text[at..]);
        last
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn grams_one_by_one(text: &[u8]) -> Vec<Gram> {
        let number = |run: &[u8]| run.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let of_line = |line: &'_ [u8]| {
            let folded = line.windows(FOLDED.into()).map(|run| Gram::folded(number(run)));
            folded.chain(line.windows(WRITTEN.into()).filter_map(|run| Gram::written(number(run)))).collect::<Vec<_>>()
        };
        text.split(|&byte| byte == b'\n').flat_map(of_line).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_filter_has_the_grams_of_a_plain_loop_and_no_others(text in "(abcdefgh|ABC|é| |\0|\n|x){4,200}") {
            let mut builder = FilterBuilder::new();
            builder.add(text.as_bytes());
            let filter = builder.finish(Content::Plain);
            let mut rows = std::collections::BTreeSet::from([0]);
            let mut expected = rows.clone();
            filter.for_each_row(|row| _ = rows.insert(row));
            expected.extend(grams_one_by_one(text.as_bytes()).into_iter().map(|gram| gram.row(filter.height())));
            prop_assert_eq!(rows, expected);
        }
    }
}
