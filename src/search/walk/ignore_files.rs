//! Finds and reads the ignore files that are in force in a directory.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::Inherited;
use crate::error::{Halt, Reason};
use crate::ignore::{Chain, IgnoreSettings, Origin, Rank, parse};
use crate::platform::{self, Kind};
use crate::sandbox::{Opener, Root, outside, subdirectory};
use crate::search::context::Context;
use crate::search::listed::ListedDir;

/// The ignore files of a directory that could not be read, by their index in its listing.
pub type Unread = Vec<(usize, Reason)>;

/// The rules that the root inherits.
pub fn above_root(context: &Context) -> Chain {
    if context.query.visibility.ignored {
        return Chain::default();
    }
    let mut chain = of_repository_around(&context.sandbox.root.real, &context.ignore).unwrap_or_default();
    chain.push(Arc::clone(&context.ignore.rules), Rank::Option, Origin::Inside(0));
    chain
}

fn of_repository_around(root: &Path, settings: &IgnoreSettings) -> Option<Chain> {
    let top = root.ancestors().find(|directory| outside::is_repository(directory)).filter(|&top| top != root)?;
    let mut chain = Chain::default();
    let exclude = match outside::read(top, ".git") {
        Some(pointer) => outside::linked_exclude(top, &pointer),
        None => outside::read(&top.join(".git/info"), "exclude"),
    };
    chain.push(parse(&exclude.unwrap_or_default(), Rank::GitExclude), Rank::GitExclude, Origin::Inside(0));
    let (mut directory, mut path) = (top.to_owned(), Vec::new());
    for next in root.strip_prefix(top).ok()? {
        for (name, rank) in &settings.files {
            let text = outside::read(&directory, name).unwrap_or_default();
            chain.push(parse(&text, *rank), *rank, Origin::Inside(path.len()));
        }
        // Naming overrides hiding: an ignored root drops the rules from above it.
        if chain.ignores(&path, next.as_encoded_bytes(), true) {
            return None;
        }
        directory.push(next);
        path = subdirectory(&path, next.as_encoded_bytes());
    }
    Some(chain.seen_from(&path))
}

/// Adds the ignore files in `dir` to the inherited rules.
pub fn add(inherited: &mut Cow<Inherited>, dir: &ListedDir, context: &Context, opener: &mut Opener) -> Unread {
    let mut unread = Unread::new();
    if context.query.visibility.ignored {
        return unread;
    }
    let origin = || Origin::Inside(dir.path.len());
    if let Some(index) = dir.listing.find(b".git") {
        let chain = &mut inherited.to_mut().chain;
        chain.enter_repository();
        let exclude = exclude_file(dir, index, &context.sandbox.root, opener).unwrap_or_default();
        chain.push(parse(&exclude, Rank::GitExclude), Rank::GitExclude, origin());
    }
    for (name, rank) in &context.ignore.files {
        let (name, parse) = (name.as_bytes(), |text: &[u8]| parse(text, *rank));
        let Some(index) = dir.listing.find(name) else { continue };
        if dir.listing.kind(index) != Kind::File || dir.denies(context.deny(), name, false) {
            continue;
        }
        let rules = match dir.in_cache(context) {
            Some((cached, session)) => cached.rules(session, (&dir.path, name), opener, parse),
            None => opener.read(dir.real(), name).map(|text| parse(&text)),
        };
        match rules {
            Ok(rules) => inherited.to_mut().chain.push(rules, *rank, origin()),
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
