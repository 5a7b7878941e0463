//! Filters of one size, side by side, so that one read of memory tests a gram against up to 64 files.
//!
//! A filter is a column, and a gram's bits in all of them are a row. Rows follow one another, packed into words.

use super::filter::{Content, Filter};
use super::gram_query::GramQuery;

/// Larger filters get narrower blocks, so that a block which is nearly empty wastes little.
pub const BLOCK_BITS: usize = 64 * 1024 * 8;
pub const MAX_WIDTH: usize = 64;

/// All follows from how many bits each filter has.
#[derive(Clone, Copy)]
pub struct Layout {
    pub height: usize,
}

impl Layout {
    pub fn width(self) -> usize {
        1 << (BLOCK_BITS / self.height.max(1)).clamp(1, MAX_WIDTH).ilog2()
    }

    pub fn words(self) -> usize {
        (self.height * self.width()).div_ceil(64)
    }

    pub fn all_columns(self) -> u64 {
        u64::MAX >> (MAX_WIDTH - self.width())
    }

    /// The bits of a word that belong to these columns.
    pub fn in_each_row(self, columns: u64) -> u64 {
        u64::MAX / self.all_columns() * columns
    }

    /// A bit for each column, set if the filter there passes.
    pub fn test(self, words: &[u64], query: &GramQuery) -> u64 {
        let width = self.width();
        let row = |bit: usize| words.get(bit / 64).map_or(0, |word| word >> (bit % 64));
        query.narrow(self.all_columns(), &|gram| row(gram.row(self.height) * width))
    }

    /// The column must be empty.
    pub fn fill(self, words: &mut [u64], column: u8, filter: &Filter) {
        let (shift, column) = (self.width().ilog2(), usize::from(column));
        filter.for_each_row(|row| {
            let bit = (row << shift) + column;
            words[bit / 64] |= 1 << (bit % 64);
        });
    }

    pub fn extract(self, words: &[u64], column: u8, content: Content) -> Filter {
        let (width, column) = (self.width(), usize::from(column));
        let is_set = |row: &usize| words[(row * width + column) / 64] >> ((row * width + column) % 64) & 1 == 1;
        Filter::of_rows(self.height, (0..self.height).filter(is_set), content)
    }
}
