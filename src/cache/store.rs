//! The blocks of one root's filters, and which of their columns are free.
//!
//! A warm search is bound by the wait for memory, and filters stored one by one would cost a wait for every file.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock, RwLockWriteGuard};

use super::block::{BLOCK_BITS, Layout, MAX_WIDTH};
use super::budget::Charge;
use super::filter::{Content, Filter};
use super::gram_query::GramQuery;
use super::node::RECORD_BYTES;
use super::saved::{SavedBlock, SegmentId};

#[derive(Default)]
pub struct FilterStore {
    table: Arc<Mutex<BlockTable>>,
    /// Read-locked while a column is filled.
    filling: RwLock<()>,
}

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

pub struct FilterBlock {
    pub layout: Layout,
    rows: Rows,
}

enum Rows {
    InMemory {
        /// With a bit for each column that has ever been filled.
        words: RwLock<(Box<[u64]>, u64)>,
        table: Arc<Mutex<BlockTable>>,
        _charge: Charge,
    },
    /// It never changes, and keeps its number for as long as the root is cached.
    Saved(SavedBlock),
}

/// A filter in its block. Its column is its own, and does not change, until it is dropped.
pub struct StoredFilter {
    pub block: Arc<FilterBlock>,
    /// How many filters were stored before it.
    pub age: u64,
    pub number: u32,
    /// Where it is saved, if it is.
    pub segment: Option<SegmentId>,
    pub column: u8,
    pub content: Content,
}

/// A saved block that has a place in a store.
pub struct AdoptedBlock {
    block: Arc<FilterBlock>,
    age: u64,
    number: u32,
}

/// The most that storing a filter of up to this height can cost.
pub fn most_bytes(height: usize) -> usize {
    (MAX_WIDTH * height).min(BLOCK_BITS).max(height) / 8 + MAX_WIDTH * RECORD_BYTES
}

impl FilterStore {
    /// How many blocks there can be, and how many filters have been stored.
    pub fn extent(&self) -> (usize, u64) {
        let table = self.table.lock();
        (table.blocks.len(), table.stored)
    }

    /// The memory of the columns that are free.
    pub fn spare_bytes(&self) -> usize {
        let table = self.table.lock();
        let free = |&(height, number): &(usize, usize)| table.blocks[number].1.count_ones() as usize * bytes(height);
        table.with_room.iter().map(free).sum()
    }

    /// While this is held, no column changes, even if its filter is dropped.
    pub fn freeze(&self) -> RwLockWriteGuard<'_, ()> {
        self.filling.write()
    }

    /// `charge` is asked for the memory of a new block.
    pub fn store(&self, filter: &Filter, charge: impl FnOnce(usize) -> Option<Charge>) -> Option<StoredFilter> {
        let layout = Layout { height: filter.height() };
        let _filling = self.filling.read();
        let reserved = self.table.lock().reserve(layout.height, filter.content);
        let mut stored = reserved.or_else(|| {
            let charge = charge(layout.width() * bytes(layout.height))?;
            let words = RwLock::new((vec![0; layout.words()].into(), 0));
            let rows = Rows::InMemory { words, table: Arc::clone(&self.table), _charge: charge };
            let block = Arc::new(FilterBlock { layout, rows });
            let mut table = self.table.lock();
            let number = table.add(&block, layout.all_columns());
            table.take_column(number, filter.content)
        })?;
        stored.fill(filter);
        stored.age = self.table.lock().next_age();
        Some(stored)
    }

    pub fn adopt(&self, layout: Layout, saved: SavedBlock) -> Option<AdoptedBlock> {
        let block = Arc::new(FilterBlock { layout, rows: Rows::Saved(saved) });
        let mut table = self.table.lock();
        Some(AdoptedBlock { number: table.add(&block, 0).try_into().ok()?, age: table.next_age(), block })
    }
}

/// Of one column, with the record that goes with it.
fn bytes(height: usize) -> usize {
    height / 8 + RECORD_BYTES
}

impl BlockTable {
    fn add(&mut self, block: &Arc<FilterBlock>, free: u64) -> usize {
        let number = self.unused_numbers.pop().unwrap_or(self.blocks.len());
        self.blocks.resize(self.blocks.len().max(number + 1), (Weak::new(), 0));
        self.blocks[number] = (Arc::downgrade(block), free);
        number
    }

    fn next_age(&mut self) -> u64 {
        self.stored += 1;
        self.stored - 1
    }

    fn reserve(&mut self, height: usize, content: Content) -> Option<StoredFilter> {
        let &(_, number) = self.with_room.range((height, 0)..(height + 1, 0)).next()?;
        self.take_column(number, content)
    }

    fn take_column(&mut self, number: usize, content: Content) -> Option<StoredFilter> {
        let (block, free) = &self.blocks[number];
        let (block, column) = (block.upgrade()?, u8::try_from(free.trailing_zeros()).ok()?);
        let short_number = u32::try_from(number).ok()?;
        self.set_free(number, block.layout, free & !(1 << column));
        Some(StoredFilter { block, age: u64::MAX, number: short_number, segment: None, column, content })
    }

    fn set_free(&mut self, number: usize, layout: Layout, free: u64) {
        self.blocks[number].1 = free;
        let is_empty = free == layout.all_columns();
        if is_empty {
            self.unused_numbers.push(number);
        }
        if is_empty || free == 0 {
            self.with_room.remove(&(layout.height, number));
        } else {
            self.with_room.insert((layout.height, number));
        }
    }
}

impl FilterBlock {
    /// `None` if the block is saved and turns out to be damaged.
    pub fn with_words<T>(&self, read: impl FnOnce(&[u64]) -> T) -> Option<T> {
        match &self.rows {
            Rows::InMemory { words, .. } => Some(read(&words.read().0)),
            Rows::Saved(saved) => saved.with_words(self.layout.words(), read),
        }
    }

    pub fn is_damaged(&self) -> bool {
        matches!(&self.rows, Rows::Saved(saved) if saved.is_damaged())
    }
}

impl AdoptedBlock {
    pub fn filter(&self, segment: SegmentId, column: u8, content: Content) -> Option<StoredFilter> {
        let Self { block, age, number } = self;
        let filter = || StoredFilter {
            block: Arc::clone(block),
            age: *age,
            number: *number,
            segment: Some(segment),
            column,
            content,
        };
        (usize::from(column) < block.layout.width()).then(filter)
    }
}

impl StoredFilter {
    fn fill(&self, filter: &Filter) {
        let (layout, Rows::InMemory { words, .. }) = (self.block.layout, &self.block.rows) else { return };
        let (words, used) = &mut *words.write();
        if *used >> self.column & 1 == 1 {
            let others = !layout.in_each_row(1 << self.column);
            words.iter_mut().for_each(|word| *word &= others);
        }
        *used |= 1 << self.column;
        layout.fill(words, self.column, filter);
    }

    /// A bit for each column of its block, set if the filter there passes.
    #[inline(never)]
    pub fn test_block(&self, query: &GramQuery) -> u64 {
        let layout = self.block.layout;
        self.block.with_words(|words| layout.test(words, query)).unwrap_or(layout.all_columns())
    }

    pub fn bytes(&self) -> usize {
        match &self.block.rows {
            Rows::Saved(saved) if !saved.is_in_memory() => RECORD_BYTES,
            _ => bytes(self.block.layout.height),
        }
    }
}

impl Drop for StoredFilter {
    fn drop(&mut self) {
        if let Rows::InMemory { table, .. } = &self.block.rows {
            let (mut table, number) = (table.lock(), self.number as usize);
            let free = table.blocks[number].1 | 1 << self.column;
            table.set_free(number, self.block.layout, free);
        }
    }
}
