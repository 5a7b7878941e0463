//! A Bloom filter, with one hash, of the n-grams in a file's lines.
//!
//! It holds every run of `LOWERCASE_GRAM_BYTES` bytes in lower case. Constants and phrases are made of parts that most large
//! files have, so it also holds, as written, the runs of `EXACT_GRAM_BYTES` bytes that have a capital or span two words.

use serde::{Deserialize, Serialize};

pub const LOWERCASE_GRAM_BYTES: u8 = 4;
pub const EXACT_GRAM_BYTES: u8 = 6;

/// A 1 in each byte.
pub const ONE_PER_BYTE: u64 = 0x0101_0101_0101_0101;
pub const HASH_BITS: u32 = 22;
pub const MAX_WORDS: usize = (1 << HASH_BITS) / 64;

/// What kind of file a filter was made from. The order is part of the saved cache's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// As `Plain`, but it may hold bytes that are not UTF-8. Version 1 of the saved cache says this of all plain text.
    UncheckedPlain,
    /// As `Transcoded`, likewise.
    UncheckedTranscoded,
    /// Not read, so the filter is empty.
    Binary,
    /// UTF-8, so every reading sees the same characters.
    Plain,
    /// Decoded from UTF-16, or with a byte order mark or a NUL, which readings treat in different ways.
    Transcoded,
    /// It ends in NUL bytes, as a log does that is written through a memory map. The filter is empty and says nothing.
    Padded,
}

pub struct Filter {
    pub content: Content,
    height: usize,
    /// The bits that are set, in order. One may come twice.
    rows: Vec<u32>,
}

/// The hash of a run. Both constructors take the bytes up to its end, the last one lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gram(u32);

impl Gram {
    pub fn folded(bytes: u64) -> Self {
        Self::of_folded(bytes | capitals(bytes) >> 2)
    }

    /// `None` for a run that filters leave out.
    pub fn written(bytes: u64) -> Option<Self> {
        let spans_words = bytes.to_le_bytes()[usize::from(EXACT_GRAM_BYTES / 2)] == b' ';
        (spans_words || last(EXACT_GRAM_BYTES, capitals(bytes)) != 0).then(|| Self::of_written(bytes))
    }

    /// For bytes that are in lower case already.
    #[inline]
    pub fn of_folded(lower: u64) -> Self {
        Self::of_run(last(LOWERCASE_GRAM_BYTES, lower))
    }

    #[inline]
    pub fn of_written(bytes: u64) -> Self {
        Self::of_run(last(EXACT_GRAM_BYTES, bytes))
    }

    #[inline]
    fn of_run(run: u64) -> Self {
        Self((run.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as u32)
    }

    #[inline]
    pub fn top(self, bits: u32) -> u32 {
        self.0 >> (HASH_BITS - bits)
    }

    /// Its bit in a filter that has `height` of them.
    #[inline]
    pub fn row(self, height: usize) -> usize {
        let bits = bits_for(height);
        (self.top(bits) as usize * height) >> bits
    }
}

/// How many bits of a hash choose a row. The fewer they are, the smaller the table that the builder needs.
#[inline]
fn bits_for(height: usize) -> u32 {
    (2 * height).next_power_of_two().ilog2().min(HASH_BITS)
}

#[inline]
pub fn last(count: u8, bytes: u64) -> u64 {
    bytes & ((1 << (8 * count)) - 1)
}

/// The top bit of each byte that is an ASCII capital.
#[inline]
pub fn capitals(bytes: u64) -> u64 {
    let at_least = |byte: u8| (bytes & (0x7F * ONE_PER_BYTE)) + u64::from(0x80 - byte) * ONE_PER_BYTE;
    at_least(b'A') & !at_least(b'Z' + 1) & !bytes & (0x80 * ONE_PER_BYTE)
}

/// `Gram::written` for eight runs at once. Of the second eight bytes, the top bit of each at which such a run ends.
#[inline]
pub fn written_ends(bytes: [u64; 2], capitals: [u64; 2]) -> u64 {
    let earlier = |[before, these]: [u64; 2], distance: u8| before << (64 - 8 * distance) | these >> (8 * distance);
    let other_than_space = earlier(bytes, EXACT_GRAM_BYTES / 2) ^ (u64::from(b' ') * ONE_PER_BYTE);
    let spaces = !(((other_than_space & (0x7F * ONE_PER_BYTE)) + 0x7F * ONE_PER_BYTE) | other_than_space)
        & (0x80 * ONE_PER_BYTE);
    (1..EXACT_GRAM_BYTES).fold(spaces | capitals[1], |ends, distance| ends | earlier(capitals, distance))
}

#[allow(clippy::cast_possible_truncation, reason = "a filter has 2^22 bits at most")]
impl Filter {
    /// `hashes` has, in order, each value that the top `hash_bits` take among the grams of a text of this size.
    #[inline(always)]
    pub fn of(mut hashes: Vec<u32>, hash_bits: u32, text_bytes: usize, content: Content) -> Self {
        let most_words = if hash_bits == HASH_BITS { MAX_WORDS } else { (1 << hash_bits) / 128 };
        let height = 64 * words_for(hashes.len(), text_bytes).min(most_words);
        let bits = bits_for(height);
        // As `Gram::row`, but with factors of 32 bits, which vectors can multiply.
        for hash in &mut hashes {
            *hash = ((u64::from(*hash >> (hash_bits - bits)) * u64::from(height as u32)) >> bits) as u32;
        }
        Self { content, height, rows: hashes }
    }

    pub fn of_rows(height: usize, rows: impl Iterator<Item = usize>, content: Content) -> Self {
        Self { content, height, rows: rows.map(|row| row as u32).collect() }
    }

    /// How many bits it has.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Visits the bits that are set.
    #[inline]
    pub fn for_each_row(&self, visit: impl FnMut(usize)) {
        self.rows.iter().map(|&row| row as usize).for_each(visit);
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
