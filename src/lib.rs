//! The engine of globgrep. A call flows one way:
//!
//! `binding` → `engine` → `query` → `schedule`, which runs `walk` and `scan` in parallel and commits to `page` in order.
//! The walk and the scan consult `cache`. Only `sandbox` opens files, and only `platform` knows the system.
#![cfg_attr(
    any(test, not(feature = "node")),
    allow(dead_code, reason = "without the binding, nothing calls the engine")
)]

#[cfg(all(feature = "node", not(test)))]
mod binding;
mod cache;
mod control;
mod engine;
mod error;
mod glob;
mod ignore;
mod limits;
mod page;
mod pattern;
mod platform;
mod query;
mod sandbox;
mod scan;
mod schedule;
mod text;
mod walk;
mod wildcard;

/// What the targets in `fuzz/` reach. The addon is never built with it.
#[cfg(not(feature = "node"))]
pub mod internals {
    pub use crate::cache::{Charge, Content, FilterBuilder, Needs, Stock};
    pub use crate::control::Control;
    pub use crate::glob::{Anchor, Glob, GlobSet, State, expand};
    pub use crate::ignore::{Dialect, Name, Rules};
    pub use crate::pattern::{Matcher, Options, Syntax, Whole};
}
