//! Finds how a directory spells a name, where the file system takes other spellings too: on macOS, and on Linux with
//! a disk of Windows or macOS.

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use super::{Access, Dir, has_vanished};
use crate::text::fold;

/// Whether `name` could stand for one that differs by more than `fold` removes, as a short name on FAT does.
pub fn may_be_alias(name: &[u8]) -> bool {
    name.contains(&b'~') || matches!(name.last(), Some(b'.' | b' ')) || ignores_composition(name)
}

/// Even the case-sensitive file systems of macOS do.
fn ignores_composition(name: &[u8]) -> bool {
    cfg!(target_os = "macos") && !name.is_ascii()
}

/// Only Windows has prefixes to drop.
pub fn plain(path: &str) -> Cow<'_, str> {
    path.into()
}

impl Dir {
    /// The name under which this directory lists the entry `name`. `_absolute` is the directory's own path.
    pub fn true_name(&self, name: &[u8], _absolute: &Path) -> io::Result<Vec<u8>> {
        if self.takes_only_exact(name) {
            return Ok(name.to_vec());
        }
        let wanted = self.stat(name)?;
        let (mut others, mut is_listed) = (Vec::new(), false);
        self.open_dir(b"", Access::List)?.list(|other, _| {
            is_listed = other == name;
            others.push(other.to_vec());
            if is_listed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if is_listed {
            return Ok(name.to_vec());
        }
        let folded = fold(name, true);
        let is_same = |other: &&Vec<u8>| self.stat(other).is_ok_and(|stat| stat.inode == wanted.inode);
        let found = others.iter().find(|other| fold(other, true) == folded).or_else(|| others.iter().find(is_same));
        found.cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Whether a lookup of `name` can only find an entry that is listed with the same bytes. One look for the name in
    /// another letter case tells on most file systems.
    pub fn takes_only_exact(&self, name: &[u8]) -> bool {
        let Ok(text) = str::from_utf8(name) else { return true };
        match [text.to_uppercase(), text.to_lowercase()].iter().find(|other| *other != text) {
            _ if ignores_composition(name) => false,
            Some(other) => self.stat(other.as_bytes()).is_err_and(|error| has_vanished(&error)),
            None => !may_be_alias(name),
        }
    }
}
