//! The few settings of git that decide which files it sees.
//!
//! Includes are followed here and not by the library, which would read any number of files of any size.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gix_config::file::{Metadata, SectionRef};
use gix_glob::wildmatch::Mode;

use super::{Damaged, Environment};
use crate::platform;
use crate::sandbox::{Root, canonical};

const MAX_FILES: usize = 32;
const MAX_FILE_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Config {
    pub ignores_case: bool,
    pub composes_names: bool,
    pub is_bare: bool,
    pub excludes_file: Option<PathBuf>,
    pub hash: gix_hash::Kind,
    pub is_per_worktree: bool,
    safe_directories: Vec<PathBuf>,
    files_read: usize,
}

impl Config {
    /// Takes in a file, whose settings win over those before it. One that is denied counts as missing.
    pub fn add(
        &mut self,
        root: &Root,
        file: &Path,
        git_dir: Option<&Path>,
        environment: &Environment,
    ) -> Result<(), Damaged> {
        let text = root.read_anywhere(file, MAX_FILE_BYTES).map_err(|_| Damaged)?;
        self.add_text(&text.unwrap_or_default(), root, file, git_dir, environment)
    }

    /// The same for a repository's own file. That is read even if it is denied, as it often is for the tokens in its URLs.
    pub fn add_own(
        &mut self,
        root: &Root,
        file: &Path,
        git_dir: &Path,
        environment: &Environment,
    ) -> Result<(), Damaged> {
        let text = root.read_despite_deny(file, MAX_FILE_BYTES).map_err(|_| Damaged)?;
        self.add_text(&text.unwrap_or_default(), root, file, Some(git_dir), environment)
    }

    /// Whether `safe.directory` lists this work tree.
    pub fn is_safe(&self, top: &Path) -> bool {
        self.safe_directories.iter().any(|listed| match listed.parent().filter(|_| listed.ends_with("*")) {
            Some(parent) => top.starts_with(parent),
            None => canonical(listed).is_ok_and(|real| real == top),
        })
    }

    fn add_text(
        &mut self,
        text: &[u8],
        root: &Root,
        file: &Path,
        git_dir: Option<&Path>,
        environment: &Environment,
    ) -> Result<(), Damaged> {
        self.files_read += 1;
        if self.files_read > MAX_FILES {
            return Err(Damaged);
        }
        let options = gix_config::file::init::Options::default();
        let parsed = gix_config::File::from_bytes_no_includes(text, Metadata::api(), options).map_err(|_| Damaged)?;
        let folder = file.parent().unwrap_or(file);
        for section in parsed.sections() {
            let header = section.header();
            let is_included = match (header.name().to_ascii_lowercase().as_slice(), header.subsection_name()) {
                (b"core", None) => self.add_core(&section, environment).map(|()| false)?,
                (b"extensions", None) => self.add_extensions(&section).map(|()| false)?,
                (b"safe", None) => {
                    self.add_safe(&section, environment);
                    false
                }
                (b"include", None) => true,
                (b"includeif", Some(condition)) => {
                    git_dir.is_some_and(|git_dir| holds(condition, git_dir, folder, environment))
                }
                _ => false,
            };
            for path in section.values("path").iter().filter(|_| is_included) {
                self.add(root, &folder.join(expand(path, environment)), git_dir, environment)?;
            }
        }
        Ok(())
    }

    fn add_core(&mut self, section: &SectionRef, environment: &Environment) -> Result<(), Damaged> {
        self.ignores_case = flag(section, "ignoreCase")?.unwrap_or(self.ignores_case);
        self.composes_names = flag(section, "precomposeUnicode")?.unwrap_or(self.composes_names);
        self.is_bare = flag(section, "bare")?.unwrap_or(self.is_bare);
        if let Some(path) = section.value("excludesFile") {
            self.excludes_file = Some(expand(&path, environment));
        }
        Ok(())
    }

    /// An empty value clears the list.
    fn add_safe(&mut self, section: &SectionRef, environment: &Environment) {
        for path in section.values("directory") {
            if path.is_empty() {
                self.safe_directories.clear();
            } else {
                self.safe_directories.push(expand(&path, environment));
            }
        }
    }

    fn add_extensions(&mut self, section: &SectionRef) -> Result<(), Damaged> {
        self.is_per_worktree = flag(section, "worktreeConfig")?.unwrap_or(self.is_per_worktree);
        if section.value("objectFormat").is_some_and(|format| format.eq_ignore_ascii_case(b"sha256")) {
            self.hash = gix_hash::Kind::Sha256;
        }
        Ok(())
    }
}

fn flag(section: &SectionRef, name: &str) -> Result<Option<bool>, Damaged> {
    match section.value_implicit(name) {
        None => Ok(None),
        Some(None) => Ok(Some(true)),
        Some(Some(text)) => gix_config::Boolean::try_from(text).map(|flag| Some(flag.is_true())).map_err(|_| Damaged),
    }
}

fn expand(path: &[u8], environment: &Environment) -> PathBuf {
    match path.strip_prefix(b"~/").zip(environment.home.as_ref()) {
        Some((rest, home)) => home.join(platform::os_name(rest)),
        None => platform::os_name(path).into_owned().into(),
    }
}

/// The condition of an `includeIf` in a file in `folder`. Only those on the repository's place are known.
fn holds(condition: &[u8], git_dir: &Path, folder: &Path, environment: &Environment) -> bool {
    let (pattern, case) = match condition.split_once_str(":") {
        Some((b"gitdir", pattern)) => (pattern, Mode::empty()),
        Some((b"gitdir/i", pattern)) => (pattern, Mode::IGNORE_CASE),
        _ => return false,
    };
    let start = pattern
        .strip_prefix(b"./")
        .map_or_else(|| expand(pattern, environment), |rest| folder.join(platform::os_name(rest)));
    let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let (before, after) = (if start.has_root() { "" } else { "**/" }, if pattern.ends_with(b"/") { "**" } else { "" });
    let glob = format!("{before}{}{after}", slashed(&start));
    gix_glob::wildmatch(glob.as_str().into(), slashed(git_dir).as_str().into(), Mode::NO_MATCH_SLASH_LITERAL | case)
}
