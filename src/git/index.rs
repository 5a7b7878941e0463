//! The paths in git's index.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gix_index::State;
use gix_index::entry::Flags;

use super::Damaged;
use super::absent::AbsentEntries;
use super::trim::trim;
use crate::error::catching;
use crate::ignore::fingerprint;
use crate::platform::{OpenFile, Stat};
use crate::sandbox::Root;

/// Room for some four million paths.
const MAX_BYTES: usize = 512 << 20;

/// An index that is open, and not yet read.
pub struct IndexFile {
    file: OpenFile,
    stat: Stat,
    git_dir: PathBuf,
    hash: gix_hash::Kind,
    ignores_case: bool,
}

pub struct Tracked {
    /// One after another, in lower case if case is ignored.
    paths: Vec<u8>,
    /// The bounds of each, in sorted order.
    bounds: Vec<(u32, u32)>,
    ignores_case: bool,
    pub absent: AbsentEntries,
    fingerprint: OnceLock<u64>,
}

impl IndexFile {
    pub(super) fn open(
        root: &Root,
        git_dir: &Path,
        hash: gix_hash::Kind,
        ignores_case: bool,
    ) -> Result<Option<Self>, Damaged> {
        let opened = root.open_anywhere(&git_dir.join("index"), MAX_BYTES).map_err(|_| Damaged)?;
        Ok(opened.map(|(file, stat)| Self { file, stat, git_dir: git_dir.to_owned(), hash, ignores_case }))
    }

    pub fn stat(&self) -> Stat {
        self.stat
    }

    /// The checksum with which git ends the file, and how it is to be read. The checksum is 0 under `index.skipHash`.
    pub fn checksum(&mut self) -> Result<(Vec<u8>, bool), Damaged> {
        let mut checksum = vec![0; self.hash.len_in_bytes()];
        let start = SeekFrom::Start(self.stat.size.saturating_sub(checksum.len() as u64));
        self.file.seek(start).and_then(|_| self.file.read_exact(&mut checksum)).map_err(|_| Damaged)?;
        Ok((checksum, self.ignores_case))
    }

    /// The file is read and not mapped, because a mapped file that shrinks kills the process.
    pub fn read(mut self, root: &Root) -> Result<Tracked, Damaged> {
        let mut bytes = Vec::with_capacity(self.stat.size.try_into().map_err(|_| Damaged)?);
        self.file
            .rewind()
            .and_then(|()| (&mut self.file).take(self.stat.size).read_to_end(&mut bytes))
            .map_err(|_| Damaged)?;
        let own = self.decode(bytes)?;
        let mut tracked = Tracked {
            paths: Vec::new(),
            bounds: Vec::new(),
            ignores_case: self.ignores_case,
            absent: AbsentEntries::default(),
            fingerprint: OnceLock::new(),
        };
        // A split index holds only what has changed since the shared one.
        if let Some(link) = own.link().filter(|link| !link.shared_index_checksum.is_null()) {
            let path = self.git_dir.join(format!("sharedindex.{}", link.shared_index_checksum));
            let shared = self.decode(root.read_anywhere(&path, MAX_BYTES).ok().flatten().ok_or(Damaged)?)?;
            let mut is_deleted = vec![false; shared.entries().len()];
            if let Some(bitmaps) = &link.bitmaps {
                bitmaps
                    .delete
                    .for_each_set_bit(|index| is_deleted.get_mut(index).map(|flag| *flag = true))
                    .ok_or(Damaged)?;
            }
            tracked.add(&shared, |index| !is_deleted[index])?;
        }
        tracked.add(&own, |_| true)?;
        Ok(tracked.sorted())
    }

    fn decode(&self, bytes: Vec<u8>) -> Result<State, Damaged> {
        let bytes = trim(bytes, self.hash.len_in_bytes(), MAX_BYTES).ok_or(Damaged)?;
        let options = gix_index::decode::Options {
            thread_limit: Some(1),
            alloc_limit_bytes: Some(64 * bytes.len().min(MAX_BYTES / 32) + 4096),
            ..Default::default()
        };
        let decoded = catching(|| Ok(State::from_bytes(&bytes, filetime::FileTime::zero(), self.hash, options).ok()));
        decoded.ok().flatten().map(|(state, _)| state).ok_or(Damaged)
    }
}

impl Tracked {
    fn add(&mut self, index: &State, is_kept: impl Fn(usize) -> bool) -> Result<(), Damaged> {
        self.paths.reserve_exact(index.path_backing().len());
        self.bounds.reserve_exact(index.entries().len());
        let position = |paths: &[u8]| u32::try_from(paths.len()).map_err(|_| Damaged);
        let entries = || index.entries().iter().enumerate().filter(|&(at, _)| is_kept(at)).map(|(_, entry)| entry);
        let is_skipped = |entry: &gix_index::Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        if entries().any(is_skipped) {
            let paths = |skipped| {
                entries()
                    .filter(|entry| is_skipped(entry) == skipped)
                    .map(|entry| &**entry.path(index))
                    .collect::<Vec<_>>()
            };
            self.absent.add_sparse(&paths(true), &paths(false));
        }
        for entry in entries() {
            if entry.mode.is_submodule() && !is_skipped(entry) {
                self.absent.add_submodule(entry.path(index));
            }
            let start = position(&self.paths)?;
            self.paths.extend_from_slice(entry.path(index));
            self.bounds.push((start, position(&self.paths)?));
        }
        Ok(())
    }

    fn sorted(mut self) -> Self {
        if self.ignores_case {
            self.paths.make_ascii_lowercase();
        }
        let mut bounds = std::mem::take(&mut self.bounds);
        bounds.sort_by_key(|&bounds| self.path(bounds));
        Self { bounds, ..self }
    }

    fn path(&self, (start, end): (u32, u32)) -> &[u8] {
        &self.paths[start as usize..end as usize]
    }

    /// Whether the entry is tracked or, if it is a directory, holds something that is. `path` starts at the work tree.
    pub fn holds(&self, mut path: Vec<u8>, is_directory: bool) -> bool {
        if self.ignores_case {
            path.make_ascii_lowercase();
        }
        let first_from = |path: &[u8]| {
            let index = self.bounds.partition_point(|&bounds| self.path(bounds) < path);
            self.bounds.get(index).map(|&bounds| self.path(bounds)).unwrap_or_default()
        };
        // A submodule is a directory that is tracked under its own name.
        if first_from(&path) == path {
            return true;
        }
        path.push(b'/');
        is_directory && first_from(&path).starts_with(&path)
    }

    /// The same for the same paths, though git rewrites the file whenever it refreshes a time stamp.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| fingerprint((&self.paths, &self.bounds, self.ignores_case)))
    }

    pub fn bytes(&self) -> usize {
        self.paths.capacity() + self.absent.bytes() + size_of_val(self.bounds.as_slice())
    }
}
