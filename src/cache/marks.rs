//! Marks the grams of a text in a table that has a byte for each value of a hash's top bits, and lists the marks.
//!
//! No branch depends on the text, since none could be predicted. Each stage has a loop of its own over a batch of fixed length, which the
//! compiler turns into vectors.

use std::hint::select_unpredictable;

use super::filter::{self, EXACT_GRAM_BYTES, Gram, HASH_BITS, LOWERCASE_GRAM_BYTES};

/// How many runs of each length start in one batch.
const BATCH: usize = 256;
/// A batch's last runs reach into the next.
const BATCH_WITH_OVERLAP: usize = BATCH + 8;
/// The bytes in one lane of a vector. Runs that start this far apart are hashed side by side.
const LANE: usize = size_of::<u32>();

/// The flags for a position at which a wanted run starts.
const STARTS_FOLDED: u8 = 1;
const STARTS_WRITTEN: u8 = 2;

/// Its fixed length spares each mark a check of the bounds.
pub type Marks = [u8; 1 << HASH_BITS];

/// Marks by the top `bits` of each hash. No gram spans two calls.
#[inline(always)]
pub fn mark(table: &mut Marks, bits: u32, lines: &[u8]) {
    let mut batch = Batch::EMPTY;
    let mut padded = [b'\n'; BATCH_WITH_OVERLAP];
    for start in (0..lines.len()).step_by(BATCH) {
        let rest = &lines[start..];
        let text = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            padded[rest.len()..].fill(b'\n');
            &padded
        });
        batch.find_runs(text);
        batch.hash_runs(text, bits);
        batch.mark(table);
    }
}

/// What is worked out for one batch of text.
struct Batch {
    lowercase: [u8; BATCH_WITH_OVERLAP],
    flags: [u8; BATCH_WITH_OVERLAP],
    /// Two for each position, in no useful order. An unwanted run gets the first place, which costs one bit of the filter.
    places: [[u32; BATCH / LANE]; 2 * LANE],
}

impl Batch {
    const EMPTY: Self = Self {
        lowercase: [0; BATCH_WITH_OVERLAP],
        flags: [0; BATCH_WITH_OVERLAP],
        places: [[0; BATCH / LANE]; 2 * LANE],
    };

    #[inline(always)]
    fn find_runs(&mut self, text: &[u8; BATCH_WITH_OVERLAP]) {
        for (lowercase, byte) in self.lowercase.iter_mut().zip(text) {
            *lowercase = byte.to_ascii_lowercase();
        }
        for at in 0..BATCH {
            let run = &text[at..][..EXACT_GRAM_BYTES.into()];
            let folded = is_in_one_line(&run[..LOWERCASE_GRAM_BYTES.into()]);
            let written = is_in_one_line(run) & filter::is_kept_as_written(run);
            self.flags[at] = u8::from(folded) * STARTS_FOLDED + u8::from(written) * STARTS_WRITTEN;
        }
    }

    #[inline(always)]
    fn hash_runs(&mut self, text: &[u8; BATCH_WITH_OVERLAP], bits: u32) {
        for offset in 0..LANE {
            for lane in 0..BATCH / LANE {
                let at = offset + LANE * lane;
                let flags = u32::from_le_bytes(lane_at(&self.flags, at));
                // With an `if`, the compiler gives this loop no vectors on arm64.
                let place =
                    |flag: u8, gram: Gram| select_unpredictable(flags & u32::from(flag) == 0, 0, gram.top(bits));
                let number = |bytes, at| u32::from_be_bytes(lane_at(bytes, at));
                let folded = Gram::of_halves(0, number(&self.lowercase, at));
                let written = Gram::of_halves(number(text, at) >> 16, number(text, at + 2));
                self.places[offset][lane] = place(STARTS_FOLDED, folded);
                self.places[LANE + offset][lane] = place(STARTS_WRITTEN, written);
            }
        }
    }

    /// Reads the places in pairs. One by one, the compiler would put them through a vector, which is slower.
    #[inline(always)]
    fn mark(&self, table: &mut Marks) {
        for &places in self.places.as_flattened().as_chunks::<8>().0 {
            for pair in bytemuck::cast::<_, [u64; 4]>(places) {
                table[(pair % (1 << HASH_BITS)) as usize] = 1;
                table[((pair >> 32) % (1 << HASH_BITS)) as usize] = 1;
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_bitwise_bool, reason = "a branch would keep the loop from vectors")]
fn is_in_one_line(run: &[u8]) -> bool {
    run.iter().fold(true, |so_far, &byte| so_far & (byte != b'\n'))
}

#[inline(always)]
fn lane_at(bytes: &[u8; BATCH_WITH_OVERLAP], at: usize) -> [u8; LANE] {
    bytemuck::pod_read_unaligned(&bytes[at..][..LANE])
}

/// To list the marks, the table is taken in squares of eight rows. One vector holds a row.
const ROW: usize = 32;
type Square = [[u8; ROW]; 8];

/// Lists the places that are marked, and clears them. The table has a power of two places, and at least one square.
#[inline(always)]
pub fn take_marked(table: &mut [u8]) -> Vec<u32> {
    let squares: &mut [Square] = bytemuck::cast_slice_mut(table);
    let mut packed = vec![[0; ROW]; squares.len()];
    for (columns, square) in packed.iter_mut().zip(squares) {
        *columns = pack(square);
        *square = Square::default();
    }
    let words = packed.as_flattened().as_chunks().0;
    let count: usize = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones() as usize).sum();
    let (mut places, mut length) = (vec![0; count + 8], 0);
    for (corner, columns) in (0..).step_by(size_of::<Square>()).zip(&packed) {
        for (top, &column) in (corner..).zip(columns) {
            // All eight are written, and the next column overwrites those that were too many.
            let marked = MARKED_IN_COLUMN[usize::from(column)].map(|distance| top + distance);
            places[length..][..8].copy_from_slice(&marked);
            length += column.count_ones() as usize;
        }
    }
    places.truncate(count);
    places
}

/// A byte for each column, with a bit for each row.
#[inline(always)]
fn pack(square: &Square) -> [u8; ROW] {
    let mut columns = [0; ROW];
    for row in square.iter().rev() {
        for (column, mark) in columns.iter_mut().zip(row) {
            *column = *column << 1 | mark;
        }
    }
    columns
}

/// For each packed column, how many places from its top each of its marks is.
#[allow(clippy::cast_possible_truncation, reason = "a square has 256 places")]
static MARKED_IN_COLUMN: [[u32; 8]; 256] = {
    let mut all = [[0; 8]; 256];
    let mut column = 0;
    while column < all.len() {
        let (mut rest, mut count) = (column, 0);
        while rest != 0 {
            all[column][count] = rest.trailing_zeros() * ROW as u32;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        column += 1;
    }
    all
};
