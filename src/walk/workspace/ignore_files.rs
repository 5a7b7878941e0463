//! Finds and reads the ignore files that are in force in a directory.

use std::path::Path;
use std::sync::Arc;

use super::{Context, Inherited, repository};
use crate::error::{Halt, Reason};
use crate::git;
use crate::ignore::{Chain, Origin, Rank, parse};
use crate::page::Notice;
use crate::platform::{self, Kind};
use crate::sandbox::{Opener, Root, outside, subdirectory};
use crate::walk::{ListedDir, Note, display};

/// The ignore files of a directory that could not be read, by their index in its listing.
pub type Unread = Vec<(usize, Reason)>;

/// What a root inherits from the repository around it, and from the workspace. `shown` is its path in results.
pub(super) fn above_root(given: &Root, shown: &[u8], context: Context, note: Note<Notice>) -> Inherited {
    let (root, mut inherited) = (&given.real, Inherited::default());
    let sees_ignored = context.query.visibility.ignored;
    if sees_ignored && !context.setup.git {
        return inherited;
    }
    let top = if context.setup.git {
        git::work_tree_around(given, &context.setup.environment)
    } else {
        root.ancestors().find(|directory| outside::is_repository(directory))
    };
    // Entering a repository replaces these, but its `.git` may lead nowhere.
    if let Some(top) = top.filter(|top| top != root) {
        repository::add_global_excludes(top, 0, &mut inherited, context);
        descend_from(top, (root, shown), &mut inherited, context, note);
    } else {
        repository::add_global_excludes(root, shown.len(), &mut inherited, context);
    }
    if !sees_ignored {
        inherited.chain.push(Arc::clone(&context.setup.ignore.rules), Rank::Option, Origin::Inside(shown.len()));
    }
    inherited
}

/// Takes in the rules on the way from the top of a repository down to the root.
fn descend_from(
    top: &Path,
    (root, shown): (&Path, &[u8]),
    inherited: &mut Inherited,
    context: Context,
    note: Note<Notice>,
) {
    let names: Vec<_> = root.iter().skip(top.iter().count()).collect();
    if context.setup.git {
        repository::enter(top, 0, &display(shown, &b"../".repeat(names.len())), inherited, context, note);
    } else {
        let of_linked_checkout = || outside::linked_exclude(top, &outside::read(top, ".git")?);
        let exclude = outside::read(&top.join(".git/info"), "exclude").or_else(of_linked_checkout);
        enter_without_git(top, 0, exclude, inherited, context);
    }
    let (mut directory, mut path, mut is_ignored) = (top.to_owned(), Vec::new(), context.query.visibility.ignored);
    for next in names {
        if !is_ignored {
            add_from_outside(&directory, path.len(), inherited, context);
        }
        is_ignored |= inherited.chain.ignores(&path, next.as_encoded_bytes(), true);
        directory.push(next);
        path = subdirectory(&path, next.as_encoded_bytes());
    }
    // Naming overrides hiding: an ignored root drops the rules from above it.
    inherited.chain = if is_ignored { Chain::default() } else { inherited.chain.seen_from(&path, shown.len()) };
    if let Some(checkout) = &mut inherited.checkout {
        Arc::make_mut(checkout).origin = Origin::Above(path.into(), shown.len());
    }
}

/// Adds the ignore files of a directory above the root, whose path from the top has the length `depth`.
fn add_from_outside(directory: &Path, depth: usize, inherited: &mut Inherited, context: Context) {
    let read = outside::reader(directory);
    for (name, rank) in &context.setup.ignore.files {
        if let Some(text) = read(name) {
            inherited.chain.push(parse(&text, *rank, inherited.git_ignores_case()), *rank, Origin::Inside(depth));
        }
    }
}

/// Without `git`, all that counts of a repository is its `info/exclude`.
fn enter_without_git(top: &Path, depth: usize, exclude: Option<Vec<u8>>, inherited: &mut Inherited, context: Context) {
    inherited.chain.enter_repository();
    repository::add_global_excludes(top, depth, inherited, context);
    let rules = parse(&exclude.unwrap_or_default(), Rank::GitExclude, false);
    inherited.chain.push(rules, Rank::GitExclude, Origin::Inside(depth));
}

/// Enters the repository whose `.git` is at `index` in `dir`.
pub(super) fn add_repository(
    inherited: &mut Inherited,
    dir: &ListedDir,
    index: usize,
    context: Context,
    opener: &mut Opener,
    note: Note<Notice>,
) {
    let top = dir.absolute(context.tree);
    if context.setup.git {
        repository::enter(&top, dir.path.len(), &display(&dir.path, b""), inherited, context, note);
    } else if !context.query.visibility.ignored {
        enter_without_git(
            &top,
            dir.path.len(),
            exclude_file(dir, index, &context.tree.sandbox.root, opener),
            inherited,
            context,
        );
    }
}

/// Adds the ignore files in `dir` to the inherited rules.
pub(super) fn add(inherited: &mut Arc<Inherited>, dir: &ListedDir, context: Context, opener: &mut Opener) -> Unread {
    let mut unread = Unread::new();
    for (name, rank) in context.setup.ignore.files.iter().filter(|_| !context.query.visibility.ignored) {
        let name = name.as_bytes();
        let Some(index) = dir.listing.find(name) else { continue };
        if dir.listing.kind(index) != Kind::File || dir.denies(context.tree.deny(), name, false) {
            continue;
        }
        let ignores_case = inherited.git_ignores_case();
        let parse = |text: &[u8]| parse(text, *rank, ignores_case);
        let rules = match dir.in_cache(context.tree) {
            Some((cached, session)) => cached.rules(session, (&dir.path, name), ignores_case, opener, parse),
            None => opener.read(dir.real(), name).map(|text| parse(&text)),
        };
        match rules {
            Ok(rules) => Arc::make_mut(inherited).chain.push(rules, *rank, Origin::Inside(dir.path.len())),
            Err(Halt::Skip(reason)) => unread.push((index, reason)),
            Err(_) => {}
        }
    }
    unread
}

/// The `info/exclude` of the repository whose `.git` entry is at `index`.
fn exclude_file(dir: &ListedDir, index: usize, root: &Root, opener: &mut Opener) -> Option<Vec<u8>> {
    let mut read = |directory: &[u8], name: &[u8]| {
        let allowed = !root.deny.covers(&[directory, name].concat(), false);
        allowed.then(|| opener.read(directory, name).ok()).flatten()
    };
    match dir.listing.kind(index) {
        Kind::Dir => read(&subdirectory(dir.real(), b".git/info"), b"exclude"),
        Kind::File => {
            outside::linked_exclude(&root.real.join(platform::os_name(dir.real())), &read(dir.real(), b".git")?)
        }
        Kind::Link | Kind::Special => None,
    }
}
