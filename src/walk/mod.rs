//! The one walker. It lists directories, from the cache where it can, and hands each selected entry to a visitor, in order.
//!
//! `Rules` say which entries count: those of `workspace` here, or ripgrep's in `rg`. A `Visitor` says what becomes of an entry:
//! it is listed, searched, ranked or indexed. A `Walk` joins the two into a job for `run`, and `walker` runs that job's tasks.

mod job;
mod listed;
mod rules;
mod tree;
mod visitor;
mod walker;
pub mod workspace;

pub use job::Walk;
pub use listed::{Link, ListedDir, Selected, display};
pub use rules::{Directory, Entry, Listed, Note, Rules, Start, Visit, Wanted};
pub use tree::{Setup, Tree, Worker};
pub use visitor::Visitor;
