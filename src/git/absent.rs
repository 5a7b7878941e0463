//! What the index has and the disk may lack: the files outside a sparse checkout, and submodules.

use std::collections::HashMap;

use serde::Serialize;

use crate::sandbox::{split, trimmed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Absence {
    Sparse,
    Submodule,
    /// The repository that a `.git` file names.
    Repository,
}

pub struct MaybeAbsent {
    pub name: Box<[u8]>,
    pub is_directory: bool,
    pub reason: Absence,
    /// The entry is absent if this path is. It starts at the entry's parent.
    pub witness: Box<[u8]>,
}

/// By the path of the parent directory, from the top of the work tree.
#[derive(Default)]
pub struct AbsentEntries(HashMap<Box<[u8]>, Vec<MaybeAbsent>>);

impl AbsentEntries {
    /// `skipped` has the paths that git is told not to check out, and `kept` all the others. Both are sorted. A directory in
    /// which nothing is kept stands for all that it holds.
    pub fn add_sparse(&mut self, skipped: &[&[u8]], kept: &[&[u8]]) {
        let keeps_any_in = |directory: &[u8]| {
            kept.get(kept.partition_point(|path| *path < directory)).is_some_and(|path| path.starts_with(directory))
        };
        let mut last_directory: Option<&[u8]> = None;
        for &path in skipped {
            if last_directory.is_none_or(|directory| !path.starts_with(directory)) {
                let mut directories = memchr::memchr_iter(b'/', path).map(|slash| &path[..=slash]);
                last_directory = directories.find(|directory| !keeps_any_in(directory));
                // A sparse index lists the directory itself, with its slash. No name is empty, so that witness is never found.
                self.add(trimmed(last_directory.unwrap_or(path)), last_directory.is_some(), Absence::Sparse, path);
            }
        }
    }

    pub fn add_submodule(&mut self, path: &[u8]) {
        self.add(path, true, Absence::Submodule, &[path, b"/.git"].concat());
    }

    /// Anyone can write an index, so a path that leads out of the work tree is dropped.
    fn add(&mut self, path: &[u8], is_directory: bool, reason: Absence, witness: &[u8]) {
        let (parent, name) = split(path);
        if !trimmed(witness).split(|&byte| byte == b'/').any(|name| matches!(name, b"" | b"." | b"..")) {
            let entry =
                MaybeAbsent { name: name.into(), is_directory, reason, witness: witness[parent.len()..].into() };
            self.0.entry(parent.into()).or_default().push(entry);
        }
    }

    /// `directory` comes in parts, to be read as one.
    pub fn of(&self, directory: [&[u8]; 2]) -> &[MaybeAbsent] {
        (!self.0.is_empty()).then(|| self.0.get(&*directory.concat())).flatten().map_or(&[], Vec::as_slice)
    }

    pub fn bytes(&self) -> usize {
        self.0.values().flatten().map(|entry| size_of::<MaybeAbsent>() + entry.name.len() + entry.witness.len()).sum()
    }
}
