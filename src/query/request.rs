//! A call as JavaScript sends it. `js/core/options.ts` has checked each value's type and range.

use serde::Deserialize;

use crate::pattern::{Syntax, Whole};

/// What the entries of the result are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    #[default]
    Matches,
    Files,
    Counts,
    /// A glob.
    Paths,
    /// The paths that resemble the one pattern, best first.
    Find,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Path,
    Modified,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKinds {
    #[default]
    Files,
    Directories,
    All,
}

/// `None` stands for no limit.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    pub goal: Goal,
    /// The course's contract: files are read verbatim, and the result is plain text.
    pub verbatim: bool,
    pub patterns: Vec<String>,

    pub path: Vec<String>,
    pub only: Option<Vec<String>>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub r#type: Vec<String>,
    pub include_hidden: bool,
    pub include_ignored: bool,
    pub include_git: bool,
    pub follow_symlinks: bool,
    pub max_depth: Option<usize>,
    pub entries: EntryKinds,

    pub ignore_case: bool,
    pub syntax: Syntax,
    pub whole: Option<Whole>,
    pub multiline: bool,
    pub invert: bool,
    pub include_binary: bool,
    pub encoding: Option<String>,

    pub sort: Sort,
    pub offset: usize,
    pub limit: Option<usize>,
    pub before: usize,
    pub after: usize,
    pub max_per_file: Option<usize>,
    pub max_line_length: Option<usize>,
    pub scopes: bool,
    pub streamed: bool,
    /// When the tool call that makes this search began.
    pub as_of: Option<u64>,

    // `js/core/extras.ts` describes these.
    pub max_bytes: Option<usize>,
    pub max_entry_length: Option<usize>,
    pub only_matching: bool,
    pub only_source: bool,
    pub whole_names: bool,
    pub only_ignored: bool,
    pub max_passed_over: Option<usize>,
    pub link_targets: bool,
    pub hints: bool,
    pub first_files: bool,
    pub map_above_chars: Option<usize>,
    pub own_output: Option<(String, String)>,
}
