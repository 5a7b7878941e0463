//! The engine of globgrep. A call flows one way:
//!
//! `binding` → `engine` → `query`, which checks it → `search`, which walks and scans in parallel and fills a page in order.
//! Only `sandbox` opens files, and only `platform` knows the system. docs/architecture.md has the layers.
#![cfg_attr(
    any(test, not(feature = "node")),
    allow(dead_code, reason = "without the binding, nothing calls the engine")
)]

#[cfg(all(feature = "node", not(test)))]
mod binding;
mod cache;
mod control;
mod engine;
mod environment;
mod error;
mod fuzzy;
mod git;
mod glob;
mod ignore;
mod limits;
mod outline;
mod pattern;
mod platform;
mod pool;
mod query;
mod sandbox;
mod search;
#[cfg(test)]
mod test_tree;
mod text;
mod wildcard;

/// What the targets in `fuzz/` reach. The addon is never built with it.
#[cfg(not(feature = "node"))]
pub mod internals {
    pub use crate::cache::{Charge, Content, FilterBuilder, FilterStore, GramQuery};
    pub use crate::control::Control;
    pub use crate::glob::{Anchor, Glob, GlobSet, State, expand};
    pub use crate::ignore::{Dialect, Name, Rules};
    pub use crate::outline::checks::check_outline;
    pub use crate::pattern::{Matcher, Options, Syntax, Whole};
}
