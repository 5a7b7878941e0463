//! Finds and reads the ignore files that ripgrep would. A confined call reads none that is outside its root or denied.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::command::{Command, Flags};
use super::printed::Notice;
use crate::cache::Memo;
use crate::git;
use crate::ignore::ripgrep::IgnoreFile;
use crate::ignore::{Chain, Origin, Rank, RuleSet, fingerprint};
use crate::platform::{self, Kind};
use crate::sandbox::{Opener, PathResolver, subdirectory};
use crate::walk::{ListedDir, Note, Setup, Tree};

const REPOSITORY_MARKS: [&str; 2] = [".git", ".jj"];

static COMPILED: Memo<IgnoreFile> = Memo::new();

/// What is in force in one directory.
#[derive(Clone)]
pub struct IgnoreRules {
    pub chain: Chain,
    in_repository: bool,
    /// The user's global excludes, which count only in a repository.
    global: Option<Arc<IgnoreFile>>,
}

pub struct IgnoreFiles<'a> {
    pub command: &'a Command,
    pub setup: &'a Setup,
    pub tree: &'a Tree,
}

impl IgnoreFiles<'_> {
    /// The rules from outside the directory `real`. Its entries are printed after `shown`.
    pub fn above(&self, real: &Path, shown: &[u8], note: Note<Notice>) -> IgnoreRules {
        let (Command { flags, resolver, filters, .. }, sandbox) = (self.command, &self.tree.sandbox);
        let wants_global = !(flags.no_ignore_vcs || flags.no_ignore_global || resolver.is_confined);
        let global =
            wants_global.then(|| git::global_excludes_file(&sandbox.root, None, &self.setup.environment)).flatten();
        let global = global.and_then(|path| self.read(&path)).map(|text| self.compile(&text));
        let mut rules = IgnoreRules { chain: filters.chain.clone(), in_repository: false, global };
        if flags.no_require_git {
            self.enter_repository(&mut rules);
        }
        for directory in real.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            let has = |name| PathResolver::exists(&directory.join(name));
            let is_repository = !flags.no_ignore_vcs && REPOSITORY_MARKS.into_iter().any(has);
            if is_repository && !flags.no_require_git {
                self.enter_repository(&mut rules);
            }
            if flags.no_ignore_parent || (resolver.is_confined && sandbox.inside(directory).is_none()) {
                continue;
            }
            let files = names(flags, rules.in_repository).map(|(name, rank)| (directory.join(name), rank));
            let exclude = is_repository.then(|| self.exclude_file(directory)).flatten();
            for (path, rank) in files.chain(exclude.map(|path| (path, Rank::GitExclude))) {
                let Some(file) = self.read(&path).map(|text| self.compile(&text)) else { continue };
                // Above the search, ripgrep takes a bad line for an error.
                file.faults.iter().for_each(|fault| note(Notice::Error(format!("{}: {fault}", path.display()))));
                let below = real.iter().skip(directory.iter().count());
                let prefix = below.fold(Vec::new(), |prefix, name| subdirectory(&prefix, name.as_encoded_bytes()));
                rules.chain.push(RuleSet::Ripgrep(file), rank, Origin::Above(prefix.into(), shown.len()));
            }
        }
        rules
    }

    /// Adds the rules of a listed directory.
    pub fn add(&self, rules: &mut IgnoreRules, dir: &ListedDir, opener: &mut Opener, note: Note<Notice>) {
        let (flags, find) = (&self.command.flags, |name: &str| dir.listing.find(name.as_bytes()));
        let is_repository = !flags.no_ignore_vcs && REPOSITORY_MARKS.into_iter().any(|name| find(name).is_some());
        if is_repository && !flags.no_require_git {
            self.enter_repository(rules);
        }
        let files = names(flags, rules.in_repository);
        let mut add = |text: Option<Vec<u8>>, name: &str, rank| {
            let Some(file) = text.map(|text| self.compile(&text)) else { return };
            file.faults
                .iter()
                .for_each(|fault| note(Notice::Warning(format!("{}{name}: {fault}", dir.path.to_str_lossy()))));
            rules.chain.push(RuleSet::Ripgrep(file), rank, Origin::Inside(dir.path.len()));
        };
        for (name, rank) in files {
            let text = match find(name).map(|index| dir.listing.kind(index)) {
                Some(Kind::File) if !self.tree.deny().hides(dir.real(), name.as_bytes(), false) => {
                    opener.read(dir.real(), name.as_bytes()).ok()
                }
                Some(Kind::Link) => self.read(&dir.absolute(self.tree).join(name)),
                _ => None,
            };
            add(text, name, rank);
        }
        if is_repository && let Some(path) = self.exclude_file(&dir.absolute(self.tree)) {
            add(self.read(&path), ".git/info/exclude", Rank::GitExclude);
        }
    }

    fn enter_repository(&self, rules: &mut IgnoreRules) {
        rules.in_repository = true;
        rules.chain.enter_repository();
        if let Some(global) = rules.global.clone() {
            rules.chain.push(
                RuleSet::Ripgrep(global),
                Rank::GitGlobal,
                Origin::working_directory(&self.command.resolver.cwd),
            );
        }
    }

    /// In a linked worktree, `.git` is a file, and leads to the rules that all the worktrees share.
    fn exclude_file(&self, top: &Path) -> Option<PathBuf> {
        if self.command.flags.no_ignore_exclude {
            return None;
        }
        let first_line = |text: &[u8]| PathBuf::from(&*platform::os_name(text.lines().next().unwrap_or_default()));
        let mut git = top.join(".git");
        if let Some(pointer) = self.read(&git).filter(|_| !self.command.flags.no_require_git) {
            let own = first_line(pointer.strip_prefix(b"gitdir: ")?);
            let common = |own: PathBuf| Some(own.join(first_line(&self.read(&own.join("commondir"))?)));
            // ripgrep reads a relative path from the working directory, and git from the worktree.
            git = common(own.clone()).or_else(|| common(top.join(own)))?;
        }
        Some(git.join("info/exclude"))
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.command.resolver.read(&self.tree.sandbox, path).ok()
    }

    fn compile(&self, text: &[u8]) -> Arc<IgnoreFile> {
        let ignores_case = self.command.flags.ignore_file_case_insensitive;
        let key = self.setup.cache.remembers().then(|| fingerprint((text, ignores_case)));
        key.and_then(|key| COMPILED.get(key)).unwrap_or_else(|| {
            let file = Arc::new(IgnoreFile::new(text, ignores_case));
            key.inspect(|&key| COMPILED.keep(key, &file, file.bytes()));
            file
        })
    }
}

/// The ignore files that count in a directory.
fn names(flags: &Flags, in_repository: bool) -> impl Iterator<Item = (&'static str, Rank)> + use<> {
    let all = [
        (".rgignore", Rank::Other(2), !flags.no_ignore_dot),
        (".ignore", Rank::Other(1), !flags.no_ignore_dot),
        (".gitignore", Rank::Gitignore, !flags.no_ignore_vcs && in_repository),
    ];
    all.into_iter().filter_map(|(name, rank, counts)| counts.then_some((name, rank)))
}
