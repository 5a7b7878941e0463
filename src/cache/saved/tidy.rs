//! Keeps the segments few and their sum within its limit. Removing one never does harm: its files are indexed again.

use std::path::Path;
use std::time::Duration;

use super::{FINISHED, prefix_of};
use crate::sandbox::PrivateDir;

/// For one root.
pub const MAX_SEGMENTS: usize = 12;
/// A writer that has not finished in this time was killed.
const ABANDONED: Duration = Duration::from_secs(120);

/// If the root has too many segments, the smaller ones, which the next segment is to replace.
pub fn to_merge(folder: &PrivateDir, root: &Path) -> Vec<String> {
    let (prefix, mut files) = (prefix_of(root), folder.files());
    files.retain(|file| file.name.starts_with(&prefix) && file.name.ends_with(FINISHED));
    files.sort_by_key(|file| file.bytes);
    let count = if files.len() < MAX_SEGMENTS { 0 } else { files.len() - MAX_SEGMENTS / 3 };
    files.into_iter().take(count).map(|file| file.name).collect()
}

/// Removes `merged`, what killed writers left, and then the segments that were used least recently.
pub fn trim(folder: &PrivateDir, merged: &[String], max_bytes: u64) {
    let mut files = folder.files();
    files.sort_by_key(|file| file.idle);
    let mut total = 0;
    for file in files {
        let is_finished = file.name.ends_with(FINISHED);
        if merged.contains(&file.name)
            || if is_finished { total + file.bytes > max_bytes } else { file.idle > ABANDONED }
        {
            _ = folder.remove(&file.name);
        } else {
            total += file.bytes;
        }
    }
}
