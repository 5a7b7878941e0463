//! A directory that the walk has listed, and the entries that it selected there.

use std::path::PathBuf;
use std::sync::Arc;

use super::context::Context;
use crate::cache::{CachedDir, FileRef, Opened, Screening, Session};
use crate::error::{Halt, Reason};
use crate::platform;
use crate::sandbox::{Deny, Listing, Opener, split};

pub struct ListedDir {
    /// As results spell it.
    pub path: Vec<u8>,
    /// Where it really is, if a link leads to it.
    pub linked: Option<Vec<u8>>,
    pub listing: Arc<Listing>,
    /// Absent unless it is cached. What a link leads to never is.
    pub cached: Option<CachedDir>,
}

impl ListedDir {
    pub fn real(&self) -> &[u8] {
        self.linked.as_deref().unwrap_or(&self.path)
    }

    pub fn absolute(&self, context: &Context) -> PathBuf {
        context.sandbox.root.real.join(platform::os_name(self.real()))
    }

    #[inline]
    pub fn in_cache<'a>(&'a self, context: &'a Context) -> Option<(&'a CachedDir, &'a Session)> {
        self.cached.as_ref().zip(context.cache.as_ref())
    }

    /// `deny` holds for an entry's spelling, and for where it really is.
    #[inline]
    pub fn denies(&self, deny: &Deny, name: &[u8], is_directory: bool) -> bool {
        deny.hides(&self.path, name, is_directory)
            || self.linked.as_ref().is_some_and(|real| deny.hides(real, name, is_directory))
    }
}

pub struct Selected {
    pub dir: Arc<ListedDir>,
    pub index: usize,
    /// Where it really is, if it is a link.
    pub linked: Option<Box<[u8]>>,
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
    #[inline(always)]
    pub fn real(&self) -> (&[u8], &[u8]) {
        self.linked.as_deref().map_or_else(|| (self.dir.real(), self.name()), split)
    }

    pub fn path(&self) -> String {
        display(&self.dir.path, self.name())
    }

    /// Opens the file, unless the cache can tell that it holds no match.
    #[inline(always)]
    pub fn open(&self, context: &Context, opener: &mut Opener) -> Result<Opened, Halt> {
        let (directory, name) = self.real();
        let as_opened = |(handle, stat)| Opened::File(handle, stat);
        let result = match self.in_cache(context) {
            Some((dir, session, file)) => dir.open(session, file, opener),
            None => opener.file(directory, name).map(as_opened),
        };
        match result {
            // It may be a cloud placeholder, which only naming downloads.
            Err(Halt::Skip(Reason::Unreadable)) if self.is_path => opener.download(directory, name).map(as_opened),
            result => result,
        }
    }

    pub fn in_cache<'a>(&'a self, context: &'a Context) -> Option<(&'a CachedDir, &'a Session, FileRef<'a>)> {
        let (dir, session) = self.dir.in_cache(context).filter(|_| self.linked.is_none())?;
        let (directory, name) = self.real();
        Some((dir, session, FileRef { directory, name, index: self.index, screening: self.screening }))
    }
}

pub fn display(directory: &[u8], name: &[u8]) -> String {
    String::from_utf8([directory, name].concat())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}
