//! The only code that opens files. Everything is reached from the root's handle, and no open follows a link.
//!
//! Paths here are bytes, relative to the root and joined by "/". That of a directory ends in "/", or is empty.

mod backslashes;
mod deny;
mod listing;
mod members;
mod opener;
pub mod outside;
mod private;
mod resolve;
mod resolver;
mod root;
mod suggest;
#[cfg(all(test, unix))]
mod tests;

pub use backslashes::windows_readings;
pub use deny::Deny;
pub use listing::Listing;
pub use opener::Opener;
pub use private::PrivateDir;
pub use resolve::{Target, Unreachable};
pub use resolver::{Barrier, PathResolver, Place};
pub use root::{Root, canonical};

use crate::platform::{Dir, Stat};

/// The root, opened for one call.
pub struct Sandbox {
    pub root: std::sync::Arc<Root>,
    dir: Dir,
}

impl Sandbox {
    /// `None` on a file system whose stamps prove nothing.
    pub fn stamp(&self) -> Option<Stat> {
        self.dir.stamp()
    }
}

/// Splits a path into its directory, with the slash, and its name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1))
}

/// The path of the directory `name` in `parent`.
pub fn subdirectory(parent: &[u8], name: &[u8]) -> Vec<u8> {
    [parent, name, b"/"].concat()
}

/// A directory's path without its final slash.
pub fn trimmed(directory: &[u8]) -> &[u8] {
    directory.strip_suffix(b"/").unwrap_or(directory)
}
