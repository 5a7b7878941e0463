//! Stores filters of one size side by side, so that one read of memory tests a gram against up to 64 files.
//!
//! A warm search is bound by the wait for memory, and filters that stand apart would cost a wait for every file.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};

use super::budget::Charge;
use super::filter::{Content, Filter};
use super::needs::Needs;
use super::node::RECORD_BYTES;

/// Larger filters stand fewer to a shelf, so that a shelf which is nearly empty wastes little.
const SHELF_BITS: usize = 64 * 1024 * 8;
const MAX_WIDTH: usize = 64;

/// The shelves of one root.
#[derive(Default)]
pub struct Stock(Arc<Mutex<Ledger>>);

#[derive(Default)]
struct Ledger {
    /// By number: the shelf, and a bit for each of its free columns.
    shelves: Vec<(Weak<Shelf>, u64)>,
    unused_numbers: Vec<usize>,
    /// The height and the number of each shelf that has a free column.
    with_room: BTreeSet<(usize, usize)>,
    /// How many filters have ever been stored.
    stored: u64,
}

/// A filter is a column, and a gram's bits in all of them are a row.
struct Shelf {
    height: usize,
    rows: RwLock<Box<[u64]>>,
    ledger: Arc<Mutex<Ledger>>,
    charge: Charge,
}

/// A filter on its shelf. Its column is its own, and does not change, until it is dropped.
pub struct Shelved {
    shelf: Arc<Shelf>,
    /// How many filters were stored before it.
    pub age: u64,
    pub number: u32,
    pub column: u8,
    pub content: Content,
}

fn width(height: usize) -> usize {
    1 << (SHELF_BITS / height.max(1)).clamp(1, MAX_WIDTH).ilog2()
}

fn all_columns(height: usize) -> u64 {
    u64::MAX >> (MAX_WIDTH - width(height))
}

/// The most that storing a filter of up to this height can cost.
pub fn most_bytes(height: usize) -> usize {
    (MAX_WIDTH * height).min(SHELF_BITS).max(height) / 8 + MAX_WIDTH * RECORD_BYTES
}

impl Stock {
    /// How many shelves there can be, and how many filters have been stored.
    pub fn extent(&self) -> (usize, u64) {
        let ledger = self.0.lock();
        (ledger.shelves.len(), ledger.stored)
    }

    /// The memory of the columns that are free.
    pub fn spare_bytes(&self) -> usize {
        let ledger = self.0.lock();
        let free = |&(height, number): &(usize, usize)| ledger.shelves[number].1.count_ones() as usize * bytes(height);
        ledger.with_room.iter().map(free).sum()
    }

    /// `charge` is asked for the memory of a new shelf.
    #[allow(clippy::similar_names, reason = "`shelf` is no slip for `self`")]
    pub fn store(&self, filter: &Filter, charge: impl FnOnce(usize) -> Option<Charge>) -> Option<Shelved> {
        let height = filter.height();
        let reserved = self.0.lock().reserve(height, filter.content);
        let mut shelved = reserved.or_else(|| {
            let charge = charge(width(height) * bytes(height))?;
            let rows = RwLock::new(vec![0; (height * width(height)).div_ceil(64)].into());
            let shelf = Arc::new(Shelf { height, rows, ledger: Arc::clone(&self.0), charge });
            let mut ledger = self.0.lock();
            let number = ledger.unused_numbers.pop().unwrap_or(ledger.shelves.len());
            let count = ledger.shelves.len().max(number + 1);
            ledger.shelves.resize(count, (Weak::new(), 0));
            ledger.shelves[number] = (Arc::downgrade(&shelf), all_columns(height));
            ledger.take_column(number, filter.content)
        })?;
        shelved.fill(filter);
        let mut ledger = self.0.lock();
        shelved.age = ledger.stored;
        ledger.stored += 1;
        drop(ledger);
        Some(shelved)
    }
}

/// Of one column, with the record that goes with it.
fn bytes(height: usize) -> usize {
    height / 8 + RECORD_BYTES
}

#[allow(clippy::similar_names, reason = "`shelf` is no slip for `self`")]
impl Ledger {
    fn reserve(&mut self, height: usize, content: Content) -> Option<Shelved> {
        let &(_, number) = self.with_room.range((height, 0)..(height + 1, 0)).next()?;
        self.take_column(number, content)
    }

    fn take_column(&mut self, number: usize, content: Content) -> Option<Shelved> {
        let (shelf, free) = &self.shelves[number];
        let (shelf, column) = (shelf.upgrade()?, u8::try_from(free.trailing_zeros()).ok()?);
        let short_number = u32::try_from(number).ok()?;
        self.set_free(number, shelf.height, free & !(1 << column));
        Some(Shelved { shelf, age: u64::MAX, number: short_number, column, content })
    }

    fn set_free(&mut self, number: usize, height: usize, free: u64) {
        self.shelves[number].1 = free;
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

impl Shelved {
    fn fill(&self, filter: &Filter) {
        let (width, column) = (width(self.shelf.height), usize::from(self.column));
        let mut rows = self.shelf.rows.write();
        let in_each_row = (u64::MAX / all_columns(self.shelf.height)) << column;
        rows.iter_mut().for_each(|word| *word &= !in_each_row);
        filter.rows().map(|row| row * width + column).for_each(|bit| rows[bit / 64] |= 1 << (bit % 64));
    }

    /// A bit for each column of its shelf, set if the filter there passes.
    pub fn ask_shelf(&self, needs: &Needs) -> u64 {
        let (height, rows) = (self.shelf.height, self.shelf.rows.read());
        let width = width(height);
        let row = |bit: usize| rows.get(bit / 64).map_or(0, |word| word >> (bit % 64));
        needs.sift(all_columns(height), &|gram| row(gram.row(height) * width))
    }

    pub fn bytes(&self) -> usize {
        self.shelf.charge.bytes() / width(self.shelf.height)
    }
}

impl Drop for Shelved {
    fn drop(&mut self) {
        let (mut ledger, number) = (self.shelf.ledger.lock(), self.number as usize);
        let free = ledger.shelves[number].1 | 1 << self.column;
        ledger.set_free(number, self.shelf.height, free);
    }
}
