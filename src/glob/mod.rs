//! Matches callers' globs against paths. It never touches the file system.
//!
//! `braces` expands `{a,b}` into alternatives, `parse` splits each into segments, and `set` puts them all in one trie
//! that the walk follows a directory at a time. `endings` is a quick test that rules out most names before that.

mod braces;
mod endings;
mod parse;
mod set;
#[cfg(test)]
mod tests;

pub use braces::expand;
pub use endings::Endings;
pub use parse::{Glob, Segment};
pub use set::{Anchor, GlobSet, State};
