//! Makes the filter of a text: `steps` drops what repeats, and `marks` hashes the rest into a table. How many of its
//! places are marked sets the size of the filter.

use std::cell::Cell;
use std::io;

use memmap2::MmapMut;

use super::filter::{Content, Filter, HASH_BITS};
use super::marks::{Marks, mark, marked_places};
use super::steps::{RecentSteps, Step};
use crate::platform::vectorized;

/// A text with few steps uses only the start of the table, and so stays in the processor's cache. Fewer marks
/// would be faster still, but a filter has half as many bits as its table at most.
const MARKS_PER_STEP: usize = 20;
/// Any more need the whole table.
const MAX_WAITING_STEPS: usize = (1 << (HASH_BITS - 1)) / MARKS_PER_STEP;
/// Large files come in groups, so the memory that one took is kept for this many more texts.
const TEXTS_AFTER_LARGE: usize = 64;

thread_local! {
    static SPARE: Cell<Option<FilterBuilder>> = const { Cell::new(None) };
}

pub struct FilterBuilder {
    recent: RecentSteps,
    table: Table,
    text_bytes: usize,
    /// Absent until it has had a large text.
    texts_left: Option<usize>,
}

/// Steps wait until it is known how much of the table they need.
///
/// Its memory comes straight from the system, page by page as it is used. The allocator would keep it once it is freed,
/// megabytes for each thread.
struct Table {
    steps: MmapMut,
    waiting: usize,
    /// Some steps could not wait, so the whole table is in use.
    is_large: bool,
    /// All 0 between texts.
    marks: MmapMut,
}

impl FilterBuilder {
    pub fn new() -> io::Result<Self> {
        if let Some(spare) = SPARE.take() {
            return Ok(spare);
        }
        Ok(Self { recent: RecentSteps::new(), table: Table::new()?, text_bytes: 0, texts_left: None })
    }

    /// Gives back the memory that this thread keeps for its next filter.
    pub fn free_spare() {
        SPARE.take();
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.text_bytes += lines.len();
        vectorized!(self.recent.find_new(lines, |steps| self.table.add(steps)));
    }

    pub fn finish(mut self, content: Content) -> Filter {
        let wanted = (MARKS_PER_STEP * self.table.waiting).max(1024).next_power_of_two().ilog2();
        let bits = if self.table.is_large { HASH_BITS } else { wanted };
        let marks = self.table.mark_waiting(bits);
        let filter = vectorized!(Filter::of(marked_places(marks), bits, self.text_bytes, content));
        marks.fill(0);
        (self.text_bytes, self.table.is_large) = (0, false);
        self.recent.start_next_text();
        let is_large = bits >= HASH_BITS - 1;
        self.texts_left = if is_large { Some(TEXTS_AFTER_LARGE) } else { self.texts_left.map(|left| left - 1) };
        if self.texts_left != Some(0) {
            SPARE.set(Some(self));
        }
        filter
    }
}

impl Table {
    fn new() -> io::Result<Self> {
        let steps = MmapMut::map_anon(MAX_WAITING_STEPS * size_of::<Step>())?;
        Ok(Self { steps, waiting: 0, is_large: false, marks: MmapMut::map_anon(size_of::<Marks>())? })
    }

    #[inline(never)]
    fn add(&mut self, steps: &[Step]) {
        if self.waiting + steps.len() > MAX_WAITING_STEPS {
            self.is_large = true;
            self.mark_waiting(HASH_BITS);
        }
        bytemuck::cast_slice_mut(&mut self.steps)[self.waiting..][..steps.len()].copy_from_slice(steps);
        self.waiting += steps.len();
    }

    /// Marks by the top `bits` of each hash, and returns that part of the table.
    #[inline(never)]
    fn mark_waiting(&mut self, bits: u32) -> &mut [u8] {
        let steps = &bytemuck::cast_slice(&self.steps)[..std::mem::take(&mut self.waiting)];
        let marks = &mut self.marks.as_chunks_mut().0[0];
        vectorized!(mark(marks, bits, steps));
        &mut marks[..1 << bits]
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
        fn a_filter_has_the_grams_of_a_plain_loop_and_no_others(text in "(abcdefgh|ABC|é| |\0|\n|\x0B|[a-zA-Z]{1,30}){4,200}") {
            let mut builder = FilterBuilder::new().unwrap();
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
