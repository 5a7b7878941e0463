//! Which files hold ignore rules for a workspace, and the rules that it adds itself.

use std::sync::Arc;

use super::chain::Rank;
use super::rules::{Dialect, Rules};

pub struct IgnoreSettings {
    /// The names of the ignore files, weakest first.
    pub files: Vec<(String, Rank)>,
    /// The `ignoreRules` option.
    pub rules: Arc<Rules>,
}

impl IgnoreSettings {
    pub fn new(extra_files: &[String], rules: &[String]) -> Self {
        let mut files = vec![(".gitignore".to_owned(), Rank::Gitignore)];
        for name in [".ignore", ".rgignore"].into_iter().chain(extra_files.iter().map(String::as_str)) {
            if files.iter().all(|(known, _)| known != name) {
                files.push((name.to_owned(), Rank::Other(files.len())));
            }
        }
        Self { files, rules: parse(rules.join("\n").as_bytes(), Rank::Option, false) }
    }

    /// The entries of a directory that can change the rules in force there.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().map(|(name, _)| name.as_bytes()).chain([b".git".as_slice()])
    }
}

/// Reads an ignore file as the program that it belongs to would. `git_ignores_case` is `core.ignoreCase`.
pub fn parse(text: &[u8], rank: Rank, git_ignores_case: bool) -> Arc<Rules> {
    Arc::new(match rank {
        Rank::Other(_) => Rules::parse(text, Dialect::Ripgrep),
        _ if git_ignores_case => Rules::ignoring_case(text),
        _ => Rules::parse(text, Dialect::Git),
    })
}
