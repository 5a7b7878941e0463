//! A Bloom filter, with one hash, of the 4-byte runs in a file's lines.
//!
//! It holds each run in lower case, for patterns that ignore case, and as it is written, which tells `PM_RESUME`
//! from `pm_resume`.

use std::cell::Cell;

use bstr::ByteSlice;

/// A run that a file lacks then passes about one time in four.
const BITS_PER_GRAM: usize = 3;
const HASH_BITS: u32 = 22;
const MAX_BYTES: usize = (1 << HASH_BITS) / 8;
/// A builder that has held more grams than this gives its memory back.
const SPARE_GRAMS: usize = 1 << 17;

thread_local! {
    static SPARE: Cell<Option<FilterBuilder>> = const { Cell::new(None) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// UTF-8, so every reading sees the same characters.
    Plain,
    /// Decoded from UTF-16.
    Transcoded,
    /// Not read, so the filter is empty.
    Binary,
}

pub struct Filter {
    pub content: Content,
    bits: Box<[u8]>,
}

/// The hash of four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gram(u32);

impl Gram {
    #[inline]
    pub fn new(bytes: u32) -> Self {
        Self(((u64::from(bytes).wrapping_mul(0x9E37_79B9_7F4A_7C15)) >> (64 - HASH_BITS)) as u32)
    }

    /// Its byte and its bit in a filter of this length.
    #[inline]
    #[allow(clippy::cast_possible_truncation, reason = "the result is less than the filter's bits")]
    fn place(self, length: usize) -> (usize, u8) {
        let bit = ((u64::from(self.0) * 8 * length as u64) >> HASH_BITS) as usize;
        (bit / 8, 1 << (bit % 8))
    }

    #[inline]
    pub fn is_in(self, bits: &[u8]) -> bool {
        let (byte, mask) = self.place(bits.len());
        bits.get(byte).copied().unwrap_or(0) & mask != 0
    }
}

impl Filter {
    #[inline]
    pub fn bits(&self) -> &[u8] {
        &self.bits
    }

    pub fn bytes(&self) -> usize {
        self.bits.len()
    }

    /// For a file of this size. A byte gives two grams at most, and UTF-16 grows by half at most.
    pub fn most_bytes(size: usize) -> usize {
        bytes_for(3 * size)
    }
}

fn bytes_for(grams: usize) -> usize {
    (grams * BITS_PER_GRAM).div_ceil(8).min(MAX_BYTES)
}

/// Collects the distinct grams first, because their number sets the size of the filter.
pub struct FilterBuilder {
    /// A filter with a bit for every hash.
    seen: Box<[u8]>,
    grams: Vec<Gram>,
}

impl FilterBuilder {
    pub fn new() -> Self {
        SPARE.take().unwrap_or_else(|| Self { seen: vec![0; MAX_BYTES].into(), grams: Vec::new() })
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        for line in lines.split_str("\n") {
            for run in line.windows(4) {
                let written = u32::from_be_bytes([run[0], run[1], run[2], run[3]]);
                let folded = lower_case(written);
                self.insert(Gram::new(folded));
                if folded != written {
                    self.insert(Gram::new(written));
                }
            }
        }
    }

    #[inline]
    fn insert(&mut self, gram: Gram) {
        let (byte, mask) = gram.place(MAX_BYTES);
        if self.seen[byte] & mask == 0 {
            self.seen[byte] |= mask;
            self.grams.push(gram);
        }
    }

    pub fn finish(mut self, content: Content) -> Filter {
        let mut bits = vec![0; bytes_for(self.grams.len())].into_boxed_slice();
        for gram in self.grams.drain(..) {
            let (byte, mask) = gram.place(bits.len());
            bits[byte] |= mask;
            self.seen[gram.place(MAX_BYTES).0] = 0;
        }
        self.grams.shrink_to(SPARE_GRAMS);
        SPARE.set(Some(self));
        Filter { content, bits }
    }
}

/// `u8::to_ascii_lowercase` on four bytes at once.
#[inline]
fn lower_case(bytes: u32) -> u32 {
    const EACH: u32 = 0x0101_0101;
    let at_least = |byte: u8| (bytes & (0x7F * EACH)) + u32::from(0x80 - byte) * EACH;
    let upper = at_least(b'A') & !at_least(b'Z' + 1) & !bytes & (0x80 * EACH);
    bytes | upper >> 2
}

#[cfg(test)]
mod tests {
    use super::lower_case;

    #[test]
    fn folds_every_byte_beside_every_other_as_the_library_does() {
        for [a, b] in (0..=u16::MAX).map(u16::to_be_bytes) {
            let bytes = [a, b, b, a];
            assert_eq!(
                lower_case(u32::from_be_bytes(bytes)).to_be_bytes(),
                bytes.map(|byte| byte.to_ascii_lowercase())
            );
        }
    }
}
