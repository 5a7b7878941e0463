//! Matches callers' globs against paths. It never touches the file system.
//!
//! `braces` expands `{a,b}` into alternatives, with `forms` and `range` for what only callers write. `parse` splits
//! each into segments, and `set` puts them all in one trie that the walk follows a directory at a time. `extglob`
//! matches the segments that hold one. `endings` is a quick test that rules out most names before all that.

mod braces;
mod endings;
mod extglob;
mod forms;
mod parse;
mod range;
mod set;
#[cfg(test)]
mod tests;

pub use braces::{expand_leniently, expand_within};
pub use endings::Endings;
pub use forms::expand;
pub use parse::{Glob, Segment};
pub use set::{Anchor, GlobSet, State};
