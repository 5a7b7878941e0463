//! What is cached of one directory.

use std::sync::Arc;

use parking_lot::RwLock;
use smallvec::SmallVec;

use super::budget::{self, Charge};
use super::filter::Filter;
use super::proof::{Proof, SeenStamp};
use super::roots::CachedRoot;
use super::saved::SegmentId;
use super::store::{self, StoredFilter};
use super::verdicts::Verdicts;
use super::watch::Watch;
use crate::ignore::Rules;
use crate::platform::{Kind, Stat};
use crate::sandbox::Listing;

/// A larger file would keep a thread too long, and fill any filter.
const MAX_FILE_BYTES: usize = 64 << 20;
/// What an allocation costs beyond its contents, about.
const ALLOCATION_BYTES: usize = 16;

/// What a file's record takes beside its slot and its filter's bits.
pub const RECORD_BYTES: usize = size_of::<SeenStamp>() + ALLOCATION_BYTES;

pub type DirNode = RwLock<DirState>;

#[derive(Default)]
pub struct DirState {
    pub listing: Arc<Listing>,
    /// Absent if the listing was too fresh. It then serves only to find the slots.
    pub proof: Option<Proof>,
    pub watch: Option<Watch>,
    /// One for each entry of the listing. Each has a proof of its own, and so outlives the listing.
    pub slots: Vec<Slot>,
    pub ignore_files: Vec<IgnoreFile>,
    /// For the last few sets of rules under which the listing was seen.
    pub memos: SmallVec<[VerdictMemo; 1]>,
    /// The index queue holds this directory.
    pub is_queued: bool,
    /// The number of the last set of saved segments that was looked in for it.
    pub restored: usize,
    /// Where its listing is saved with this proof, if it is.
    pub listing_segment: Option<SegmentId>,
    charge: Charge,
}

#[derive(Default)]
pub enum Slot {
    #[default]
    Empty,
    /// A search has read this file, and it has no filter that holds.
    Queued,
    File(Record),
    Dir(Arc<DirNode>),
}

pub struct Record {
    pub proof: Proof,
    pub filter: StoredFilter,
}

pub struct IgnoreFile {
    pub name: Box<[u8]>,
    pub ignores_case: bool,
    pub proof: Proof,
    pub rules: Arc<Rules>,
    pub charge: Charge,
}

pub struct VerdictMemo {
    /// The fingerprints of the ignore chain, of the tracked paths and of `deny`.
    pub rules: [u64; 3],
    pub verdicts: Verdicts,
    pub charge: Charge,
}

impl Slot {
    pub fn node(&self) -> Option<&Arc<DirNode>> {
        if let Self::Dir(node) = self { Some(node) } else { None }
    }

    #[inline]
    pub fn record(&self) -> Option<&Record> {
        if let Self::File(record) = self { Some(record) } else { None }
    }
}

impl DirState {
    /// `hint` is the index that the name had in the caller's listing.
    #[inline]
    pub fn find(&self, hint: usize, name: &[u8]) -> Option<usize> {
        if hint < self.slots.len() && self.listing.name(hint) == name { Some(hint) } else { self.listing.find(name) }
    }

    /// Takes in a new listing, and returns the one to use. Over the budget, it keeps nothing.
    pub fn relist(
        &mut self,
        root: &CachedRoot,
        listing: Listing,
        proof: Option<Proof>,
    ) -> Result<Arc<Listing>, Listing> {
        if *self.listing != listing {
            let directories = listing.iter().filter(|&(_, kind)| kind == Kind::Dir).count();
            let node_bytes = size_of::<DirNode>() + size_of::<Listing>() + 8 * ALLOCATION_BYTES;
            let bytes = listing.bytes() + listing.len() * size_of::<Slot>() + directories * node_bytes;
            self.charge = Charge::default();
            let Some(charge) = Charge::new(root, bytes) else {
                *self = Self { watch: self.watch.take(), ..Self::default() };
                return Err(listing);
            };
            self.slots = listing.iter().enumerate().map(|(index, entry)| self.carry_over(index, entry)).collect();
            self.ignore_files.retain(|file| listing.find(&file.name).is_some());
            self.memos.clear();
            (self.listing, self.charge) = (Arc::new(listing.compact()), charge);
        }
        (self.proof, self.listing_segment) = (proof, None);
        Ok(Arc::clone(&self.listing))
    }

    fn carry_over(&mut self, hint: usize, (name, kind): (&[u8], Kind)) -> Slot {
        match self.find(hint, name).filter(|&old| self.listing.kind(old) == kind) {
            Some(old) => std::mem::take(&mut self.slots[old]),
            None if kind == Kind::Dir => Slot::Dir(Arc::default()),
            None => Slot::Empty,
        }
    }

    pub fn record(&self, hint: usize, name: &[u8]) -> Option<&Record> {
        self.slots[self.find(hint, name)?].record()
    }

    /// The slot of a regular file.
    pub fn file_mut(&mut self, hint: usize, name: &[u8]) -> Option<&mut Slot> {
        let index = self.find(hint, name).filter(|&index| self.listing.kind(index) == Kind::File)?;
        Some(&mut self.slots[index])
    }

    /// Without its files' filters and its subdirectories.
    pub fn own_bytes(&self) -> usize {
        let ignore_files = self.ignore_files.iter().map(|file| &file.charge);
        let verdicts = self.memos.iter().map(|memo| &memo.charge);
        ignore_files.chain(verdicts).chain([&self.charge]).map(Charge::bytes).sum()
    }
}

/// Whether a filter of this file could be kept. If not, reading it for one would be in vain, search after search.
pub fn is_worth_indexing(root: &CachedRoot, stamp: &Stat, settled_before: i64) -> bool {
    let size = usize::try_from(stamp.size).ok().filter(|&size| size <= MAX_FILE_BYTES);
    stamp.changed < settled_before
        && size.is_some_and(|size| budget::has_room(root, store::most_bytes(Filter::most_height(size))))
}
