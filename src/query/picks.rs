//! The second search of a rich answer, which fetches the hits that were chosen from the survey of the first.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use serde::Deserialize;

/// What is wanted of one file. Hits are counted from 0, and listed in rising order.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Pick {
    pub hits: Vec<usize>,
    /// Those that also get the code around them, as context.
    pub with_code: Vec<usize>,
    /// The file is worth parsing.
    pub outline: bool,
}

/// Paths are spelled as results spell them, so that a name which is not UTF-8 is found again.
pub struct Picks {
    files: HashMap<String, Pick>,
    /// Those on the way to the files, with a final slash.
    directories: HashSet<String>,
}

impl Picks {
    pub fn new(files: HashMap<String, Pick>) -> Self {
        let parents =
            |path: &'_ String| path.match_indices('/').map(|(slash, _)| path[..=slash].to_owned()).collect::<Vec<_>>();
        Self { directories: files.keys().flat_map(parents).collect(), files }
    }

    pub fn of_file(&self, directory: &[u8], name: &[u8]) -> Option<&Pick> {
        self.files.get(&*[directory, name].concat().to_str_lossy())
    }

    pub fn lead_through(&self, directory: &[u8], name: &[u8]) -> bool {
        self.directories.contains(&*[directory, name, b"/"].concat().to_str_lossy())
    }
}
