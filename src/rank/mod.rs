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
mod turns;

pub use guess::ByDefinition;
pub use survey::{Ranking, Survey, Surveyed};

use crate::outline::Language;
use crate::tier::Tier;
use crate::walk::Selected;
use interest::Closeness;

pub struct MatchingFile {
    file: Selected,
    path: String,
    language: &'static Language,
    hits: usize,
    /// How many of the hits are too long to read.
    long_lines: usize,
    bytes: u64,
    tier: Tier,
    /// Orders the files of one `interest`. Higher comes first.
    score: f32,
    /// The hits that it gives first, by their numbers: the few that look most like a definition of what was asked for, and in a
    /// file with long lines, the first that are not.
    likely: Vec<(usize, Closeness)>,
}

impl MatchingFile {
    /// Whether its matching lines are mostly too long to read, and more than a few. It then shows only a sample of those at first.
    fn is_noisy(&self) -> bool {
        self.long_lines > (self.hits / 2).max(3)
    }

    fn guessed_closeness(&self, hit: usize) -> Closeness {
        self.likely.iter().find(|&&(likely, _)| likely == hit).map_or(Closeness::None, |&(_, closeness)| closeness)
    }
}
