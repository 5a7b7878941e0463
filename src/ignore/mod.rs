//! Ignore files and `deny`, both in gitignore syntax.

mod chain;
mod deny;
mod rules;
mod sources;

pub use chain::Chain;
pub use deny::Deny;
pub use sources::Sources;
