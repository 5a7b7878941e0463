//! What a result says besides its entries.

use serde::Serialize;

use crate::error::Reason;
use crate::git::Absence;
use crate::limits;
use crate::text::compare_paths;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub truncated: bool,
    pub timed_out: bool,
    pub skipped: Vec<Skipped>,
    pub skipped_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<PassedOver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hints: Option<Box<Hints>>,
    pub files_searched: usize,
    pub binary_files: usize,
    /// The offset of the entry after the last one here.
    pub end_offset: usize,
}

/// What may explain an empty result, for the adapters that ask. Each list holds the first few.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    pub absent: Vec<Absent>,
    pub binary_files: Vec<String>,
}

/// Something that git knows of, and that is not on the disk.
#[derive(Clone, Serialize)]
pub struct Absent {
    pub path: String,
    pub reason: Absence,
}

#[derive(Clone, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: Reason,
}

/// An entry that the call would have searched, had it been an ordinary file or directory.
#[derive(Clone, Serialize)]
pub struct PassedOver {
    pub path: String,
    /// "link" or "worktree"
    pub reason: &'static str,
    /// Where a link leads, if the call asks for that and it can be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<LinkTarget>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LinkTarget {
    /// A real path from the root. That of a directory ends in "/", or is empty.
    Inside(String),
    Outside,
    Loop,
}

/// Something that a task met between its entries.
pub enum Notice {
    Skipped(String, Reason),
    PassedOver(PassedOver),
    Absent(String, Absence),
    BinaryFile(String),
}

impl Outcome {
    pub fn note(&mut self, notice: Notice, max_passed_over: usize) {
        fn push_within<T>(list: &mut Vec<T>, most: usize, item: T) {
            list.extend((list.len() < most).then_some(item));
        }
        match notice {
            Notice::Skipped(path, reason) => self.skip(path, reason),
            Notice::PassedOver(entry) => push_within(&mut self.passed_over, max_passed_over, entry),
            Notice::Absent(path, reason) => {
                push_within(
                    &mut self.hints.get_or_insert_default().absent,
                    limits::PASSED_OVER_LISTED,
                    Absent { path, reason },
                );
            }
            Notice::BinaryFile(path) => {
                push_within(&mut self.hints.get_or_insert_default().binary_files, limits::BINARY_FILES_LISTED, path);
            }
        }
    }

    pub fn skip(&mut self, path: String, reason: Reason) {
        // A search in order of time meets them out of path order.
        let place = self.skipped.partition_point(|other| compare_paths(&other.path, &path).is_le());
        self.skipped.insert(place, Skipped { path, reason });
        self.skipped.truncate(limits::SKIPPED_LISTED);
        self.skipped_count += 1;
    }
}
