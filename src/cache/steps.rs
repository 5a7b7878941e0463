//! Cuts lines into steps of eight bytes, and drops those that the text has had before. Source code repeats itself.
//!
//! With a plain loop over the n-grams in place of this and `marks`, a task with "watch" and nothing saved takes 48% longer.

use super::filter::{self, EXACT_GRAM_BYTES, ONE_PER_BYTE};

pub const STEP: usize = 8;
const RECENT_STEPS: usize = 2048;
const BATCH_STEPS: usize = 64;

const COUNT_SHIFT: u32 = 40;
const STARTS_LINE: u64 = 1 << 44;
const NUMBER_SHIFT: u32 = 48;

#[derive(Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Step {
    /// The first byte is the highest, and those past the line's end are 0.
    pub bytes: u64,
    /// From the lowest: the five bytes before, how many `bytes` has, whether it starts its line, and the text's number.
    rest: u64,
}

impl Step {
    pub fn before(self) -> u64 {
        filter::last(EXACT_GRAM_BYTES - 1, self.rest)
    }

    /// A mask of the bytes at which a run of this length can end.
    pub fn run_ends(self, length: u8) -> u64 {
        let starts_line = u64::from(self.rest & STARTS_LINE != 0);
        u64::MAX << (8 * (8 - self.count())) & u64::MAX >> (8 * starts_line * u64::from(length - 1))
    }

    fn count(self) -> u64 {
        self.rest >> COUNT_SHIFT & 0xF
    }

    /// Where it goes among the recent ones.
    fn place(self) -> usize {
        ((self.bytes ^ self.rest.rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize
    }
}

pub struct RecentSteps {
    by_hash: Box<[Step; RECENT_STEPS]>,
    /// Tells this text's steps from those of earlier ones. It is never 0.
    text_number: u16,
}

impl RecentSteps {
    #[expect(clippy::large_stack_arrays, reason = "32 KiB, once for each thread")]
    pub fn new() -> Self {
        Self { by_hash: Box::new([Step::default(); RECENT_STEPS]), text_number: 1 }
    }

    pub fn start_next_text(&mut self) {
        match self.text_number.checked_add(1) {
            Some(number) => self.text_number = number,
            None => *self = Self::new(),
        }
    }

    /// Gives `take` the steps that are not recent, in batches. No branch depends on the text, since none could be predicted.
    ///
    /// Each stage has a loop of its own. In one loop, a read would wait until the processor knows where the write before it goes.
    #[inline(always)]
    pub fn find_new(&mut self, lines: &[u8], mut take: impl FnMut(&[Step])) {
        let number = u64::from(self.text_number) << NUMBER_SHIFT;
        // A step cannot be cut before the last one's end is known, so the processor is given two halves to work on.
        let middle = memchr::memrchr(b'\n', &lines[..lines.len() / 2]).unwrap_or(0);
        let [mut first, mut second] =
            [&lines[..middle], &lines[middle..]].map(|lines| Cutter { lines, at: 0, before: STARTS_LINE, number });
        let [mut batch, mut new_steps] = [[Step::default(); BATCH_STEPS]; 2];
        while first.at < first.lines.len() || second.at < second.lines.len() {
            for pair in batch.as_chunks_mut().0 {
                *pair = [first.next_step(), second.next_step()];
            }
            let mut are_new = self.note_all(&batch);
            let new_steps = &mut new_steps[..are_new.count_ones() as usize];
            for step in &mut *new_steps {
                *step = batch[are_new.trailing_zeros() as usize % BATCH_STEPS];
                are_new &= are_new - 1;
            }
            take(new_steps);
        }
    }

    /// Makes them recent. Returns a bit for each that was not, unless it is empty.
    #[inline(always)]
    fn note_all(&mut self, batch: &[Step; BATCH_STEPS]) -> u64 {
        let mut places = [0; BATCH_STEPS];
        for (place, step) in places.iter_mut().zip(batch) {
            *place = step.place();
        }
        let mut are_new = 0;
        for (index, (&step, place)) in batch.iter().zip(places).enumerate() {
            let earlier = std::mem::replace(&mut self.by_hash[place % RECENT_STEPS], step);
            let differs = (earlier.bytes ^ step.bytes) | (earlier.rest ^ step.rest) != 0;
            are_new |= u64::from(differs & (step.count() > 0)) << index;
        }
        are_new
    }
}

struct Cutter<'a> {
    lines: &'a [u8],
    at: usize,
    before: u64,
    number: u64,
}

impl Cutter<'_> {
    /// Past the end of the lines, steps are empty.
    #[inline(always)]
    fn next_step(&mut self) -> Step {
        let eight = eight_from(self.lines, self.at);
        let newline = first_newline(eight);
        let count = u64::from(newline.trailing_zeros() / 8);
        let bytes = (eight & (newline >> 7).wrapping_sub(1)).swap_bytes();
        let step = Step { bytes, rest: self.before | count << COUNT_SHIFT | self.number };
        // Past the newline, or else past all eight.
        self.at += (newline | 1 << 63).trailing_zeros() as usize / 8 + 1;
        self.before =
            std::hint::select_unpredictable(newline == 0, filter::last(EXACT_GRAM_BYTES - 1, bytes), STARTS_LINE);
        step
    }
}

/// The first is the lowest. Newlines stand for those past the end.
#[inline]
fn eight_from(text: &[u8], at: usize) -> u64 {
    #[cold]
    fn padded(text: &[u8], at: usize) -> [u8; STEP] {
        std::array::from_fn(|index| text.get(at + index).copied().unwrap_or(b'\n'))
    }

    let whole = text.get(at..at + STEP).and_then(<[u8]>::first_chunk);
    u64::from_le_bytes(whole.copied().unwrap_or_else(|| padded(text, at)))
}

/// The top bit of the lowest byte that is a newline, or 0.
#[inline]
fn first_newline(bytes: u64) -> u64 {
    let others = bytes ^ (u64::from(b'\n') * ONE_PER_BYTE);
    let found = others.wrapping_sub(ONE_PER_BYTE) & !others & (0x80 * ONE_PER_BYTE);
    found & found.wrapping_neg()
}
