//! Reads a segment: its index at once, and its blocks as they are needed. Whatever fails its checksum is not there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::format::{self, Directory, HEADER, Index, TRAILER_BYTES, checksum};
use crate::cache::block::Layout;
use crate::cache::budget::{self, Charge};
use crate::cache::filter::MAX_WORDS;
use crate::cache::store::{AdoptedBlock, FilterStore};
use crate::platform::private::read_at;

thread_local! {
    static SCRATCH: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

pub struct SegmentFile {
    index: Vec<u8>,
    /// Where in `index` each directory is.
    directories: HashMap<Box<[u8]>, Range<usize>>,
    pub blocks: Vec<AdoptedBlock>,
    pub filters: usize,
    pub charge: Option<Charge>,
}

pub enum Unusable {
    /// It will never be of use.
    Damaged,
    /// It is another root's, or there is no memory for it.
    NotNow,
}

impl SegmentFile {
    pub fn read(file: File, size: u64, root: &Path, store: &FilterStore) -> Result<Self, Unusable> {
        let bytes = read_index(&file, size)?;
        let index: Index = postcard::from_bytes(&bytes).map_err(|_| Unusable::Damaged)?;
        if index.root != root.as_os_str().as_encoded_bytes() {
            return Err(Unusable::NotNow);
        }
        let file = Arc::new(file);
        let adopt = |&format::Block { height, offset, checksum }| {
            let saved = SavedBlock {
                file: Arc::clone(&file),
                offset,
                checksum,
                kept: OnceLock::new(),
                was_read: false.into(),
                is_damaged: false.into(),
            };
            (height % 64 == 0 && height <= 64 * MAX_WORDS).then(|| store.adopt(Layout { height }, saved))?
        };
        let blocks = index.blocks.iter().map(adopt).collect::<Option<_>>().ok_or(Unusable::Damaged)?;
        let place = |part: &[u8]| {
            let start = part.as_ptr().addr() - bytes.as_ptr().addr();
            start..start + part.len()
        };
        let directories = index.directories.iter().map(|&(path, encoded)| (path.into(), place(encoded))).collect();
        Ok(Self { directories, blocks, filters: index.filters, index: bytes, charge: None })
    }

    /// The memory that it holds, with that of the records which will be restored from it.
    pub fn bytes(&self) -> usize {
        self.index.len() + 100 * self.directories.len() + self.filters * crate::cache::node::RECORD_BYTES
    }

    pub fn directory(&self, path: &[u8]) -> Option<Directory<'_>> {
        let directory: Directory = postcard::from_bytes(&self.index[self.directories.get(path)?.clone()]).ok()?;
        let is_name = |name: &[u8]| !matches!(name, b"" | b"." | b"..") && !name.contains(&b'/');
        directory.entries.iter().all(|entry| is_name(entry.name)).then_some(directory)
    }
}

fn read_index(file: &File, size: u64) -> Result<Vec<u8>, Unusable> {
    let read = |offset: u64, length: usize| {
        let mut bytes = vec![0; length];
        read_at(file, &mut bytes, offset).map(|()| bytes).map_err(|_| Unusable::Damaged)
    };
    let end = size.checked_sub(TRAILER_BYTES as u64).ok_or(Unusable::Damaged)?;
    let trailer = read(end, TRAILER_BYTES)?;
    let [start, expected] = [0, 8].map(|at| u64::from_le_bytes(trailer[at..at + 8].try_into().unwrap_or_default()));
    let length = end
        .checked_sub(start)
        .filter(|_| read(0, HEADER.len()).is_ok_and(|header| format::READABLE_HEADERS.contains(&&*header)));
    let length = usize::try_from(length.ok_or(Unusable::Damaged)?).ok().filter(|&length| length <= *budget::BYTES);
    Some(read(start, length.ok_or(Unusable::NotNow)?)?)
        .filter(|bytes| checksum(bytes) == expected)
        .ok_or(Unusable::Damaged)
}

/// The file is read and not mapped, and is checked each time, so nothing that happens to it can do harm.
pub struct SavedBlock {
    file: Arc<File>,
    offset: u64,
    checksum: u64,
    kept: OnceLock<(Box<[u64]>, Charge)>,
    was_read: AtomicBool,
    is_damaged: AtomicBool,
}

impl SavedBlock {
    /// It is kept in memory from its second use on: a process that searches once should not pay for that.
    pub fn with_words<T>(&self, count: usize, read: impl FnOnce(&[u64]) -> T) -> Option<T> {
        if let Some((words, _)) = self.kept.get() {
            return Some(read(words));
        }
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.resize(scratch.len().max(count), 0);
            let words = &mut scratch[..count];
            let bytes = bytemuck::cast_slice_mut(words);
            if self.is_damaged() || read_at(&self.file, bytes, self.offset).is_err() || checksum(bytes) != self.checksum
            {
                self.is_damaged.store(true, Relaxed);
                return None;
            }
            for word in words.iter_mut() {
                *word = u64::from_le(*word);
            }
            if let Some(charge) =
                self.was_read.swap(true, Relaxed).then(|| Charge::if_spare(size_of_val(words))).flatten()
            {
                _ = self.kept.set((Box::from(&*words), charge));
            }
            Some(read(words))
        })
    }

    pub fn is_in_memory(&self) -> bool {
        self.kept.get().is_some()
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }
}
