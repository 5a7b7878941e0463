//! The engine of globgrep. A call flows one way:
//!
//! `binding` → `engine` → `query`, which checks it → `walk`, which selects files → `grep`, `list`, `rank` or `rg`, which make a
//! result of them → `page`. `run` does that work in parallel, and keeps its order. Only `sandbox` opens files, and only `platform`
//! knows the system. docs/architecture.md follows a grep all the way, and has a glossary.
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
mod grep;
mod ignore;
mod index;
mod limits;
mod list;
mod outline;
mod page;
mod pattern;
mod platform;
mod query;
mod rank;
mod rg;
mod run;
mod sandbox;
#[cfg(test)]
mod test_tree;
mod text;
mod tier;
mod walk;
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
