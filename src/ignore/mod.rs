//! Ignore rules: parses the text of ignore files, and judges names by it. The walk finds and reads the files.

mod chain;
pub mod ripgrep;
mod rules;
mod settings;
mod sieve;

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

pub use chain::{Chain, Origin, Rank, RuleSet};
pub use rules::{Dialect, Name, Rules};
pub use settings::{IgnoreSettings, parse};

/// Stands for a set of rules, or other text, in the cache. Its key is secret, so no file can be made to pass for another.
pub fn fingerprint(rules: impl std::hash::Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(rules)
}
