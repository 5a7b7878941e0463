//! The entries of one directory, in result order.

use std::ops::ControlFlow;

use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::platform::{Dir, Kind};
use crate::text::compare_names;

/// Far enough below 4 GiB that an entry's start always fits its field.
const MAX_NAME_BYTES: usize = 1 << 30;

/// All names share one buffer, so a directory costs two allocations.
#[derive(Default, PartialEq, Eq)]
pub struct Listing {
    names: Vec<u8>,
    entries: Vec<Entry>,
    /// A hashed bit for each name's first byte. It spares most directories the search for ignore files.
    initials: u64,
    /// Result order is not the order of the names' bytes, which takes two rare kinds of character.
    pub differs_from_byte_order: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    start: u32,
    length: u16,
    kind: Kind,
    /// The name's last byte, in what would be padding.
    last: u8,
}

impl Listing {
    /// Leaves out the files with other `endings`, which then need no sorting.
    pub fn read(dir: &Dir, endings: Endings, control: &Control) -> Result<Self, Halt> {
        let mut listing = Self { names: Vec::with_capacity(1024), entries: Vec::with_capacity(64), ..Self::default() };
        let mut finished = Ok(());
        let mut seen = 0_usize;
        dir.list(|name, kind| {
            if kind != Kind::File || endings.allow(last(name)) {
                listing.push(name, kind);
            }
            seen += 1;
            if seen.is_multiple_of(4096) {
                finished = if listing.names.len() > MAX_NAME_BYTES {
                    Err(Halt::Skip(Reason::TooLarge))
                } else {
                    control.check()
                };
            }
            if finished.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        finished.map(|()| listing.sorted())
    }

    /// The entries with these names, found by looking each up. `None` if `read` might give others.
    pub fn look_up<'a>(dir: &Dir, names: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let mut listing = Self::default();
        for name in names {
            // Some file systems take other Unicode forms of a name, and a slash would lead through a link.
            if !name.is_ascii() || name.contains(&b'/') || !dir.takes_only_exact(name) {
                return None;
            }
            match dir.stat(name).map_err(Halt::from) {
                Ok(stat) => listing.push(name, stat.kind),
                Err(Halt::Vanished) => {}
                Err(_) => return None,
            }
        }
        Some(listing.sorted())
    }

    /// A listing of just these entries.
    pub fn of<'a>(entries: impl IntoIterator<Item = (&'a [u8], Kind)>) -> Self {
        let mut listing = Self::default();
        for (name, kind) in entries {
            listing.push(name, kind);
        }
        listing.sorted()
    }

    fn push(&mut self, name: &[u8], kind: Kind) {
        if let (Ok(start), Ok(length)) = (self.names.len().try_into(), name.len().try_into()) {
            self.entries.push(Entry { start, length, kind, last: last(name) });
            self.names.extend_from_slice(name);
            self.initials |= initial(name);
        }
    }

    fn sorted(mut self) -> Self {
        let name = |entry: &Entry| entry.name(&self.names);
        if self.names.is_ascii() {
            // Most names differ within a few bytes, which spares a call to compare them.
            let start = |entry: &Entry| name(entry).first_chunk().map(|&bytes| u64::from_be_bytes(bytes));
            self.entries.sort_unstable_by(|a, b| match start(a).zip(start(b)) {
                Some((left, right)) if left != right => left.cmp(&right),
                _ => name(a).cmp(name(b)),
            });
        } else {
            self.entries.sort_unstable_by(|a, b| compare_names(name(a), name(b)));
            self.differs_from_byte_order = !self.entries.is_sorted_by_key(name);
        }
        // A name that is renamed away and back while the directory is read can be listed twice.
        self.entries.dedup_by(|a, b| name(a) == name(b));
        self
    }

    /// Gives up spare capacity, so that `bytes` is true.
    pub fn compact(mut self) -> Self {
        self.names.shrink_to_fit();
        self.entries.shrink_to_fit();
        self
    }

    pub fn bytes(&self) -> usize {
        self.names.len() + size_of_val(self.entries.as_slice())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn name(&self, index: usize) -> &[u8] {
        self.entries[index].name(&self.names)
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.entries[index].kind
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.entries.iter().map(|entry| entry.kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Kind)> {
        self.entries.iter().map(|entry| (entry.name(&self.names), entry.kind))
    }

    /// Like `is_dotfile`, it seldom reads the name, which in a cached listing means a wait for memory.
    #[inline]
    pub fn has_ending(&self, index: usize, endings: Endings) -> bool {
        endings == Endings::ANY || endings.allow(self.entries[index].last)
    }

    #[inline]
    pub fn is_dotfile(&self, index: usize) -> bool {
        self.initials & initial(b".") != 0 && self.name(index).starts_with(b".")
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        if self.initials & initial(name) == 0 {
            return None;
        }
        self.entries.binary_search_by(|entry| compare_names(entry.name(&self.names), name)).ok()
    }
}

fn last(name: &[u8]) -> u8 {
    name.last().copied().unwrap_or_default()
}

/// The dot has a bit of its own.
fn initial(name: &[u8]) -> u64 {
    name.first().map_or(0, |&byte| if byte == b'.' { 1 } else { 2 << (byte % 63) })
}

impl Entry {
    fn name(self, names: &[u8]) -> &[u8] {
        &names[self.start as usize..][..usize::from(self.length)]
    }
}
