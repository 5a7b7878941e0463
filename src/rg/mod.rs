//! `globgrep/ripgrep`: a command line of ripgrep's, run by our walker and through our cache.
//!
//! - `command` parses the flags and compiles the patterns.
//! - `rules` tells the walker which entries ripgrep would search. `paths` has its starts, and `ignore_files` its ignore rules.
//! - `search` is the visitor. It opens the files, and `searcher` has ripgrep's own crates search and print each. Those cannot
//!   pause, so `pipe` gives a long file a thread of its own.
//! - `printed` is what a task has printed. `transcript` joins that into pages, and keeps the statistics and the exit code.

pub mod command;
mod ignore_files;
mod paths;
mod pipe;
mod printed;
mod rules;
mod search;
mod searcher;
mod transcript;

pub use rules::RipgrepRules;
pub use search::Search;
pub use transcript::OutputPage;
