//! Marks the grams of steps in a table that has a byte for each value of a hash's top bits. That takes no branch and no read.
//!
//! Steps are hashed in batches, with each field in an array of its own, so that the compiler can use vectors. `steps` says what
//! the two are worth.

use super::filter::{self, EXACT_GRAM_BYTES, Gram, HASH_BITS, LOWERCASE_GRAM_BYTES};
use super::steps::{STEP, Step};

const BATCH: usize = 64;

/// What is left of an earlier batch is marked again, which changes nothing.
#[derive(Clone, Copy)]
struct Batch {
    before: [u64; BATCH],
    bytes: [u64; BATCH],
    /// The top bit of each byte at which a wanted run ends.
    ends: [u64; BATCH],
}

/// Its fixed length spares each mark a check of the bounds.
pub type Marks = [u8; 1 << HASH_BITS];

/// Marks by the top `bits` of each hash.
#[inline(always)]
pub fn mark(table: &mut Marks, bits: u32, steps: &[Step]) {
    let [mut folded, mut written, mut with_runs] =
        [Batch { before: [0; BATCH], bytes: [0; BATCH], ends: [0; BATCH] }; 3];
    let (mut places, mut length) = ([[0; BATCH]; STEP], 0);
    for steps in steps.chunks(BATCH) {
        for (at, step) in steps.iter().enumerate() {
            let (before, bytes) = (step.before(), step.bytes);
            let capitals = [filter::capitals(before), filter::capitals(bytes)];
            folded.set(at, before | capitals[0] >> 2, bytes | capitals[1] >> 2, step.run_ends(LOWERCASE_GRAM_BYTES));
            written.set(
                at,
                before,
                bytes,
                filter::written_ends([before, bytes], capitals) & step.run_ends(EXACT_GRAM_BYTES),
            );
        }
        folded.mark(table, bits, &mut places, Gram::of_folded);
        // Many steps have no run that is kept as written, so those that do are gathered first.
        for at in 0..steps.len() {
            with_runs.set(length, written.before[at], written.bytes[at], written.ends[at]);
            length += usize::from(written.ends[at] != 0);
            if length == BATCH {
                with_runs.mark(table, bits, &mut places, Gram::of_written);
                length = 0;
            }
        }
    }
    if length > 0 {
        with_runs.mark(table, bits, &mut places, Gram::of_written);
    }
}

impl Batch {
    #[inline]
    fn set(&mut self, at: usize, before: u64, bytes: u64, ends: u64) {
        (self.before[at], self.bytes[at], self.ends[at]) = (before, bytes, ends);
    }

    #[inline(always)]
    fn mark(&self, table: &mut Marks, bits: u32, places: &mut [[u32; BATCH]; STEP], gram: impl Fn(u64) -> Gram) {
        for at in 0..BATCH {
            for (index, places) in places.iter_mut().enumerate() {
                let is_wanted = (self.ends[at] << (8 * index)).cast_signed() < 0;
                let place = gram(run_to(index, self.before[at], self.bytes[at])).top(bits);
                // An unwanted gram marks the first place, which costs one bit of the filter.
                places[at] = if is_wanted { place } else { 0 };
            }
        }
        for &place in places.as_flattened() {
            table[place as usize % size_of::<Marks>()] = 1;
        }
    }
}

/// The bytes up to the one at `index` in a step, that one lowest.
#[inline]
fn run_to(index: usize, before: u64, bytes: u64) -> u64 {
    before << 8 << (8 * index) | bytes >> (8 * (STEP - 1 - index))
}

/// The places that are marked, in order.
#[inline(always)]
pub fn marked_places(table: &[u8]) -> Vec<u32> {
    const GROUP: usize = 8;
    let mut words = vec![0; table.len() / 64];
    for (word, marks) in words.iter_mut().zip(table.as_chunks().0) {
        *word = pack(marks);
    }
    let count: usize = words.iter().map(|word| word.count_ones() as usize).sum();
    let (mut places, mut length) = (vec![0; count + GROUP], 0);
    for (first, mut rest) in (0..).step_by(64).zip(words) {
        let end = length + rest.count_ones() as usize;
        // Writing a few too many, which the next word overwrites, costs less than a branch that cannot be predicted.
        while length < end {
            for place in &mut places[length..length + GROUP] {
                *place = first + rest.trailing_zeros();
                rest &= rest.wrapping_sub(1);
            }
            length += GROUP;
        }
        length = end;
    }
    places.truncate(count);
    places
}

/// A bit for each mark.
#[inline(always)]
fn pack(marks: &[u8; 64]) -> u64 {
    let eight = |marks: &[u8; 8]| u64::from_le_bytes(*marks).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    marks.as_chunks().0.iter().enumerate().fold(0, |word, (index, marks)| word | eight(marks) << (8 * index))
}
