//! Several roots as one. Their nearest common directory stands in as the root, and each of them is a member of it.
//!
//! A directory that is in no member, but leads to one, is a junction. All that can be seen there is the way on.

use std::path::Path;

use super::Root;
use crate::error::{Code, Error, Result, quote};

pub struct Member {
    /// From the common directory, with a final "/".
    pub path: Vec<u8>,
    pub root: Root,
}

/// In path order, and none inside another. Empty if there is only one root.
#[derive(Default)]
pub struct Members(Vec<Member>);

impl Members {
    /// `roots` are in order, and each lies below `common`.
    pub(super) fn new(common: &Path, roots: Vec<Root>) -> Self {
        let member = |root: Root| {
            let names = root.real.iter().skip(common.iter().count());
            Member { path: names.flat_map(|name| [name.as_encoded_bytes(), b"/"].concat()).collect(), root }
        };
        Self(roots.into_iter().map(member).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Member> {
        self.0.iter()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The member that is `directory`, or holds it.
    pub fn holding(&self, directory: &[u8]) -> Option<&Member> {
        self.iter().find(|member| directory.starts_with(&member.path))
    }

    #[inline]
    pub fn is_junction(&self, directory: &[u8]) -> bool {
        !self.is_empty() && self.holding(directory).is_none()
    }

    /// The names that lead on from a junction. One may come twice.
    pub fn ways_from<'a>(&'a self, junction: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.iter().filter_map(move |member| member.path.strip_prefix(junction)?.split(|&byte| byte == b'/').next())
    }

    /// Whether an entry lies in the common directory, but neither in a member nor on the way to one.
    pub fn leaves_out(&self, directory: &[u8], name: &[u8]) -> bool {
        self.is_junction(directory) && self.ways_from(directory).all(|way| way != name)
    }
}

/// The nearest directory that holds all of `paths`, which are absolute. There is at least one.
pub fn common_directory<'a>(paths: &[&'a Path]) -> Result<&'a Path> {
    paths[0].ancestors().find(|above| paths.iter().all(|path| path.starts_with(above))).ok_or_else(|| {
        let all: Vec<_> = paths.iter().map(|path| quote(&path.to_string_lossy())).collect();
        let message =
            format!("The roots {} have no directory in common. Use one workspace for each drive", all.join(", "));
        Error::new(Code::InvalidArgument, message).about("root")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_directory_ends_at_a_whole_name() {
        let paths = ["/a/größe/x", "/a/größer/y"].map(Path::new);
        assert_eq!(common_directory(&paths).ok(), Some(Path::new("/a")));
    }

    #[test]
    fn paths_with_different_tops_have_none() {
        // As "C:\\a" and "D:\\b" are on Windows.
        let error = common_directory(&["/a", "b"].map(Path::new)).unwrap_err();
        assert!(error.message.contains("no directory in common"));
    }
}
