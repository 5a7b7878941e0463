//! Cuts lines into steps of eight bytes, and drops those that the text has had before. Source code repeats itself.

use super::filter::{self, EACH, WRITTEN};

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
        filter::last(WRITTEN - 1, self.rest)
    }

    /// A mask of the bytes at which a run of this length can end.
    pub fn run_ends(self, length: u8) -> u64 {
        let (count, starts_line) = (self.rest >> COUNT_SHIFT & 0xF, u64::from(self.rest & STARTS_LINE != 0));
        u64::MAX << (8 * (8 - count)) & u64::MAX >> (8 * starts_line * u64::from(length - 1))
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
    #[inline(always)]
    pub fn find_new(&mut self, lines: &[u8], mut take: impl FnMut(&[Step])) {
        let number = u64::from(self.text_number) << NUMBER_SHIFT;
        let (mut batch, mut length) = ([Step::default(); BATCH_STEPS], 0);
        let (mut at, mut before) = (0, STARTS_LINE);
        while at < lines.len() {
            let eight = eight_from(lines, at);
            let newline = first_newline(eight);
            let count = u64::from(newline.trailing_zeros() / 8);
            let bytes = (eight & (newline >> 7).wrapping_sub(1)).swap_bytes();
            batch[length] = Step { bytes, rest: before | count << COUNT_SHIFT | number };
            length += usize::from(self.is_new(batch[length])) & usize::from(count > 0);
            if length == BATCH_STEPS {
                take(&batch);
                length = 0;
            }
            // Past the newline, or else past all eight.
            at += (newline | 1 << 63).trailing_zeros() as usize / 8 + 1;
            before = std::hint::select_unpredictable(newline == 0, filter::last(WRITTEN - 1, bytes), STARTS_LINE);
        }
        take(&batch[..length]);
    }

    /// It is then a recent one.
    #[inline]
    fn is_new(&mut self, step: Step) -> bool {
        let hash = (step.bytes ^ step.rest.rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        std::mem::replace(&mut self.by_hash[(hash >> 48) as usize % RECENT_STEPS], step) != step
    }
}

/// The first is the lowest. Newlines stand for those past the end.
#[inline]
fn eight_from(text: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(text[at..].first_chunk().copied().unwrap_or_else(|| {
        let mut last = [b'\n'; STEP];
        last[..text.len() - at].copy_from_slice(&text[at..]);
        last
    }))
}

/// The top bit of the lowest byte that is a newline, or 0.
#[inline]
fn first_newline(bytes: u64) -> u64 {
    let others = bytes ^ (u64::from(b'\n') * EACH);
    let found = others.wrapping_sub(EACH) & !others & (0x80 * EACH);
    found & found.wrapping_neg()
}
