//! Makes the filter of a text. It collects the distinct grams first, because their number sets the filter's size.
//!
//! Lines are taken eight bytes at a time. Source code repeats itself, so most steps have been seen before in the file
//! and are skipped. The others are hashed with no branch, which would be mispredicted half the time.

use std::cell::Cell;

use super::filter::{self, Content, FOLDED, Filter, Gram, MAX_WORDS, WRITTEN};

const STEP: usize = 8;
/// How many steps are remembered. They take 64 KiB.
const RECENT_STEPS: usize = 4096;
/// How many grams are hashed before they are looked up, so that the processor waits for many look-ups at once.
const BATCH: usize = 2048;
/// A builder that has held more grams than this gives their memory back.
const SPARE_GRAMS: usize = 1 << 17;

thread_local! {
    static SPARE: Cell<Option<FilterBuilder>> = const { Cell::new(None) };
}

pub struct FilterBuilder {
    /// A filter with a bit for every hash.
    seen: Box<[u64; MAX_WORDS]>,
    distinct: Vec<Gram>,
    /// By a hash of each. A step is its bytes, the five before them, how many there are of both, and `text_number`.
    recent: Box<[[u64; 2]; RECENT_STEPS]>,
    /// Tells this text's steps from those of earlier ones. It is never 0.
    text_number: u16,
    batch: Box<[Gram; BATCH + 2 * STEP]>,
    batched: usize,
    text_bytes: usize,
}

#[allow(clippy::unnecessary_box_returns, reason = "the arrays are too large for the stack")]
fn filled<Item: Clone, const COUNT: usize>(item: Item) -> Box<[Item; COUNT]> {
    vec![item; COUNT].into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("it has that length"))
}

impl FilterBuilder {
    pub fn new() -> Self {
        SPARE.take().unwrap_or_else(|| Self {
            seen: filled(0),
            distinct: Vec::new(),
            recent: filled([0; 2]),
            text_number: 1,
            batch: filled(Gram::default()),
            batched: 0,
            text_bytes: 0,
        })
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.text_bytes += lines.len();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', lines).chain([lines.len()]) {
            let mut before = 0;
            for at in (start..end).step_by(STEP) {
                let count = STEP.min(end - at);
                // The first byte is the highest, and those past the line's end are 0.
                let bytes = eight_from(lines, at) & u64::MAX << (8 * (STEP - count));
                self.step(before, bytes, count, at == start);
                before = filter::last(WRITTEN - 1, bytes);
            }
            start = end + 1;
        }
    }

    #[inline]
    fn step(&mut self, before: u64, bytes: u64, count: usize, starts_line: bool) {
        let step =
            [bytes, before | (count as u64) << 40 | u64::from(starts_line) << 44 | u64::from(self.text_number) << 48];
        let hash = (step[0] ^ step[1].rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let recent = &mut self.recent[(hash >> 48) as usize % RECENT_STEPS];
        if std::mem::replace(recent, step) == step {
            return;
        }
        // A bit for each byte of the step, set if a run of this length can end there.
        let ends = |length: u8| ((1 << count) - 1) & if starts_line { u32::MAX << (length - 1) } else { u32::MAX };
        let (folded_ends, written_ends) = (ends(FOLDED), ends(WRITTEN));
        let window = u128::from(before) << 64 | u128::from(bytes);
        let capitals = u128::from(filter::capitals(before)) << 64 | u128::from(filter::capitals(bytes));
        let (batch, mut taken) = (&mut self.batch[self.batched..][..2 * STEP], 0);
        for index in 0..STEP {
            #[allow(clippy::cast_possible_truncation, reason = "a run is the last bytes up to this one")]
            let [run, capitals] = [window, capitals].map(|all| (all >> (8 * (STEP - 1 - index))) as u64);
            // Each gram is written, and counts only if it is wanted.
            batch[taken % (2 * STEP)] = Gram::of_folded(run, capitals);
            taken += (folded_ends >> index & 1) as usize;
            batch[taken % (2 * STEP)] = Gram::of_written(run);
            taken += (written_ends >> index & u32::from(Gram::is_written(run, capitals))) as usize;
        }
        self.batched += taken;
        if self.batched >= BATCH {
            self.look_up_batch();
        }
    }

    fn look_up_batch(&mut self) {
        let mut new = 0;
        for index in 0..std::mem::take(&mut self.batched) {
            let gram = self.batch[index];
            let (word, bit) = (&mut self.seen[gram.hash() / 64 % MAX_WORDS], 1 << (gram.hash() % 64));
            self.batch[new] = gram;
            new += usize::from(*word & bit == 0);
            *word |= bit;
        }
        self.distinct.extend_from_slice(&self.batch[..new]);
    }

    pub fn finish(mut self, content: Content) -> Filter {
        self.look_up_batch();
        let filter = Filter::of(&self.distinct, self.text_bytes, content);
        for gram in self.distinct.drain(..) {
            self.seen[gram.hash() / 64 % MAX_WORDS] = 0;
        }
        self.distinct.shrink_to(SPARE_GRAMS);
        // Once the numbers run out, the next text gets a new builder.
        (self.text_bytes, self.text_number) = (0, self.text_number.wrapping_add(1));
        if self.text_number > 0 {
            SPARE.set(Some(self));
        }
        filter
    }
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
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn grams_one_by_one(text: &[u8]) -> BTreeSet<usize> {
        let number = |run: &[u8]| run.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let of_line = |line: &'_ [u8]| {
            let folded = line.windows(FOLDED.into()).map(|run| Gram::folded(number(run)));
            folded.chain(line.windows(WRITTEN.into()).filter_map(|run| Gram::written(number(run)))).collect::<Vec<_>>()
        };
        text.split(|&byte| byte == b'\n').flat_map(of_line).map(Gram::hash).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_finds_the_grams_of_a_plain_loop(text in "(abcdefgh|ABC|é| |\0|\n|x){0,200}") {
            let mut builder = FilterBuilder::new();
            builder.add(text.as_bytes());
            builder.look_up_batch();
            let found: BTreeSet<_> = builder.distinct.iter().map(|gram| gram.hash()).collect();
            builder.finish(Content::Plain);
            prop_assert_eq!(found, grams_one_by_one(text.as_bytes()));
        }
    }
}
