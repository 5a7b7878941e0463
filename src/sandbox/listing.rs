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
    initials: u128,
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
        let mut listing = Self { names: Vec::with_capacity(512), entries: Vec::with_capacity(32), initials: 0 };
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
            self.entries.sort_unstable_by(|a, b| name(a).cmp(name(b)));
        } else {
            self.entries.sort_unstable_by(|a, b| compare_names(name(a), name(b)));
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

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Kind)> {
        self.entries.iter().map(|entry| (entry.name(&self.names), entry.kind))
    }

    /// A bit for each of the 64 entries from `start` on, set for a file with other `endings`.
    #[inline]
    pub fn files_without(&self, endings: Endings, start: usize) -> u64 {
        let bit = |(index, entry): (usize, &Entry)| {
            u64::from(entry.kind == Kind::File && !endings.allow(entry.last)) << index
        };
        if endings == Endings::ANY { 0 } else { self.entries[start..].iter().take(64).enumerate().map(bit).sum() }
    }

    #[inline]
    pub fn may_have_dotfile(&self) -> bool {
        self.initials & initial(b".") != 0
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

fn initial(name: &[u8]) -> u128 {
    name.first().map_or(0, |byte| 1 << (byte % 128))
}

impl Entry {
    fn name(self, names: &[u8]) -> &[u8] {
        &names[self.start as usize..][..usize::from(self.length)]
    }
}
