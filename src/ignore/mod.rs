//! Ignore files and `deny`, both in gitignore syntax.

mod chain;
mod deny;
mod rules;
mod sources;

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

pub use chain::Chain;
pub use deny::Deny;
pub use rules::Rules;
#[cfg(not(feature = "node"))]
pub use rules::{Dialect, Name};
pub use sources::Sources;

/// Stands for a set of rules in the cache. Its key is secret, so no file can be made to pass for another.
fn fingerprint(rules: impl std::hash::Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(rules)
}
