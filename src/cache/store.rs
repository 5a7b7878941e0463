//! Stores filters of one size side by side, so that one read of memory tests a gram against up to 64 files.
//!
//! A warm search is bound by the wait for memory, and filters stored one by one would cost a wait for every file.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};

use super::budget::Charge;
use super::filter::{Content, Filter};
use super::gram_query::GramQuery;
use super::node::RECORD_BYTES;

/// Larger filters get narrower blocks, so that a block which is nearly empty wastes little.
const BLOCK_BITS: usize = 64 * 1024 * 8;
const MAX_WIDTH: usize = 64;

/// The blocks of one root.
#[derive(Default)]
pub struct FilterStore(Arc<Mutex<BlockTable>>);

#[derive(Default)]
struct BlockTable {
    /// By number: the block, and a bit for each of its free columns.
    blocks: Vec<(Weak<FilterBlock>, u64)>,
    unused_numbers: Vec<usize>,
    /// The height and the number of each block that has a free column.
    with_room: BTreeSet<(usize, usize)>,
    /// How many filters have ever been stored.
    stored: u64,
}

/// A filter is a column, and a gram's bits in all of them are a row.
struct FilterBlock {
    height: usize,
    rows: RwLock<Box<[u64]>>,
    table: Arc<Mutex<BlockTable>>,
    charge: Charge,
}

/// A filter in its block. Its column is its own, and does not change, until it is dropped.
pub struct StoredFilter {
    block: Arc<FilterBlock>,
    /// How many filters were stored before it.
    pub age: u64,
    pub number: u32,
    pub column: u8,
    pub content: Content,
}

fn width(height: usize) -> usize {
    1 << (BLOCK_BITS / height.max(1)).clamp(1, MAX_WIDTH).ilog2()
}

fn all_columns(height: usize) -> u64 {
    u64::MAX >> (MAX_WIDTH - width(height))
}

/// The most that storing a filter of up to this height can cost.
pub fn most_bytes(height: usize) -> usize {
    (MAX_WIDTH * height).min(BLOCK_BITS).max(height) / 8 + MAX_WIDTH * RECORD_BYTES
}

impl FilterStore {
    /// How many blocks there can be, and how many filters have been stored.
    pub fn extent(&self) -> (usize, u64) {
        let table = self.0.lock();
        (table.blocks.len(), table.stored)
    }

    /// The memory of the columns that are free.
    pub fn spare_bytes(&self) -> usize {
        let table = self.0.lock();
        let free = |&(height, number): &(usize, usize)| table.blocks[number].1.count_ones() as usize * bytes(height);
        table.with_room.iter().map(free).sum()
    }

    /// `charge` is asked for the memory of a new block.
    pub fn store(&self, filter: &Filter, charge: impl FnOnce(usize) -> Option<Charge>) -> Option<StoredFilter> {
        let height = filter.height();
        let reserved = self.0.lock().reserve(height, filter.content);
        let mut stored = reserved.or_else(|| {
            let charge = charge(width(height) * bytes(height))?;
            let rows = RwLock::new(vec![0; (height * width(height)).div_ceil(64)].into());
            let block = Arc::new(FilterBlock { height, rows, table: Arc::clone(&self.0), charge });
            let mut table = self.0.lock();
            let number = table.unused_numbers.pop().unwrap_or(table.blocks.len());
            let count = table.blocks.len().max(number + 1);
            table.blocks.resize(count, (Weak::new(), 0));
            table.blocks[number] = (Arc::downgrade(&block), all_columns(height));
            table.take_column(number, filter.content)
        })?;
        stored.fill(filter);
        let mut table = self.0.lock();
        stored.age = table.stored;
        table.stored += 1;
        drop(table);
        Some(stored)
    }
}

/// Of one column, with the record that goes with it.
fn bytes(height: usize) -> usize {
    height / 8 + RECORD_BYTES
}

impl BlockTable {
    fn reserve(&mut self, height: usize, content: Content) -> Option<StoredFilter> {
        let &(_, number) = self.with_room.range((height, 0)..(height + 1, 0)).next()?;
        self.take_column(number, content)
    }

    fn take_column(&mut self, number: usize, content: Content) -> Option<StoredFilter> {
        let (block, free) = &self.blocks[number];
        let (block, column) = (block.upgrade()?, u8::try_from(free.trailing_zeros()).ok()?);
        let short_number = u32::try_from(number).ok()?;
        self.set_free(number, block.height, free & !(1 << column));
        Some(StoredFilter { block, age: u64::MAX, number: short_number, column, content })
    }

    fn set_free(&mut self, number: usize, height: usize, free: u64) {
        self.blocks[number].1 = free;
        let is_empty = free == all_columns(height);
        if is_empty {
            self.unused_numbers.push(number);
        }
        if is_empty || free == 0 {
            self.with_room.remove(&(height, number));
        } else {
            self.with_room.insert((height, number));
        }
    }
}

impl StoredFilter {
    fn fill(&self, filter: &Filter) {
        let (width, column) = (width(self.block.height), usize::from(self.column));
        let mut rows = self.block.rows.write();
        let in_each_row = (u64::MAX / all_columns(self.block.height)) << column;
        rows.iter_mut().for_each(|word| *word &= !in_each_row);
        filter.rows().map(|row| row * width + column).for_each(|bit| rows[bit / 64] |= 1 << (bit % 64));
    }

    /// A bit for each column of its block, set if the filter there passes.
    #[inline(never)]
    pub fn test_block(&self, query: &GramQuery) -> u64 {
        let (height, rows) = (self.block.height, self.block.rows.read());
        let width = width(height);
        let row = |bit: usize| rows.get(bit / 64).map_or(0, |word| word >> (bit % 64));
        query.narrow(all_columns(height), &|gram| row(gram.row(height) * width))
    }

    pub fn bytes(&self) -> usize {
        self.block.charge.bytes() / width(self.block.height)
    }
}

impl Drop for StoredFilter {
    fn drop(&mut self) {
        let (mut table, number) = (self.block.table.lock(), self.number as usize);
        let free = table.blocks[number].1 | 1 << self.column;
        table.set_free(number, self.block.height, free);
    }
}
