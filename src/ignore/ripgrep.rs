//! Ignore rules as ripgrep applies them. Its own crate parses and matches each file, and `Chain` ranks the files.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::fingerprint;
use crate::platform;

/// Where rules come from, strongest first. Within one source, the file that was added last wins.
#[derive(Clone, Copy, Hash)]
pub enum Source {
    Rgignore,
    Ignore,
    Gitignore,
    GitExclude,
    Global,
    /// `--ignore-file`
    Flag,
}

/// One compiled ignore file. It does not know where it lies, so equal texts can share it.
pub struct IgnoreFile {
    globs: Gitignore,
    fingerprint: u64,
    /// What is wrong with its lines. These quote the file.
    pub faults: Vec<String>,
}

/// How the path that ripgrep prints becomes the path that a file's rules see.
#[derive(Clone, Hash)]
pub enum Anchor {
    /// It loses its first `skip` bytes, and gains `prefix`, which is empty unless the file lies above the search.
    Directory { skip: usize, prefix: Vec<u8> },
    /// It loses this start, if it has it.
    WorkingDirectory(Vec<u8>),
}

/// The rules in force in one directory.
#[derive(Clone, Default)]
pub struct Chain {
    /// By `Source`.
    files: [Vec<(Arc<IgnoreFile>, Anchor)>; 6],
    /// Without a repository, git's rules do not count.
    pub in_repository: bool,
    pub fingerprint: u64,
}

impl Anchor {
    pub fn working_directory(cwd: &Path) -> Self {
        Self::WorkingDirectory(cwd.join("").into_os_string().into_encoded_bytes())
    }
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

    fn ignores(&self, path: &[u8], is_directory: bool) -> Option<bool> {
        match self.globs.matched(Path::new(&platform::os_name(path)), is_directory) {
            Match::None => None,
            found => Some(found.is_ignore()),
        }
    }
}

impl Chain {
    pub fn push(&mut self, file: Arc<IgnoreFile>, source: Source, anchor: Anchor) {
        if !file.globs.is_empty() {
            self.fingerprint = fingerprint((self.fingerprint, file.fingerprint, source, &anchor));
            self.files[source as usize].push((file, anchor));
        }
    }

    /// A repository is not subject to the git rules of one around it.
    pub fn enter_repository(&mut self) {
        self.files[Source::Gitignore as usize].clear();
        self.files[Source::GitExclude as usize].clear();
        self.in_repository = true;
        self.fingerprint = fingerprint((self.fingerprint, "repository"));
    }

    /// `Some(false)` if a rule with "!" has the last word. `path` is spelt as ripgrep prints it.
    pub fn ignores(&self, path: &[u8], is_directory: bool) -> Option<bool> {
        let sources = self.files.iter().enumerate();
        let sources = sources.filter(|&(source, _)| self.in_repository || source != Source::Global as usize);
        sources.flat_map(|(_, files)| files.iter().rev()).find_map(|(file, anchor)| match anchor {
            Anchor::Directory { skip, prefix } if prefix.is_empty() => file.ignores(&path[*skip..], is_directory),
            Anchor::Directory { skip, prefix } => file.ignores(&[prefix, &path[*skip..]].concat(), is_directory),
            Anchor::WorkingDirectory(start) => {
                file.ignores(path.strip_prefix(start.as_slice()).unwrap_or(path), is_directory)
            }
        })
    }
}
