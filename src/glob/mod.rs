//! Callers' globs: braces are expanded, each alternative is parsed into segments, and a trie matches them.

mod braces;
mod endings;
mod parse;
mod set;

pub use braces::expand;
pub use endings::Endings;
pub use parse::{Glob, Segment};
pub use set::{Anchor, GlobSet, State};
