//! The few reads that may leave the root: the ignore rules of the repository around it, and git's own files.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Root;
use super::opener::{contents, patiently, read_whole};
use super::root::canonical;
use crate::error::{Halt, Reason};
use crate::platform::{self, Dir, Kind, OpenFile, Placeholder, Stat};

impl Root {
    /// Whether an absolute path, taken as it is spelt, lies in a root and is denied.
    pub fn denies(&self, path: &Path) -> bool {
        if !self.members().is_empty() {
            return self.given().any(|root| root.denies(path));
        }
        let names = path.strip_prefix(&self.real).ok().filter(|_| !self.deny.is_empty());
        let names: Option<Vec<_>> = names.map(|names| names.iter().map(std::ffi::OsStr::as_encoded_bytes).collect());
        names.is_some_and(|names| self.deny.covers(&names.join(&b'/'), path.is_dir()))
    }

    /// Opens a regular file of at most `most` bytes, through any links. `None` if it is missing or denied.
    pub fn open_anywhere(&self, path: &Path, most: usize) -> Result<Option<(OpenFile, Stat)>, Halt> {
        open_unless(path, most, |path| self.denies(path))
    }

    /// As `read_anywhere`, for a file that is never shown. A link to a denied file still counts as missing.
    pub fn read_despite_deny(&self, path: &Path, most: usize) -> Result<Option<Vec<u8>>, Halt> {
        let opened = open_unless(path, most, |other| other != path && self.denies(other))?;
        opened.map(|(file, stat)| contents(file, stat.size, most)).transpose()
    }

    pub fn read_anywhere(&self, path: &Path, most: usize) -> Result<Option<Vec<u8>>, Halt> {
        self.open_anywhere(path, most)?.map(|(file, stat)| contents(file, stat.size, most)).transpose()
    }
}

fn open_unless(path: &Path, most: usize, is_refused: impl Fn(&Path) -> bool) -> Result<Option<(OpenFile, Stat)>, Halt> {
    let open = || {
        let real = canonical(path)?;
        let (directory, name) = real.parent().zip(real.file_name()).ok_or(Halt::Vanished)?;
        // Even opening a device can have effects, so its kind is looked at first.
        if is_refused(&real) || !real.is_file() {
            return Err(Halt::Vanished);
        }
        match patiently(|| Dir::open(directory)?.open_file(name.as_encoded_bytes(), Placeholder::Refuse))? {
            (_, stat) if stat.kind != Kind::File => Err(Halt::Vanished),
            (_, stat) if stat.size > most as u64 => Err(Halt::Skip(Reason::TooLarge)),
            opened => Ok(opened),
        }
    };
    match open() {
        Err(Halt::Vanished) if is_refused(path) || !path.exists() || path.is_file() => Ok(None),
        opened => opened.map(Some),
    }
}

pub fn is_repository(directory: &Path) -> bool {
    directory.join(".git").symlink_metadata().is_ok()
}

/// Gives a way to read the files in `directory` that are regular, and not links.
pub fn reader(directory: &Path) -> impl Fn(&str) -> Option<Vec<u8>> + use<> {
    let dir = patiently(|| Dir::open(directory)).ok();
    move |name| read_whole(dir.as_ref()?, name.as_bytes()).ok()
}

/// The same for one file.
pub fn read(directory: &Path, name: &str) -> Option<Vec<u8>> {
    reader(directory)(name)
}

/// The `info/exclude` of the linked worktree or submodule at `directory`, whose `.git` file holds `pointer`.
pub fn linked_exclude(directory: &Path, pointer: &[u8]) -> Option<Vec<u8>> {
    let join = |base: &Path, line: &[u8]| -> PathBuf { base.join(platform::os_name(line.trim_ascii())) };
    let git = join(directory, pointer.lines().next()?.strip_prefix(b"gitdir:")?);
    let common = read(&git, "commondir").map_or_else(|| git.clone(), |line| join(&git, &line));
    read(&common.join("info"), "exclude")
}
