//! What git knows about a work tree: where its repository is, its configuration, and the paths in its index.
//!
//! Git is never run, because a repository's configuration can start programs. Its files can point anywhere, so only
//! regular files of bounded size are read, and nothing in them is ever shown. They are read again for each call.

mod absent;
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
use crate::sandbox::{Root, canonical, outside};
pub use absent::{Absence, MaybeAbsent};
use config::Config;
pub use index::{IndexFile, Tracked};

/// The variables that git consults, as the workspace found them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Environment {
    pub home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub global_config: Option<PathBuf>,
    pub sudo_user: Option<u32>,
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

/// What an entry named `.git` turns out to be.
pub enum DotGit {
    /// It has none of its configuration yet.
    Repository(Repository),
    Denied,
    /// A file that names a repository which is not there, as when a worktree is mounted in a container.
    Dangling,
    /// Git takes it for an ordinary entry.
    Other,
}

impl DotGit {
    /// For a directory that has a `.git`.
    pub fn of(root: &Root, work_tree: &Path) -> Self {
        let dot_git = work_tree.join(".git");
        if root.denies(&dot_git) {
            return Self::Denied;
        }
        if dot_git.is_dir() {
            return Repository::open(root, &dot_git).map_or(Self::Other, Self::Repository);
        }
        let text = read(root, &dot_git).ok().flatten().unwrap_or_default();
        let Some(pointer) = text.strip_prefix(b"gitdir:") else { return Self::Other };
        Repository::open(root, &path_in(work_tree, pointer)).map_or(Self::Dangling, Self::Repository)
    }
}

/// The top of the work tree that the root lies in. Anyone may plant a `.git` in a shared directory, so git trusts one above
/// only if it is the user's, or is listed in `safe.directory`.
pub fn work_tree_around<'a>(root: &'a Root, environment: &Environment) -> Option<&'a Path> {
    let is_top =
        |directory: &&Path| outside::is_repository(directory) && !matches!(DotGit::of(root, directory), DotGit::Other);
    let top = root.real.ancestors().find(is_top)?;
    let is_own = || [top, &top.join(".git")].into_iter().all(|path| platform::is_own(path, environment.sudo_user));
    (top == root.real || is_own() || global_config(root, None, environment).is_safe(top)).then_some(top)
}

impl Repository {
    /// `None` unless it has what git looks for: a `HEAD` that names a reference or a commit, objects and references.
    fn open(root: &Root, git_dir: &Path) -> Option<Self> {
        let head = git_dir.join("HEAD");
        let is_head = |text: Vec<u8>| {
            text.starts_with(b"ref:") || text.get(..40).is_some_and(|hash| hash.iter().all(u8::is_ascii_hexdigit))
        };
        let has_head = head.is_symlink() || (head.is_file() && read(root, &head).ok()?.is_none_or(is_head));
        let common_dir = read(root, &git_dir.join("commondir"))
            .ok()?
            .map_or_else(|| git_dir.to_owned(), |line| path_in(git_dir, &line));
        (has_head && common_dir.join("objects").is_dir() && common_dir.join("refs").is_dir()).then_some(())?;
        Some(Self {
            git_dir: canonical(git_dir).ok()?,
            common_dir: canonical(&common_dir).ok()?,
            config: Config::default(),
        })
    }

    pub fn read_config(&mut self, root: &Root, environment: &Environment) -> Result<(), Damaged> {
        self.config.add_own(root, &self.common_dir.join("config"), &self.git_dir, environment)?;
        if self.config.is_per_worktree {
            self.config.add_own(root, &self.git_dir.join("config.worktree"), &self.git_dir, environment)?;
        }
        Ok(())
    }

    pub fn ignores_case(&self) -> bool {
        self.config.ignores_case
    }

    /// `core.precomposeUnicode`
    pub fn composes_names(&self) -> bool {
        self.config.composes_names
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

/// Where the user's global excludes are.
pub fn global_excludes_file(root: &Root, git_dir: Option<&Path>, environment: &Environment) -> Option<PathBuf> {
    global_config(root, git_dir, environment).excludes_file.or_else(|| Some(user_folder(environment)?.join("ignore")))
}

/// A damaged configuration counts for as much of it as could be read.
fn global_config(root: &Root, git_dir: Option<&Path>, environment: &Environment) -> Config {
    let files = match &environment.global_config {
        Some(chosen) => [Some(chosen.clone()), None],
        None => [
            user_folder(environment).map(|folder| folder.join("config")),
            environment.home.as_ref().map(|home| home.join(".gitconfig")),
        ],
    };
    let mut config = Config::default();
    for file in files.iter().flatten() {
        _ = config.add(root, file, git_dir, environment);
    }
    config
}

fn user_folder(environment: &Environment) -> Option<PathBuf> {
    Some(environment.config_home.clone().or_else(|| Some(environment.home.as_ref()?.join(".config")))?.join("git"))
}

/// One of git's small files. `None` if it is missing or denied.
pub fn read(root: &Root, path: &Path) -> Result<Option<Vec<u8>>, Damaged> {
    root.read_anywhere(path, limits::IGNORE_FILE_BYTES).map_err(|_| Damaged)
}

/// The path on the first line of a file in `directory`.
fn path_in(directory: &Path, text: &[u8]) -> PathBuf {
    directory.join(platform::os_name(text.lines().next().unwrap_or_default().trim_ascii()))
}
