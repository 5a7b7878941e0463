//! Saves what a root has learned since it was last saved, as one new segment.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::write::{SavedDir, SavedEntry, SavedFilter, write_segment};
use super::{Persist, Segment, SegmentId, tidy};
use crate::cache::node::{DirNode, DirState, Slot};
use crate::cache::roots::CachedRoot;
use crate::platform::Kind;
use crate::sandbox::{Deny, PrivateDir, subdirectory};

/// Nothing of what `deny` hides is written.
pub fn save(root: &CachedRoot, deny: &Deny, persist: &Persist) -> io::Result<()> {
    let folder = PrivateDir::create(persist.folder())?;
    // It also keeps two threads from saving the same filters.
    let _frozen = root.store.freeze();
    let leaving = tidy::to_merge(&folder, root.path());
    let (kept, replaced) = sort_segments(root, &folder, &leaving);

    let is_saved = |segment: Option<SegmentId>| segment.is_some_and(|id| kept.contains(&id));
    let (nodes, unsaved): (Vec<_>, Vec<_>) = unsaved_directories(root, deny, &is_saved).into_iter().unzip();
    let mut written = None;
    if !unsaved.is_empty() {
        let (name, filters) = write_segment(&folder, root.path(), &unsaved)?;
        written = Some(folder.path_of(&name));
        let id = root.saved.register(folder.path_of(&name), filters, filters).map(|(id, _)| id);
        nodes.iter().zip(&unsaved).for_each(|(node, saved)| mark_saved(&mut node.write(), saved, id));
    }
    for (id, segment) in replaced {
        _ = std::fs::remove_file(&segment.path);
        root.saved.segments.lock()[usize::from(id.get()) - 1] = None;
    }
    tidy::trim(&folder, &leaving, persist.max_bytes);
    if written.is_some_and(|path| !path.exists()) { Err(io::ErrorKind::QuotaExceeded.into()) } else { Ok(()) }
}

/// Of the segments in `folder`: those that stay, and those whose filters are to be written again.
fn sort_segments(
    root: &CachedRoot,
    folder: &PrivateDir,
    leaving: &[String],
) -> (HashSet<SegmentId>, Vec<(SegmentId, Arc<Segment>)>) {
    let segments = root.saved.segments.lock().clone();
    let mut in_use = vec![0; segments.len() + 1];
    visit(root, None, |_, _, state| {
        for id in state.slots.iter().filter_map(|slot| slot.record()?.filter.segment) {
            in_use.get_mut(usize::from(id.get())).into_iter().for_each(|count| *count += 1);
        }
    });
    let (mut kept, mut replaced) = (HashSet::new(), Vec::new());
    for (id, segment) in (1..).filter_map(SegmentId::new).zip(segments) {
        let Some((name, segment)) = segment.and_then(|segment| Some((folder.name_of(&segment.path)?, segment))) else {
            continue;
        };
        let outdated = segment.met.load(Relaxed).saturating_sub(in_use[usize::from(id.get())]);
        if outdated > segment.filters / 2 || leaving.contains(&name) || !segment.path.exists() {
            replaced.push((id, segment));
        } else {
            kept.insert(id);
        }
    }
    (kept, replaced)
}

fn unsaved_directories(
    root: &CachedRoot,
    deny: &Deny,
    is_saved: &impl Fn(Option<SegmentId>) -> bool,
) -> Vec<(Arc<DirNode>, SavedDir)> {
    let mut unsaved = Vec::new();
    visit(root, Some(deny), |path, node, state| {
        let is_new = |slot: &Slot| slot.record().is_some_and(|record| !is_saved(record.filter.segment));
        let has_new_listing = state.proof.is_some() && !is_saved(state.listing_segment);
        if !has_new_listing && !state.slots.iter().any(is_new) {
            return;
        }
        let visible = state
            .listing
            .iter()
            .zip(&state.slots)
            .enumerate()
            .filter(|(_, ((name, kind), _))| !deny.hides(path, name, *kind != Kind::File));
        let entry = |(index, (_, slot)): (usize, (_, &Slot))| {
            let record = slot.record().filter(|record| is_new(slot) && !record.filter.block.is_damaged());
            SavedEntry { index, filter: record.map(SavedFilter::of) }
        };
        let entries: Vec<_> = visible.map(entry).collect();
        if has_new_listing || entries.iter().any(|entry| entry.filter.is_some()) {
            let (listing, stamp) = (Arc::clone(&state.listing), state.proof.as_ref().map(|proof| *proof.stamp()));
            unsaved.push((Arc::clone(node), SavedDir { path: path.to_vec(), listing, stamp, entries }));
        }
    });
    unsaved
}

fn mark_saved(state: &mut DirState, saved: &SavedDir, id: Option<SegmentId>) {
    if state.proof.as_ref().map(|proof| *proof.stamp()) == saved.stamp {
        state.listing_segment = id;
    }
    for entry in &saved.entries {
        if let Some((filter, Slot::File(record))) =
            entry.filter.as_ref().zip(state.file_mut(entry.index, saved.listing.name(entry.index)))
            && *record.proof.stamp() == filter.stamp
        {
            record.filter.segment = id;
        }
    }
}

/// Every cached directory that `deny` does not hide, with its path.
fn visit(root: &CachedRoot, deny: Option<&Deny>, mut each: impl FnMut(&[u8], &Arc<DirNode>, &DirState)) {
    let mut nodes = vec![(Vec::new(), Arc::clone(&root.top))];
    while let Some((path, node)) = nodes.pop() {
        let state = node.read();
        each(&path, &node, &state);
        for ((name, _), slot) in state.listing.iter().zip(&state.slots) {
            if let Some(child) = slot.node().filter(|_| deny.is_none_or(|deny| !deny.hides(&path, name, true))) {
                nodes.push((subdirectory(&path, name), Arc::clone(child)));
            }
        }
    }
}
