//! An ignore file as ripgrep reads it: its own crate parses and matches the rules.

use std::path::Path;

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::fingerprint;
use crate::platform;

/// One compiled ignore file. It does not know where it lies, so equal texts can share it.
pub struct IgnoreFile {
    globs: Gitignore,
    pub(super) fingerprint: u64,
    /// What is wrong with its lines. These quote the file.
    pub faults: Vec<String>,
}

impl IgnoreFile {
    pub fn new(text: &[u8], ignores_case: bool) -> Self {
        let (mut builder, mut faults) = (GitignoreBuilder::new("."), Vec::new());
        _ = builder.case_insensitive(ignores_case);
        for (number, line) in (1..).zip(text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text).lines()) {
            let Ok(line) = line.to_str() else {
                faults.push(format!("line {number}: it is not UTF-8, so the rest of the file is left out"));
                break;
            };
            faults.extend(builder.add_line(None, line).err().map(|error| format!("line {number}: {error}")));
        }
        let globs = builder.build().unwrap_or_else(|error| {
            faults.push(error.to_string());
            Gitignore::empty()
        });
        Self { globs, fingerprint: fingerprint((text, ignores_case)), faults }
    }

    /// What it takes of memory, about.
    pub fn bytes(&self) -> usize {
        4096 + 1024 * self.globs.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    pub(super) fn ignores(&self, path: &[u8], is_directory: bool) -> Option<bool> {
        match self.globs.matched(Path::new(&platform::os_name(path)), is_directory) {
            Match::None => None,
            found => Some(found.is_ignore()),
        }
    }
}
