//! Makes the filter of a text. `marks` hashes its grams into a table, and how many places are marked sets the filter's size.

use std::cell::Cell;
use std::io;

use memmap2::MmapMut;

use super::filter::{Content, Filter, HASH_BITS};
use super::marks::{Marks, mark, take_marked};
use crate::platform::vectorized;

/// Up to this size, most of a text's grams differ. A longer text repeats itself.
const SHORT_TEXT_BYTES: usize = 16 * 1024;
const MIN_MARKS: usize = 1024;

thread_local! {
    /// A table without marks.
    static SPARE: Cell<Option<MmapMut>> = const { Cell::new(None) };
}

pub struct FilterBuilder {
    /// It comes straight from the system, page by page as it is used. The allocator would keep it once it is freed,
    /// megabytes for each thread.
    table: MmapMut,
    /// How many bits of a hash choose its place in the table.
    bits: u32,
    text_bytes: usize,
}

impl FilterBuilder {
    /// A small text uses only the start of the table, and so stays in the processor's cache. A filter has half as many bits
    /// as that part at most, so a text that is longer than expected gets one that rules out less.
    pub fn new(expected_bytes: usize) -> io::Result<Self> {
        let marks = expected_bytes.saturating_add(expected_bytes.min(SHORT_TEXT_BYTES));
        let bits = marks.clamp(MIN_MARKS, 1 << HASH_BITS).next_power_of_two().ilog2();
        let table = SPARE.take().map_or_else(|| MmapMut::map_anon(size_of::<Marks>()), Ok)?;
        Ok(Self { table, bits, text_bytes: 0 })
    }

    /// Gives back the memory that this thread keeps for its next filter.
    pub fn free_spare() {
        SPARE.take();
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.text_bytes += lines.len();
        let marks = &mut self.table.as_chunks_mut().0[0];
        vectorized!(mark(marks, self.bits, lines));
    }

    pub fn finish(mut self, content: Content) -> Filter {
        let marks = &mut self.table[..1 << self.bits];
        let filter = vectorized!(Filter::of(take_marked(marks), self.bits, self.text_bytes, content));
        SPARE.set(Some(self.table));
        filter
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::cache::filter::{EXACT_GRAM_BYTES, Gram, LOWERCASE_GRAM_BYTES};

    fn grams_one_by_one(text: &[u8]) -> Vec<Gram> {
        let number = |run: &[u8]| run.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let of_line = |line: &'_ [u8]| {
            let folded = line.windows(LOWERCASE_GRAM_BYTES.into()).map(|run| Gram::folded(number(run)));
            folded
                .chain(line.windows(EXACT_GRAM_BYTES.into()).filter_map(|run| Gram::written(number(run))))
                .collect::<Vec<_>>()
        };
        text.split(|&byte| byte == b'\n').flat_map(of_line).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_filter_has_the_grams_of_a_plain_loop_and_no_others(
            texts in prop::collection::vec("(abcdefgh|ABC|é| |\0|\n|\x0B|[@-{]{1,30}){4,200}", 1..3),
            expected_bytes in prop_oneof![Just(0), 0..100_000_usize],
        ) {
            let mut builder = FilterBuilder::new(expected_bytes).unwrap();
            for text in &texts {
                builder.add(text.as_bytes());
            }
            let (text, filter) = (texts.join("\n"), builder.finish(Content::Plain));
            let mut rows = std::collections::BTreeSet::from([0]);
            let mut expected = rows.clone();
            filter.for_each_row(|row| _ = rows.insert(row));
            expected.extend(grams_one_by_one(text.as_bytes()).into_iter().map(|gram| gram.row(filter.height())));
            prop_assert_eq!(rows, expected);
        }
    }
}
