//! The results of `Workspace` and `Tools` on their way out, as bytes.
//!
//! A task has `render` write its entries into a `Chunk`. The `Pager` takes the chunks in order, keeps the entries between the
//! offset and the limit, and sums up the rest in an `Outcome`. Its `Answer` then crosses into JavaScript. Matches are `record`s,
//! from which `print` makes the result's text.

mod answer;
mod chunk;
mod outcome;
mod pager;
mod print;
pub mod record;
pub mod render;

pub use answer::Answer;
#[cfg(all(feature = "node", not(test)))]
pub use answer::Reader;
pub use chunk::Chunk;
pub use outcome::{LinkTarget, Notice, Outcome, PassedOver};
pub use pager::{Feedback, Pager};
