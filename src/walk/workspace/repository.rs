//! Enters a git repository: its rules replace those of the one around it and, with `git`, its index comes into play.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Context, Inherited};
use crate::cache::Memo;
use crate::error::Reason;
use crate::git::{self, Absence, Damaged, DotGit, IndexFile, MaybeAbsent, Tracked};
use crate::ignore::{Origin, Rank, fingerprint, parse};
use crate::page::Notice;
use crate::text::fold;
use crate::walk::Note;

static INDEXES: Memo<Tracked> = Memo::new();

/// The repository that a directory lies in.
#[derive(Clone)]
pub struct Checkout {
    /// Absent if there is no checkout here, only a bare repository beside its worktrees.
    common_dir: Option<PathBuf>,
    pub ignores_case: bool,
    composes_names: bool,
    pub tracked: Option<Arc<Tracked>>,
    /// Where its work tree starts.
    pub origin: Origin,
}

impl Checkout {
    /// `directory` is the path of the entry's parent from the root.
    pub fn tracks(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        let [start, rest] = self.origin.relative(directory);
        let (Some(tracked), path) = (&self.tracked, [start, rest, name].concat()) else { return false };
        // An index that was also written on Linux can hold either form.
        (self.composes_names && !path.is_ascii() && tracked.holds(fold(&path, false).into_owned(), is_directory))
            || tracked.holds(path, is_directory)
    }

    pub fn maybe_absent_in(&self, directory: &[u8]) -> &[MaybeAbsent] {
        self.tracked.as_ref().map_or(&[], |tracked| tracked.absent.of(self.origin.relative(directory)))
    }
}

/// Whether the directory `top`, which has a `.git`, is another worktree of the repository that the walk is in.
pub(super) fn is_other_worktree(top: &Path, inherited: &Inherited, context: Context) -> bool {
    inherited.checkout.as_ref().and_then(|around| around.common_dir.as_ref()).is_some_and(|common_dir| {
        matches!(DotGit::of(&context.tree.sandbox.root, top), DotGit::Repository(inner) if inner.common_dir == *common_dir)
    })
}

/// For a workspace with `git`. `top` has a `.git`. `depth` is the length of its path as the chain spells it, and `shown` is
/// that path as results spell it.
pub(super) fn enter(
    top: &Path,
    depth: usize,
    shown: &str,
    inherited: &mut Inherited,
    context: Context,
    note: Note<Notice>,
) {
    let (root, origin) = (&context.tree.sandbox.root, Origin::Inside(depth));
    let mut repository = match DotGit::of(root, top) {
        DotGit::Repository(repository) => repository,
        DotGit::Denied => {
            inherited.chain.enter_repository();
            inherited.checkout = None;
            return add_global_excludes(top, depth, inherited, context);
        }
        DotGit::Dangling if context.query.paging.hints => {
            return note(Notice::Absent(format!("{shown}.git"), Absence::Repository));
        }
        DotGit::Dangling | DotGit::Other => return,
    };
    inherited.chain.enter_repository();
    let mut report_damage = |name: &str| note(Notice::Skipped(format!("{shown}.git/{name}"), Reason::Unreadable));
    if repository.read_config(root, &context.setup.environment).is_err() {
        report_damage("config");
    }
    let (ignores_case, composes_names, mut tracked) = (repository.ignores_case(), repository.composes_names(), None);
    inherited.chain.set_composes_names(composes_names);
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
            Err(Damaged) => report_damage("index"),
        }
    }
    let common_dir = (!repository.is_bare()).then_some(repository.common_dir);
    inherited.checkout = Some(Arc::new(Checkout { common_dir, ignores_case, composes_names, tracked, origin }));
}

/// Adds the user's global excludes, if the workspace wants them, where no repository's configuration is read.
pub(super) fn add_global_excludes(top: &Path, depth: usize, inherited: &mut Inherited, context: Context) {
    let file = global_excludes_file(None, context).filter(|_| !context.query.visibility.ignored);
    if let Some(text) = file.and_then(|file| git::read(&context.tree.sandbox.root, &top.join(file)).ok().flatten()) {
        inherited.chain.push(parse(&text, Rank::GitGlobal, false), Rank::GitGlobal, Origin::Inside(depth));
    }
}

fn global_excludes_file(git_dir: Option<&Path>, context: Context) -> Option<PathBuf> {
    let setup = &context.setup;
    setup.global_excludes.then(|| git::global_excludes_file(&context.tree.sandbox.root, git_dir, &setup.environment))?
}

/// A large index takes milliseconds to read, so it is remembered by its stamp and its checksum.
fn paths_in(mut index: IndexFile, context: Context) -> Result<Arc<Tracked>, Damaged> {
    let (cache, stat, checksum) = (context.setup.cache, index.stat(), index.checksum()?);
    let is_identified =
        checksum.0.iter().any(|&byte| byte != 0) || (context.tree.cache.is_some() && cache.is_settled(&stat));
    let key = (cache.remembers() && is_identified).then(|| fingerprint((stat, checksum)));
    if let Some(tracked) = key.and_then(|key| INDEXES.get(key)) {
        return Ok(tracked);
    }
    let tracked = Arc::new(index.read(&context.tree.sandbox.root)?);
    if let Some(key) = key {
        INDEXES.keep(key, &tracked, tracked.bytes());
    }
    Ok(tracked)
}
