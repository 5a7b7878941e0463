//! What git knows about a work tree: where its repository is, its configuration, and the paths in its index.
//!
//! Git is never run, because a repository's configuration can start programs. Its files can point anywhere, so only
//! regular files of bounded size are read, and nothing in them is ever shown. They are read again for each call.

mod config;
mod index;
#[cfg(test)]
mod tests;
mod trim;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::Deserialize;

use crate::limits;
use crate::platform;
use crate::sandbox::{Root, canonical};
use config::Config;
pub use index::{IndexFile, Tracked};

/// The variables that git consults, as the workspace found them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Environment {
    pub home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub global_config: Option<PathBuf>,
}

/// A file is there, but cannot be read or makes no sense.
#[derive(Debug, PartialEq, Eq)]
pub struct Damaged;

pub struct Repository {
    /// What belongs to this work tree alone, such as its index.
    git_dir: PathBuf,
    /// What it shares with the repository's other worktrees. It is a real path, so it identifies the repository.
    pub common_dir: PathBuf,
    config: Config,
}

impl Repository {
    /// The repository of a directory that has a `.git`, with none of its configuration yet. `None` if that is denied.
    pub fn open(root: &Root, work_tree: &Path) -> Result<Option<Self>, Damaged> {
        let dot_git = work_tree.join(".git");
        if root.denies(&dot_git) {
            return Ok(None);
        }
        let git_dir = if dot_git.is_dir() {
            dot_git
        } else {
            let pointer = read(root, &dot_git)?.ok_or(Damaged)?;
            path_in(work_tree, pointer.strip_prefix(b"gitdir:").ok_or(Damaged)?)
        };
        let common_dir =
            read(root, &git_dir.join("commondir"))?.map_or_else(|| git_dir.clone(), |line| path_in(&git_dir, &line));
        let real = |path: PathBuf| canonical(&path).ok().filter(|path| path.is_dir()).ok_or(Damaged);
        Ok(Some(Self { git_dir: real(git_dir)?, common_dir: real(common_dir)?, config: Config::default() }))
    }

    pub fn read_config(&mut self, root: &Root, environment: &Environment) -> Result<(), Damaged> {
        self.config.add(root, &self.common_dir.join("config"), Some(&self.git_dir), environment)?;
        if self.config.is_per_worktree {
            self.config.add(root, &self.git_dir.join("config.worktree"), Some(&self.git_dir), environment)?;
        }
        Ok(())
    }

    pub fn ignores_case(&self) -> bool {
        self.config.ignores_case
    }

    /// The directory with the `.git` is then no checkout, and only holds the repository's worktrees.
    pub fn is_bare(&self) -> bool {
        self.config.is_bare && self.git_dir == self.common_dir
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub fn info_exclude(&self) -> PathBuf {
        self.common_dir.join("info/exclude")
    }

    /// `core.excludesFile`, if the repository's own configuration sets it.
    pub fn excludes_file(&self) -> Option<&Path> {
        self.config.excludes_file.as_deref()
    }

    /// `None` in a repository to which nothing has been added yet.
    pub fn index(&self, root: &Root) -> Result<Option<IndexFile>, Damaged> {
        IndexFile::open(root, &self.git_dir, self.config.hash, self.config.ignores_case)
    }
}

/// Where the user's global excludes are. A damaged configuration counts for as much of it as could be read.
pub fn global_excludes_file(root: &Root, git_dir: Option<&Path>, environment: &Environment) -> Option<PathBuf> {
    let in_home = |name: &str| environment.home.as_ref().map(|home| home.join(name));
    let folder = environment.config_home.clone().or_else(|| in_home(".config")).map(|folder| folder.join("git"));
    let files = match &environment.global_config {
        Some(chosen) => [Some(chosen.clone()), None],
        None => [folder.as_ref().map(|folder| folder.join("config")), in_home(".gitconfig")],
    };
    let mut config = Config::default();
    for file in files.iter().flatten() {
        _ = config.add(root, file, git_dir, environment);
    }
    config.excludes_file.or_else(|| Some(folder?.join("ignore")))
}

/// One of git's small files. `None` if it is missing or denied.
pub fn read(root: &Root, path: &Path) -> Result<Option<Vec<u8>>, Damaged> {
    root.read_anywhere(path, limits::IGNORE_FILE_BYTES).map_err(|_| Damaged)
}

/// The path on the first line of a file in `directory`.
fn path_in(directory: &Path, text: &[u8]) -> PathBuf {
    directory.join(platform::os_name(text.lines().next().unwrap_or_default().trim_ascii()))
}
