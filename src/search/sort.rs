//! Orders entries by time or by resemblance. Nothing can be given out until the walk has found them all.

use std::cmp::Reverse;
use std::sync::Arc;

use super::context::Context;
use super::listed::Selected;

pub struct Ranked {
    pub entry: Selected,
    pub rank: i64,
    /// The tree that it lies in, if that is not the search's own.
    pub tree: Option<Arc<Context>>,
}

/// The entries arrive in path order, which the sort keeps for ties.
pub fn highest_first(mut entries: Vec<Ranked>) -> impl Iterator<Item = Selected> {
    entries.sort_by_key(|ranked| Reverse(ranked.rank));
    entries.into_iter().map(|ranked| ranked.entry)
}
