//! Enters a git repository: its rules replace those of the one around it and, with `git`, its index comes into play.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Inherited;
use crate::cache::Memo;
use crate::git::{self, Damaged, IndexFile, Repository, Tracked};
use crate::ignore::{Origin, Rank, fingerprint, parse};
use crate::search::context::Context;

static INDEXES: Memo<Tracked> = Memo::new();

/// The repository that a directory lies in.
#[derive(Clone)]
pub struct Checkout {
    /// Absent if there is no checkout here, only a bare repository beside its worktrees.
    common_dir: Option<PathBuf>,
    pub ignores_case: bool,
    pub tracked: Option<Arc<Tracked>>,
    /// Where its work tree starts.
    pub origin: Origin,
}

impl Checkout {
    /// `directory` is the path of the entry's parent from the root.
    pub fn tracks(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        let [start, rest] = self.origin.relative(directory);
        self.tracked.as_ref().is_some_and(|tracked| tracked.holds([start, rest, name].concat(), is_directory))
    }
}

/// Whether the directory `top`, which has a `.git`, is another worktree of the repository that the walk is in.
pub fn is_other_worktree(top: &Path, inherited: &Inherited, context: &Context) -> bool {
    inherited.checkout.as_ref().and_then(|around| around.common_dir.as_ref()).is_some_and(|common_dir| {
        Repository::open(&context.sandbox.root, top).ok().flatten().is_some_and(|inner| inner.common_dir == *common_dir)
    })
}

/// For a workspace with `git`. `top` has a `.git`, and `depth` is the length of its path as the chain spells it.
/// Returns the names of git's files that are damaged.
pub fn enter(top: &Path, depth: usize, inherited: &mut Inherited, context: &Context) -> Vec<&'static str> {
    let (root, origin) = (&context.sandbox.root, Origin::Inside(depth));
    inherited.chain.enter_repository();
    inherited.checkout = None;
    let mut repository = match Repository::open(root, top) {
        Ok(Some(repository)) => repository,
        Ok(None) => return Vec::new(),
        Err(Damaged) => return vec![".git"],
    };
    let mut damaged = Vec::new();
    if repository.read_config(root, &context.setup.environment).is_err() {
        damaged.push(".git/config");
    }
    let (ignores_case, mut tracked) = (repository.ignores_case(), None);
    if !context.query.visibility.ignored {
        let own = repository.excludes_file().map(Path::to_owned);
        let excludes = own.or_else(|| global_excludes_file(Some(repository.git_dir()), context));
        for (file, rank) in [(excludes, Rank::GitGlobal), (Some(repository.info_exclude()), Rank::GitExclude)] {
            // Git passes over such a file if it cannot read it. That can only mean that more is searched.
            let text = file.and_then(|file| git::read(root, &top.join(file)).ok().flatten());
            inherited.chain.push(parse(&text.unwrap_or_default(), rank, ignores_case), rank, origin.clone());
        }
        match repository.index(root).and_then(|index| index.map(|index| paths_in(index, context)).transpose()) {
            Ok(paths) => tracked = paths,
            Err(Damaged) => damaged.push(".git/index"),
        }
    }
    let common_dir = (!repository.is_bare()).then_some(repository.common_dir);
    inherited.checkout = Some(Arc::new(Checkout { common_dir, ignores_case, tracked, origin }));
    damaged
}

/// Adds the user's global excludes, if the workspace wants them, where no repository's configuration is read.
pub fn add_global_excludes(top: &Path, depth: usize, inherited: &mut Inherited, context: &Context) {
    let file = global_excludes_file(None, context).filter(|_| !context.query.visibility.ignored);
    if let Some(text) = file.and_then(|file| git::read(&context.sandbox.root, &top.join(file)).ok().flatten()) {
        inherited.chain.push(parse(&text, Rank::GitGlobal, false), Rank::GitGlobal, Origin::Inside(depth));
    }
}

fn global_excludes_file(git_dir: Option<&Path>, context: &Context) -> Option<PathBuf> {
    let setup = &context.setup;
    setup.global_excludes.then(|| git::global_excludes_file(&context.sandbox.root, git_dir, &setup.environment))?
}

/// A large index takes milliseconds to read, so it is remembered by its stamp and its checksum.
fn paths_in(mut index: IndexFile, context: &Context) -> Result<Arc<Tracked>, Damaged> {
    let (cache, stat, checksum) = (context.setup.cache, index.stat(), index.checksum()?);
    let is_identified =
        checksum.0.iter().any(|&byte| byte != 0) || (context.cache.is_some() && cache.is_settled(&stat));
    let key = (cache.remembers() && is_identified).then(|| fingerprint((stat, checksum)));
    if let Some(tracked) = key.and_then(|key| INDEXES.get(key)) {
        return Ok(tracked);
    }
    let tracked = Arc::new(index.read(&context.sandbox.root)?);
    if let Some(key) = key {
        INDEXES.keep(key, &tracked, tracked.bytes());
    }
    Ok(tracked)
}
