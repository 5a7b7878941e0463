//! A Bloom filter, with one hash, of the short runs of bytes in a file's lines.
//!
//! It holds every run of `FOLDED` bytes in lower case. Constants and phrases are made of parts that most large
//! files have, so it also holds, as written, the runs of `WRITTEN` bytes that have a capital or span two words.

use std::cell::Cell;

use bstr::ByteSlice;

pub const FOLDED: u8 = 4;
pub const WRITTEN: u8 = 6;

const HASH_BITS: u32 = 22;
const MAX_WORDS: usize = (1 << HASH_BITS) / 64;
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
    words: Vec<u64>,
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

    /// Its bit in a filter that has `height` of them.
    #[inline]
    #[allow(clippy::cast_possible_truncation, reason = "the result is less than the height")]
    pub fn row(self, height: usize) -> usize {
        ((u64::from(self.0) * height as u64) >> HASH_BITS) as usize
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
    /// How many bits it has.
    pub fn height(&self) -> usize {
        64 * self.words.len()
    }

    /// The bits that are set.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    /// For a file of this size. UTF-16 grows by half at most, and a byte gives two grams at most.
    pub fn most_height(size: usize) -> usize {
        64 * words_for(3 * size, 2 * size)
    }
}

/// With two bits for each gram, an absent one passes two times in five. A long text gets up to eight, because
/// reading it in vain costs more.
fn words_for(grams: usize, text_bytes: usize) -> usize {
    let words = (2 * grams + text_bytes / 9).min(8 * grams).div_ceil(64).min(MAX_WORDS);
    // Only filters of one size can share a block, so sizes keep four binary digits.
    let step = 1 << words.max(8).ilog2() >> 3;
    (words + (step - 1) / 2) / step * step
}

/// Collects the distinct grams first, because their number sets the size of the filter.
pub struct FilterBuilder {
    /// A filter with a bit for every hash.
    seen: Box<[u64]>,
    grams: Vec<Gram>,
    text_bytes: usize,
}

impl FilterBuilder {
    pub fn new() -> Self {
        SPARE.take().unwrap_or_else(|| Self { seen: vec![0; MAX_WORDS].into(), grams: Vec::new(), text_bytes: 0 })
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
        let (word, bit) = (&mut self.seen[gram.0 as usize / 64], 1 << (gram.0 % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.grams.push(gram);
        }
    }

    pub fn finish(mut self, content: Content) -> Filter {
        let mut words = vec![0; words_for(self.grams.len(), self.text_bytes)];
        for gram in self.grams.drain(..) {
            let row = gram.row(64 * words.len());
            words[row / 64] |= 1 << (row % 64);
            self.seen[gram.0 as usize / 64] = 0;
        }
        self.grams.shrink_to(SPARE_GRAMS);
        SPARE.set(Some(Self { text_bytes: 0, ..self }));
        Filter { content, words }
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
