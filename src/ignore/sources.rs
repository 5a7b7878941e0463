//! Which files hold ignore rules, and the chain that they make in each directory.

use std::path::Path;
use std::sync::Arc;

use super::chain::{Chain, Origin, Rank};
use super::rules::{Dialect, Rules};
use crate::error::{Halt, Reason};
use crate::platform::{self, Kind};
use crate::query::Query;
use crate::sandbox::{Opener, Root, outside, subdirectory};
use crate::walk::Folder;

pub struct Sources {
    /// Weakest first.
    files: Vec<(String, Rank)>,
    /// The `ignoreRules` option.
    rules: Arc<Rules>,
}

impl Sources {
    pub fn new(extra_files: &[String], rules: &[String]) -> Self {
        let mut files = vec![(".gitignore".to_owned(), Rank::Gitignore)];
        for name in [".ignore", ".rgignore"].into_iter().chain(extra_files.iter().map(String::as_str)) {
            if files.iter().all(|(known, _)| known != name) {
                files.push((name.to_owned(), Rank::Other(files.len())));
            }
        }
        Self { files, rules: Arc::new(Rules::parse(rules.join("\n").as_bytes(), Dialect::Git)) }
    }

    /// The entries of a directory that can change its chain.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().map(|(name, _)| name.as_bytes()).chain([b".git".as_slice()])
    }

    /// The chain that the root inherits.
    pub fn above(&self, root: &Root) -> Chain {
        let mut chain = self.repository_around(&root.real).unwrap_or_default();
        chain.push(Arc::clone(&self.rules), Rank::Option, Origin::Inside(0));
        chain
    }

    fn repository_around(&self, root: &Path) -> Option<Chain> {
        let top = root.ancestors().find(|directory| outside::is_repository(directory)).filter(|&top| top != root)?;
        let mut chain = Chain::default();
        let exclude = match outside::read(top, ".git") {
            Some(pointer) => outside::linked_exclude(top, &pointer),
            None => outside::read(&top.join(".git/info"), "exclude"),
        };
        chain.push(parse(&exclude.unwrap_or_default(), Rank::GitExclude), Rank::GitExclude, Origin::Inside(0));
        let (mut directory, mut path) = (top.to_owned(), Vec::new());
        for next in root.strip_prefix(top).ok()? {
            for (name, rank) in &self.files {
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

    /// Adds the ignore files in `folder` to `chain`. Returns those that could not be read, by index.
    pub fn extend(
        &self,
        chain: &mut Chain,
        folder: &Folder,
        query: &Query,
        opener: &mut Opener,
    ) -> Vec<(usize, Reason)> {
        let root = &query.engine.root;
        let origin = || Origin::Inside(folder.path.len());
        if let Some(index) = folder.listing.find(b".git") {
            chain.enter_repository();
            let exclude = exclude_file(folder, index, root, opener).unwrap_or_default();
            chain.push(parse(&exclude, Rank::GitExclude), Rank::GitExclude, origin());
        }
        let mut failed = Vec::new();
        for (name, rank) in &self.files {
            let Some(index) = folder.listing.find(name.as_bytes()) else { continue };
            if folder.listing.kind(index) != Kind::File || folder.denies(&root.deny, name.as_bytes(), false) {
                continue;
            }
            let (name, parse) = (name.as_bytes(), |text: &[u8]| parse(text, *rank));
            let rules = match folder.cached(query) {
                Some((known, session)) => known.rules(session, (&folder.path, name), opener, parse),
                None => opener.read(folder.real(), name).map(|text| parse(&text)),
            };
            match rules {
                Ok(rules) => chain.push(rules, *rank, origin()),
                Err(Halt::Skip(reason)) => failed.push((index, reason)),
                Err(_) => {}
            }
        }
        failed
    }
}

fn parse(text: &[u8], rank: Rank) -> Arc<Rules> {
    Arc::new(Rules::parse(text, if matches!(rank, Rank::Other(_)) { Dialect::Ripgrep } else { Dialect::Git }))
}

/// The `info/exclude` of the repository whose `.git` entry is at `index`.
fn exclude_file(folder: &Folder, index: usize, root: &Root, opener: &mut Opener) -> Option<Vec<u8>> {
    let mut read = |directory: &[u8], name: &[u8]| {
        let allowed = !root.deny.covers(&[directory, name].concat(), false);
        allowed.then(|| opener.read(directory, name).ok()).flatten()
    };
    match folder.listing.kind(index) {
        Kind::Dir => read(&subdirectory(folder.real(), b".git/info"), b"exclude"),
        Kind::File => {
            outside::linked_exclude(&root.real.join(platform::os_name(folder.real())), &read(folder.real(), b".git")?)
        }
        Kind::Link | Kind::Special => None,
    }
}
