//! Finds a root's segments, and puts what they hold of a directory into its node.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::format::Directory;
use super::load::{SegmentFile, Unusable};
use super::{FINISHED, Persist, Segment, SegmentId, prefix_of, tidy};
use crate::cache::budget::Charge;
use crate::cache::node::{DirNode, DirState, Record, Slot};
use crate::cache::proof::Proof;
use crate::cache::roots::CachedRoot;
use crate::platform::Kind;
use crate::sandbox::{Listing, PrivateDir};

/// The segments that one directory had for a root when it was first looked in. The newest is first.
pub struct Loaded {
    /// From 1, in the order of loading.
    number: usize,
    segments: Vec<(SegmentId, Arc<Segment>, SegmentFile)>,
}

impl Loaded {
    pub fn of(root: &CachedRoot, persist: &Persist) -> Arc<Self> {
        let mut loaded = root.saved.loaded.lock();
        if let Some((_, known)) = loaded.iter().find(|(directory, _)| *directory == persist.directory) {
            return Arc::clone(known);
        }
        let segments = PrivateDir::open(persist.folder()).map(|folder| read_all(&folder, root)).unwrap_or_default();
        let new = Arc::new(Self { number: loaded.len() + 1, segments });
        loaded.push((persist.directory.clone(), Arc::clone(&new)));
        new
    }

    /// Does nothing the second time.
    #[inline]
    pub fn restore(&self, root: &CachedRoot, node: &DirNode, path: &[u8]) {
        if self.segments.is_empty() || node.read().restored >= self.number {
            return;
        }
        let mut state = node.write();
        state.restored = self.number;
        for (id, segment, file) in &self.segments {
            let Some(directory) = file.directory(path) else { continue };
            if state.slots.is_empty() && state.proof.is_none() {
                restore_listing(&mut state, root, &directory, *id);
            }
            segment.met.fetch_add(restore_filters(&mut state, &directory, *id, file), Relaxed);
        }
    }
}

fn read_all(folder: &PrivateDir, root: &CachedRoot) -> Vec<(SegmentId, Arc<Segment>, SegmentFile)> {
    let prefix = prefix_of(root.path());
    let mut names = folder.names();
    names.retain(|name| name.starts_with(&prefix) && name.ends_with(FINISHED));
    let read = |name: &String| {
        let (file, size) = folder.open_file(name)?;
        let mut file = match SegmentFile::read(file, size, root.path(), &root.store) {
            Ok(file) => file,
            Err(Unusable::NotNow) => return None,
            Err(Unusable::Damaged) => return folder.remove(name).ok().and(None),
        };
        file.charge = Some(Charge::new(root, file.bytes())?);
        let (id, segment) = root.saved.register(folder.path_of(name), file.filters, 0)?;
        Some((id, segment, file))
    };
    names.iter().rev().filter_map(read).take(2 * tidy::MAX_SEGMENTS).collect()
}

fn restore_listing(state: &mut DirState, root: &CachedRoot, directory: &Directory, id: SegmentId) {
    let listing = Listing::of(directory.entries.iter().map(|entry| (entry.name, entry.kind)));
    let proof = directory.stamp.map(|stamp| Proof::unchecked(stamp.to_stat(Kind::Dir)));
    if state.relist(root, listing, proof).is_ok() {
        state.listing_segment = Some(id);
    }
}

/// Returns how many filters the segment has for this directory.
fn restore_filters(state: &mut DirState, directory: &Directory, id: SegmentId, file: &SegmentFile) -> usize {
    let mut count = 0;
    for (index, entry) in directory.entries.iter().enumerate() {
        let Some((stamp, column)) = entry.filter else { continue };
        count += 1;
        let proof = Proof::unchecked(stamp.to_stat(Kind::File));
        // Two processes can save in either order, so the file's own time decides which filter is the later.
        let is_later =
            |slot: &&mut Slot| slot.record().is_none_or(|old| old.proof.stamp().changed < proof.stamp().changed);
        if let Some(slot) = state.file_mut(index, entry.name).filter(is_later)
            && let Some(filter) =
                file.blocks.get(column.block).and_then(|block| block.filter(id, column.index, column.content))
        {
            *slot = Slot::File(Record { proof, filter });
        }
    }
    count
}
