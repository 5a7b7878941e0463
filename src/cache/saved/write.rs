//! Writes a segment. It gets its name only once it is whole, so a writer that is killed leaves nothing that is read.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use super::format::{self, Column, Directory, HEADER, Index, Stamp, checksum};
use super::{FINISHED, prefix_of};
use crate::cache::budget::Charge;
use crate::cache::filter::Content;
use crate::cache::node::Record;
use crate::cache::store::{FilterBlock, FilterStore};
use crate::platform::Stat;
use crate::sandbox::{Listing, PrivateDir};

pub struct SavedDir {
    pub path: Vec<u8>,
    pub listing: Arc<Listing>,
    pub stamp: Option<Stat>,
    /// Those that are not denied.
    pub entries: Vec<SavedEntry>,
}

pub struct SavedEntry {
    /// In the listing.
    pub index: usize,
    /// Absent unless it belongs in this segment.
    pub filter: Option<SavedFilter>,
}

pub struct SavedFilter {
    pub stamp: Stat,
    block: Arc<FilterBlock>,
    column: u8,
    content: Content,
}

impl SavedFilter {
    pub fn of(Record { proof, filter }: &Record) -> Self {
        Self { stamp: *proof.stamp(), block: Arc::clone(&filter.block), column: filter.column, content: filter.content }
    }
}

/// Tells blocks apart.
type BlockKey = *const FilterBlock;
/// For each filter in memory, where it is in the segment. One whose block could not be read has no place.
type Places = HashMap<(BlockKey, u8), (usize, u8)>;

struct Writer {
    out: BufWriter<File>,
    offset: u64,
    blocks: Vec<format::Block>,
}

/// Returns its name, and how many filters it holds.
pub fn write_segment(folder: &PrivateDir, root: &Path, directories: &[SavedDir]) -> io::Result<(String, usize)> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let stem = format!("{}{now:016x}-{:x}", prefix_of(root), std::process::id());
    let (unfinished, name) = (format!("{stem}.unfinished"), format!("{stem}{FINISHED}"));
    let writer = Writer {
        out: BufWriter::with_capacity(1 << 18, folder.create_file(&unfinished)?),
        offset: 0,
        blocks: Vec::new(),
    };
    let written =
        writer.write(root, directories).and_then(|filters| folder.rename(&unfinished, &name).map(|()| filters));
    written.map(|filters| (name, filters)).inspect_err(|_| _ = folder.remove(&unfinished))
}

impl Writer {
    fn write(mut self, root: &Path, directories: &[SavedDir]) -> io::Result<usize> {
        self.put(HEADER)?;
        let filters =
            directories.iter().flat_map(|directory| &directory.entries).filter_map(|entry| entry.filter.as_ref());
        let places = self.write_filters(filters)?;
        let encoded: Vec<_> =
            directories.iter().map(|directory| encode(directory, &places)).collect::<Result<_, _>>()?;
        let index = Index {
            root: root.as_os_str().as_encoded_bytes(),
            filters: places.len(),
            blocks: std::mem::take(&mut self.blocks),
            directories: directories
                .iter()
                .zip(&encoded)
                .map(|(directory, bytes)| (&*directory.path, &**bytes))
                .collect(),
        };
        let (offset, bytes) = (self.offset, postcard::to_stdvec(&index).map_err(io::Error::other)?);
        for part in [&bytes[..], &offset.to_le_bytes(), &checksum(&bytes).to_le_bytes()] {
            self.put(part)?;
        }
        self.out.flush().map(|()| places.len())
    }

    /// A block that is mostly wanted is copied. The filters of the others are packed into new blocks.
    fn write_filters<'a>(&mut self, filters: impl Iterator<Item = &'a SavedFilter>) -> io::Result<Places> {
        let (mut places, packed, mut moved) = (Places::new(), FilterStore::default(), Vec::new());
        for group in by_block(filters, |filter| &filter.block) {
            let (block, key) = (&group[0].block, Arc::as_ptr(&group[0].block));
            if 2 * group.len() > block.layout.width() {
                let number = self.write_block(block, group.iter().map(|filter| filter.column))?;
                places.extend(group.iter().filter_map(|filter| Some(((key, filter.column), (number?, filter.column)))));
                continue;
            }
            let extract = |words: &[u64]| {
                group
                    .iter()
                    .map(|filter| (filter.column, block.layout.extract(words, filter.column, filter.content)))
                    .collect()
            };
            for (column, filter) in block.with_words::<Vec<_>>(extract).unwrap_or_default() {
                moved.extend(packed.store(&filter, |_| Some(Charge::default())).map(|stored| ((key, column), stored)));
            }
        }
        for group in by_block(moved.iter(), |(_, stored)| &stored.block) {
            let number = self.write_block(&group[0].1.block, group.iter().map(|(_, stored)| stored.column))?;
            places.extend(group.iter().filter_map(|(old, stored)| Some((*old, (number?, stored.column)))));
        }
        Ok(places)
    }

    /// The other columns are left empty: they may be those of denied files. Returns the block's number.
    fn write_block(&mut self, block: &FilterBlock, columns: impl Iterator<Item = u8>) -> io::Result<Option<usize>> {
        let wanted = block.layout.in_each_row(columns.fold(0, |all, column| all | 1 << column));
        let masked = |words: &[u64]| words.iter().map(|word| (word & wanted).to_le()).collect::<Vec<_>>();
        let Some(words) = block.with_words(masked) else { return Ok(None) };
        let bytes = bytemuck::cast_slice(&words);
        self.blocks.push(format::Block { height: block.layout.height, offset: self.offset, checksum: checksum(bytes) });
        self.put(bytes).map(|()| Some(self.blocks.len() - 1))
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.offset += bytes.len() as u64;
        self.out.write_all(bytes)
    }
}

/// In the order in which blocks are first met, which is about that in which a search will want them.
fn by_block<'a, Item>(
    items: impl Iterator<Item = &'a Item>,
    block: fn(&Item) -> &Arc<FilterBlock>,
) -> Vec<Vec<&'a Item>> {
    let (mut groups, mut numbers) = (Vec::<Vec<_>>::new(), HashMap::new());
    for item in items {
        let number = *numbers.entry(Arc::as_ptr(block(item))).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(item);
    }
    groups
}

fn encode(directory: &SavedDir, places: &Places) -> io::Result<Vec<u8>> {
    let SavedDir { listing, stamp, entries, .. } = directory;
    let locate = |filter: &SavedFilter| {
        let &(block, index) = places.get(&(Arc::as_ptr(&filter.block), filter.column))?;
        Some((Stamp::of(&filter.stamp), Column { block, index, content: filter.content }))
    };
    let entry = |SavedEntry { index, filter }: &SavedEntry| format::Entry {
        name: listing.name(*index),
        kind: listing.kind(*index),
        filter: filter.as_ref().and_then(locate),
    };
    let stamp = stamp.as_ref().filter(|_| entries.len() == listing.len()).map(Stamp::of);
    postcard::to_stdvec(&Directory { stamp, entries: entries.iter().map(entry).collect() }).map_err(io::Error::other)
}
