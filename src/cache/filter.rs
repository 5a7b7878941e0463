//! A Bloom filter, with one hash, of the short runs of bytes in a file's lines.
//!
//! It holds every run of `FOLDED` bytes in lower case. Constants and phrases are made of parts that most large
//! files have, so it also holds, as written, the runs of `WRITTEN` bytes that have a capital or span two words.

use std::cell::Cell;

use bstr::ByteSlice;

pub const FOLDED: u8 = 4;
pub const WRITTEN: u8 = 6;

const HASH_BITS: u32 = 22;
const MAX_BYTES: usize = (1 << HASH_BITS) / 8;
/// A builder that has held more grams than this gives their memory back.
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

/// The hash of a run. Both constructors take the bytes up to its end, the last one lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gram(u32);

impl Gram {
    #[inline]
    pub fn folded(bytes: u64) -> Self {
        Self::hash(last(FOLDED, bytes | capitals(bytes) >> 2))
    }

    /// `None` for a run that filters leave out.
    #[inline]
    pub fn written(bytes: u64) -> Option<Self> {
        let spans_words = bytes.to_le_bytes()[usize::from(WRITTEN / 2)] == b' ';
        (spans_words || last(WRITTEN, capitals(bytes)) != 0).then(|| Self::hash(last(WRITTEN, bytes)))
    }

    #[inline]
    fn hash(run: u64) -> Self {
        Self((run.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as u32)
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

#[inline]
pub fn last(count: u8, bytes: u64) -> u64 {
    bytes & ((1 << (8 * count)) - 1)
}

/// The top bit of each byte that is an ASCII capital.
#[inline]
fn capitals(bytes: u64) -> u64 {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let at_least = |byte: u8| (bytes & (0x7F * EACH)) + u64::from(0x80 - byte) * EACH;
    at_least(b'A') & !at_least(b'Z' + 1) & !bytes & (0x80 * EACH)
}

impl Filter {
    #[inline]
    pub fn bits(&self) -> &[u8] {
        &self.bits
    }

    pub fn bytes(&self) -> usize {
        self.bits.len()
    }

    /// For a file of this size. UTF-16 grows by half at most, and a byte gives two grams at most.
    pub fn most_bytes(size: usize) -> usize {
        bytes_for(3 * size, 2 * size)
    }
}

/// With two bits for each gram, an absent one passes two times in five. A long text gets up to eight, because
/// reading it in vain costs more.
fn bytes_for(grams: usize, text_bytes: usize) -> usize {
    (2 * grams + text_bytes / 8).div_ceil(8).min(grams).min(MAX_BYTES)
}

/// Collects the distinct grams first, because their number sets the size of the filter.
pub struct FilterBuilder {
    /// A filter with a bit for every hash.
    seen: Box<[u8]>,
    grams: Vec<Gram>,
    text_bytes: usize,
}

impl FilterBuilder {
    pub fn new() -> Self {
        SPARE.take().unwrap_or_else(|| Self { seen: vec![0; MAX_BYTES].into(), grams: Vec::new(), text_bytes: 0 })
    }

    /// Takes whole lines.
    pub fn add(&mut self, lines: &[u8]) {
        self.text_bytes += lines.len();
        for line in lines.split_str("\n") {
            let mut bytes = 0;
            for (before, &byte) in line.iter().enumerate() {
                bytes = bytes << 8 | u64::from(byte);
                if before + 1 >= FOLDED.into() {
                    self.insert(Gram::folded(bytes));
                }
                if let Some(gram) = Gram::written(bytes).filter(|_| before + 1 >= WRITTEN.into()) {
                    self.insert(gram);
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
        let mut bits = vec![0; bytes_for(self.grams.len(), self.text_bytes)].into_boxed_slice();
        for gram in self.grams.drain(..) {
            let (byte, mask) = gram.place(bits.len());
            bits[byte] |= mask;
            self.seen[gram.place(MAX_BYTES).0] = 0;
        }
        self.grams.shrink_to(SPARE_GRAMS);
        SPARE.set(Some(Self { text_bytes: 0, ..self }));
        Filter { content, bits }
    }
}

#[cfg(test)]
mod tests {
    use super::capitals;

    #[test]
    fn finds_capitals_beside_any_byte_as_the_library_does() {
        for [a, b] in (0..=u16::MAX).map(u16::to_be_bytes) {
            let bytes = [a, b, b, a, a, b, b, a];
            let expected = bytes.map(|byte| u8::from(byte.is_ascii_uppercase()) << 7);
            assert_eq!(capitals(u64::from_be_bytes(bytes)).to_be_bytes(), expected);
        }
    }
}
