//! Orders entries by time. Nothing can be given out until the walk has found them all.

use std::cmp::Reverse;

use super::listed::Selected;
use super::output::Output;
use crate::sandbox::Opener;

pub struct Dated {
    entry: Selected,
    modified: i64,
}

/// Looks up the entry's time, and sets it aside for `newest_first`.
pub fn set_aside(entry: Selected, opener: &mut Opener, output: &mut Output) {
    let (directory, name) = entry.real();
    match opener.stat(directory, if name.is_empty() { b"." } else { name }) {
        Ok(stat) => output.done().dated.push(Dated { entry, modified: stat.modified }),
        Err(error) => output.halt(error.into(), || entry.path()),
    }
}

/// The entries arrive in path order, which the sort keeps for ties.
pub fn newest_first(mut entries: Vec<Dated>) -> impl Iterator<Item = Selected> {
    entries.sort_by_key(|dated| Reverse(dated.modified));
    entries.into_iter().map(|dated| dated.entry)
}
