//! The paths that no call may see.

use super::split;
use crate::ignore::{Dialect, Name, Rules};
use crate::text::fold;

/// Rules and names are both folded, so no letter case or composition gets round a rule.
pub struct Deny(Rules);

impl Deny {
    pub fn new(rules: &[String]) -> Self {
        let rules = rules.join("\n").replace("[:upper:]", "[:lower:]");
        Self(Rules::parse(&fold(rules.as_bytes(), true), Dialect::Git))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// For an entry of a directory that is not denied itself.
    #[inline]
    pub fn hides(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        !self.0.is_empty()
            && self.0.ignores([&fold(directory, true), b""], &Name::new(&fold(name, true), is_directory)) == Some(true)
    }

    /// Whether `path`, or any directory on the way to it, is denied.
    pub fn covers(&self, path: &[u8], is_directory: bool) -> bool {
        let hides = |path, is_directory| {
            let (directory, name) = split(path);
            !name.is_empty() && self.hides(directory, name, is_directory)
        };
        // Nothing deeper can be searched, and the bound keeps a huge path from taking quadratic time.
        let mut parents = memchr::memchr_iter(b'/', path).take(crate::limits::DEPTH + 1);
        !self.0.is_empty() && (parents.any(|slash| hides(&path[..slash], true)) || hides(path, is_directory))
    }
}
