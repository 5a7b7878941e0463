//! Finds and reads the ignore files that ripgrep would. A confined call reads none that is outside its root or denied.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::{Note, note};
use crate::cache::Memo;
use crate::git;
use crate::ignore::fingerprint;
use crate::ignore::ripgrep::{Anchor, Chain, IgnoreFile, Source};
use crate::platform::{self, Kind};
use crate::query::ripgrep::{Command, Flags};
use crate::sandbox::{Opener, Reach, subdirectory};
use crate::search::context::Context;
use crate::search::listed::ListedDir;
use crate::search::output::Output;

const REPOSITORY_MARKS: [&str; 2] = [".git", ".jj"];

static COMPILED: Memo<IgnoreFile> = Memo::new();

pub struct IgnoreFiles<'a> {
    pub command: &'a Command,
    pub context: &'a Context,
}

impl IgnoreFiles<'_> {
    /// The rules from outside the directory `real`. Its entries are printed after `shown`.
    pub fn above(&self, real: &Path, shown: &[u8], output: &mut Output) -> Chain {
        let Command { flags, reach, filters, .. } = self.command;
        let mut chain = filters.chain.clone();
        if flags.no_require_git {
            chain.enter_repository();
        }
        if !(flags.no_ignore_vcs || flags.no_ignore_global || reach.is_confined)
            && let Some(path) =
                git::global_excludes_file(&self.context.sandbox.root, None, &self.context.setup.environment)
            && let Some(text) = self.read(&path)
        {
            chain.push(self.compile(&text), Source::Global, Anchor::working_directory(&reach.cwd));
        }
        for directory in real.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            let has = |name| Reach::exists(&directory.join(name));
            let is_repository = !flags.no_ignore_vcs && REPOSITORY_MARKS.into_iter().any(has);
            if is_repository && !flags.no_require_git {
                chain.enter_repository();
            }
            if flags.no_ignore_parent || (reach.is_confined && self.context.sandbox.inside(directory).is_none()) {
                continue;
            }
            let files = names(flags, chain.in_repository).map(|(name, source)| (directory.join(name), source));
            let exclude = is_repository.then(|| self.exclude_file(directory)).flatten();
            for (path, source) in files.chain(exclude.map(|path| (path, Source::GitExclude))) {
                let Some(file) = self.read(&path).map(|text| self.compile(&text)) else { continue };
                // Above the search, ripgrep takes a bad line for an error.
                file.faults.iter().for_each(|fault| note(Note::Error(format!("{}: {fault}", path.display())), output));
                let below = real.iter().skip(directory.iter().count());
                let prefix = below.fold(Vec::new(), |prefix, name| subdirectory(&prefix, name.as_encoded_bytes()));
                chain.push(file, source, Anchor::Directory { skip: shown.len(), prefix });
            }
        }
        chain
    }

    /// Adds the rules of a listed directory.
    pub fn add(&self, chain: &mut Arc<Chain>, dir: &ListedDir, opener: &mut Opener, output: &mut Output) {
        let (flags, find) = (&self.command.flags, |name: &str| dir.listing.find(name.as_bytes()));
        let is_repository = !flags.no_ignore_vcs && REPOSITORY_MARKS.into_iter().any(|name| find(name).is_some());
        if is_repository && !flags.no_require_git {
            Arc::make_mut(chain).enter_repository();
        }
        let files = names(flags, chain.in_repository);
        let mut add = |text: Option<Vec<u8>>, name: &str, source| {
            let Some(file) = text.map(|text| self.compile(&text)) else { return };
            let warning = |fault| Note::Warning(format!("{}{name}: {fault}", dir.path.to_str_lossy()));
            file.faults.iter().for_each(|fault| note(warning(fault), output));
            Arc::make_mut(chain).push(file, source, Anchor::Directory { skip: dir.path.len(), prefix: Vec::new() });
        };
        for (name, source) in files {
            let text = match find(name).map(|index| dir.listing.kind(index)) {
                Some(Kind::File) if !self.context.deny().hides(dir.real(), name.as_bytes(), false) => {
                    opener.read(dir.real(), name.as_bytes()).ok()
                }
                Some(Kind::Link) => self.read(&dir.absolute(self.context).join(name)),
                _ => None,
            };
            add(text, name, source);
        }
        if is_repository && let Some(path) = self.exclude_file(&dir.absolute(self.context)) {
            add(self.read(&path), ".git/info/exclude", Source::GitExclude);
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
        self.command.reach.read(&self.context.sandbox, path).ok()
    }

    fn compile(&self, text: &[u8]) -> Arc<IgnoreFile> {
        let ignores_case = self.command.flags.ignore_file_case_insensitive;
        let key = self.context.setup.cache.remembers().then(|| fingerprint((text, ignores_case)));
        key.and_then(|key| COMPILED.get(key)).unwrap_or_else(|| {
            let file = Arc::new(IgnoreFile::new(text, ignores_case));
            key.inspect(|&key| COMPILED.keep(key, &file, file.bytes()));
            file
        })
    }
}

/// The ignore files that count in a directory.
fn names(flags: &Flags, in_repository: bool) -> impl Iterator<Item = (&'static str, Source)> + use<> {
    let all = [
        (".rgignore", Source::Rgignore, !flags.no_ignore_dot),
        (".ignore", Source::Ignore, !flags.no_ignore_dot),
        (".gitignore", Source::Gitignore, !flags.no_ignore_vcs && in_repository),
    ];
    all.into_iter().filter_map(|(name, source, counts)| counts.then_some((name, source)))
}
