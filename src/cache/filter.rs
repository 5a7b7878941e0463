//! A Bloom filter, with one hash, of the n-grams in a file's lines.
//!
//! It holds every run of `LOWERCASE_GRAM_BYTES` bytes in lower case. Constants and phrases are made of parts that most large
//! files have, so it also holds, as written, the runs of `EXACT_GRAM_BYTES` bytes that have a capital or span two words.

use serde::{Deserialize, Serialize};

pub const LOWERCASE_GRAM_BYTES: u8 = 4;
pub const EXACT_GRAM_BYTES: u8 = 6;

/// A run's hash is the top bits of its product with this. Both are part of the saved cache's format.
const HASH_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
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
    /// The bits that are set. One may come twice.
    rows: Vec<u32>,
}

/// The hash of a run. `folded` and `written` take the bytes up to its end, the last one lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gram(u32);

#[allow(clippy::cast_possible_truncation, reason = "numbers are cut in halves")]
impl Gram {
    pub fn folded(bytes: u64) -> Self {
        let lowercase = bytes.to_be_bytes().map(|byte| byte.to_ascii_lowercase());
        Self::of_run(last(LOWERCASE_GRAM_BYTES, u64::from_be_bytes(lowercase)))
    }

    /// `None` for a run that filters leave out.
    pub fn written(bytes: u64) -> Option<Self> {
        let run = &bytes.to_be_bytes()[usize::from(8 - EXACT_GRAM_BYTES)..];
        is_kept_as_written(run).then(|| Self::of_run(last(EXACT_GRAM_BYTES, bytes)))
    }

    fn of_run(run: u64) -> Self {
        Self::of_halves((run >> 32) as u32, run as u32)
    }

    /// `low` has a run's last four bytes, and `high` any before them. Vectors can multiply only numbers of 32 bits.
    #[inline(always)]
    pub fn of_halves(high: u32, low: u32) -> Self {
        let (factor_high, factor_low) = ((HASH_FACTOR >> 32) as u32, HASH_FACTOR as u32);
        let carry = ((u64::from(low) * u64::from(factor_low)) >> 32) as u32;
        let top_half = high.wrapping_mul(factor_low).wrapping_add(low.wrapping_mul(factor_high)).wrapping_add(carry);
        Self(top_half >> (32 - HASH_BITS))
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

/// Whether a run of `EXACT_GRAM_BYTES` bytes spans two words or has a capital. It takes no branch, so that loops can use vectors.
#[inline(always)]
pub fn is_kept_as_written(run: &[u8]) -> bool {
    run.iter().fold(run[2] == b' ', |so_far, byte| so_far | byte.is_ascii_uppercase())
}

#[allow(clippy::cast_possible_truncation, reason = "a filter has 2^22 bits at most")]
impl Filter {
    /// `hashes` has each value that the top `hash_bits` take among the grams of a text of this size.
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
    use super::*;

    #[test]
    fn grams_are_those_of_the_saved_format() {
        let of = |run: &[u8]| {
            let number = run.iter().fold(0_u64, |number, &byte| number << 8 | u64::from(byte));
            Gram((number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 42) as u32)
        };
        for [a, b] in (0..=u16::MAX).map(u16::to_be_bytes) {
            let bytes = [b'Q', b' ', a, b'x', b, a, 0xC3, a];
            let is_kept = b == b' ' || a.is_ascii_uppercase() || b.is_ascii_uppercase();
            assert_eq!(Gram::folded(u64::from_be_bytes(bytes)), of(&bytes[4..].to_ascii_lowercase()));
            assert_eq!(Gram::written(u64::from_be_bytes(bytes)), is_kept.then(|| of(&bytes[2..])));
        }
    }
}
