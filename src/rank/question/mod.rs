//! Ranked search: from a question to the passages that best answer it, with no index.
//!
//! `terms` splits the question into words and their stems, and `finder` finds those in a text. `count` counts them
//! in every file, which gives exact term and document frequencies. `score` ranks the files by BM25, with their names as further
//! fields. `results` then reads the best files again, and `passage` picks the definitions in each that hold the words.

mod count;
mod finder;
mod passage;
mod results;
mod score;
mod terms;
#[cfg(test)]
mod tests;

pub use score::score_by_hits;
pub use terms::Question;
