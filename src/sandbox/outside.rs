//! The few reads that may leave the root: the ignore rules of the repository around it.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::opener::{patiently, read_whole};
use crate::platform::{self, Dir};

pub fn is_repository(directory: &Path) -> bool {
    directory.join(".git").symlink_metadata().is_ok()
}

/// Reads a regular file that is not a link.
pub fn read(directory: &Path, name: &str) -> Option<Vec<u8>> {
    let dir = patiently(|| Dir::open(directory)).ok()?;
    read_whole(&dir, name.as_bytes()).ok()
}

/// The `info/exclude` of the linked worktree or submodule at `directory`, whose `.git` file holds `pointer`.
pub fn linked_exclude(directory: &Path, pointer: &[u8]) -> Option<Vec<u8>> {
    let join = |base: &Path, line: &[u8]| -> PathBuf { base.join(platform::os_name(line.trim_ascii())) };
    let git = join(directory, pointer.lines().next()?.strip_prefix(b"gitdir:")?);
    let common = read(&git, "commondir").map_or_else(|| git.clone(), |line| join(&git, &line));
    read(&common.join("info"), "exclude")
}
