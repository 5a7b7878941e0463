//! Decides which files and hits come first in a rich answer, and returns only what its page may show, with true totals.
//!
//! A call has two stages. `survey` is a walk that sums up every matching file: how many hits it has, its `tier`, and a `guess` at which hits
//! are a definition of what was asked for. The files are then put in order of `interest`. `turns` deals their hits out to
//! pages, `summary` says what lies beyond this page, and `fetch` reads the chosen files again, for the hits' lines, their
//! definitions and their code. JavaScript only lays that out.
//!
//! `question` is ranked search, another `Ranking` with the same survey.

mod fetch;
mod found;
mod guess;
mod interest;
pub mod question;
mod summary;
mod survey;
#[cfg(test)]
mod tests;
mod tier;
mod turns;

pub use guess::ByDefinition;
pub use survey::{Ranking, Survey, Surveyed};

use crate::outline::Language;
use crate::walk::Selected;
use interest::Closeness;
use tier::Tier;

pub struct MatchingFile {
    file: Selected,
    path: String,
    /// In path order.
    place: usize,
    language: &'static Language,
    hits: usize,
    /// How many of the hits are too long to read.
    long_lines: usize,
    bytes: u64,
    tier: Tier,
    /// The few hits that look most like a definition of what was asked for, by their numbers. The closest is first.
    likely: Vec<(usize, Closeness)>,
}

impl MatchingFile {
    /// Whether its matching lines are mostly too long to read, and more than a few. It then shows only a sample at first.
    fn is_noisy(&self) -> bool {
        self.long_lines > (self.hits / 2).max(3)
    }

    fn guessed_closeness(&self, hit: usize) -> Closeness {
        self.likely.iter().find(|&&(likely, _)| likely == hit).map_or(Closeness::None, |&(_, closeness)| closeness)
    }
}
