//! A directory that the walk has listed, and the entries that it selected there.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Tree, Worker};
use crate::cache::{CachedDir, FileRef, Opened, Screening, Session};
use crate::error::{Halt, Reason};
use crate::platform::{self, Kind};
use crate::sandbox::{Deny, Listing, split, trimmed};

pub struct ListedDir {
    /// As results spell it.
    pub path: Vec<u8>,
    /// Its path from the top of its tree, if that may differ.
    pub real: Option<Vec<u8>>,
    /// Absent in the call's own tree.
    pub elsewhere: Option<Arc<Tree>>,
    pub listing: Arc<Listing>,
    /// Absent unless it is cached. What a link leads to never is.
    pub cached: Option<CachedDir>,
}

impl ListedDir {
    pub fn real(&self) -> &[u8] {
        self.real.as_deref().unwrap_or(&self.path)
    }

    pub fn absolute(&self, tree: &Tree) -> PathBuf {
        tree.sandbox.root.real.join(platform::os_name(self.real()))
    }

    #[inline]
    pub fn in_cache<'a>(&'a self, tree: &'a Tree) -> Option<(&'a CachedDir, &'a Session)> {
        self.cached.as_ref().zip(tree.cache.as_ref())
    }

    /// `deny` holds for an entry's spelling, and for where it really is.
    #[inline]
    pub fn denies(&self, deny: &Deny, name: &[u8], is_directory: bool) -> bool {
        deny.hides(&self.path, name, is_directory)
            || self.real.as_ref().is_some_and(|real| deny.hides(real, name, is_directory))
    }
}

/// Where a link leads.
#[derive(Clone)]
pub struct Link {
    /// From the top of its tree. That of a directory ends in "/", or is empty.
    pub real: Vec<u8>,
    pub kind: Kind,
    /// Absent if it stays in the tree of the directory that holds the link.
    pub elsewhere: Option<Arc<Tree>>,
}

#[derive(Clone)]
pub struct Selected {
    pub dir: Arc<ListedDir>,
    pub index: usize,
    pub link: Option<Box<Link>>,
    pub is_directory: bool,
    /// The caller gave it as a `path`.
    pub is_path: bool,
    pub screening: Screening,
}

impl Selected {
    pub fn name(&self) -> &[u8] {
        self.dir.listing.name(self.index)
    }

    /// The real directory and name.
    #[inline]
    pub fn real(&self) -> (&[u8], &[u8]) {
        self.link.as_ref().map_or_else(|| (self.dir.real(), self.name()), |link| split(trimmed(&link.real)))
    }

    pub fn path(&self) -> String {
        display(&self.dir.path, self.name())
    }

    /// Absent in the call's own tree.
    #[inline]
    pub fn elsewhere(&self) -> Option<&Arc<Tree>> {
        self.link.as_ref().and_then(|link| link.elsewhere.as_ref()).or(self.dir.elsewhere.as_ref())
    }

    /// Opens the file, unless the cache can tell that it holds no match.
    #[inline]
    pub fn open(&self, worker: &mut Worker) -> Result<Opened, Halt> {
        let ((directory, name), opener) = (self.real(), &mut worker.opener);
        let as_opened = |(handle, stat)| Opened::File(handle, stat);
        let result = match self.in_cache(worker.tree) {
            Some((dir, session, file)) => dir.open(session, file, opener),
            None => opener.file(directory, name).map(as_opened),
        };
        match result {
            // It may be a cloud placeholder, which only naming downloads.
            Err(Halt::Skip(Reason::Unreadable)) if self.is_path => opener.download(directory, name).map(as_opened),
            result => result,
        }
    }

    pub fn in_cache<'a>(&'a self, tree: &'a Tree) -> Option<(&'a CachedDir, &'a Session, FileRef<'a>)> {
        let (dir, session) = self.dir.in_cache(tree).filter(|_| self.link.is_none())?;
        let (directory, name) = self.real();
        Some((dir, session, FileRef { directory, name, index: self.index, screening: self.screening }))
    }
}

pub fn display(directory: &[u8], name: &[u8]) -> String {
    String::from_utf8([directory, name].concat())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}
