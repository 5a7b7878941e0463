//! Decides which files and hits come first in a rich answer, and returns only what its page may show, with true totals.
//!
//! A call has two stages. `survey` is a walk that sums up every matching file: how many hits it has, its `tier`, and which hits
//! look like a definition of what was asked for. The files are then put in order of `interest`. `turns` deals their hits out to
//! pages, `summary` says what lies beyond this page, and `fetch` reads the chosen files again, for the hits' lines, their
//! definitions and their code. JavaScript only lays that out.
//!
//! `question` is ranked search, which has two such stages of its own.

mod fetch;
mod found;
mod interest;
mod page;
pub mod question;
mod summary;
mod survey;
mod surveyed;
#[cfg(test)]
mod tests;
mod tier;
mod turns;

pub use fetch::{Fetch, Ranking};
pub use page::RankedPage;
pub use survey::Survey;
pub use surveyed::Surveyed;

use crate::walk::Selected;
use interest::Closeness;
use tier::Tier;

pub struct MatchingFile {
    file: Selected,
    path: String,
    /// In path order.
    place: usize,
    hits: usize,
    bytes: u64,
    tier: Tier,
    /// Its matching lines are mostly too long to read, so it shows a sample until every other file is done.
    is_noisy: bool,
    /// The few hits that look most like a definition of what was asked for, by their numbers. The closest is first.
    likely: Vec<(usize, Closeness)>,
}

impl MatchingFile {
    fn guessed_closeness(&self, hit: usize) -> Closeness {
        self.likely.iter().find(|&&(likely, _)| likely == hit).map_or(Closeness::None, |&(_, closeness)| closeness)
    }
}
