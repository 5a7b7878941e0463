//! A directory that the walk has listed, and the files in it that wait to be scanned.

use std::sync::Arc;

use crate::cache::{Known, Session};
use crate::ignore::Deny;
use crate::query::Query;
use crate::sandbox::{Listing, split};

pub struct Folder {
    /// As results spell it.
    pub path: Vec<u8>,
    /// Where it really is, if a link leads to it.
    pub linked: Option<Vec<u8>>,
    pub listing: Arc<Listing>,
    /// Absent unless it is cached. What a link leads to never is.
    pub known: Option<Known>,
}

impl Folder {
    pub fn real(&self) -> &[u8] {
        self.linked.as_deref().unwrap_or(&self.path)
    }

    #[inline]
    pub fn cached<'a>(&'a self, query: &'a Query) -> Option<(&'a Known, &'a Session)> {
        self.known.as_ref().zip(query.cache.as_ref())
    }

    #[inline]
    pub fn denies(&self, deny: &Deny, name: &[u8], is_directory: bool) -> bool {
        deny.hides(&self.path, name, is_directory)
            || self.linked.as_ref().is_some_and(|real| deny.hides(real, name, is_directory))
    }
}

/// An entry that a search has selected.
pub struct Found {
    pub folder: Arc<Folder>,
    pub index: usize,
    /// Where it really is, if it is a link.
    pub linked: Option<Box<[u8]>>,
    pub is_directory: bool,
    /// The caller named it as a `path`.
    pub is_path: bool,
    /// Its filter rules it out, unless it has changed.
    pub is_unlikely: bool,
}

impl Found {
    pub fn name(&self) -> &[u8] {
        self.folder.listing.name(self.index)
    }

    /// The real directory and name.
    pub fn real(&self) -> (&[u8], &[u8]) {
        self.linked.as_deref().map_or_else(|| (self.folder.real(), self.name()), split)
    }

    pub fn path(&self) -> String {
        display(&self.folder.path, self.name())
    }
}

pub fn display(directory: &[u8], name: &[u8]) -> String {
    String::from_utf8([directory, name].concat())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}
