//! The ignore rules in force in one directory.
//!
//! A directory starts with its parent's chain, and adds a layer for each ignore file that it holds. The layers are
//! kept strongest first, and the first one with a rule that matches an entry decides whether it is ignored.

use std::path::Path;
use std::sync::Arc;

use smallvec::SmallVec;

use super::ripgrep::IgnoreFile;
use super::rules::{Dialect, Name, Rules};
use crate::text::fold;

/// As in ripgrep, the kind of file decides first, and depth only among files of one kind. Higher wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The `ignoreRules` option, or ripgrep's `--ignore-file`.
    Option,
    /// `core.excludesFile`
    GitGlobal,
    /// `.git/info/exclude`
    GitExclude,
    Gitignore,
    /// `.ignore`, `.rgignore`, then the caller's names.
    Other(usize),
    /// Stands for a directory above that git ignores, and that is entered only for the files that it tracks.
    IgnoredParent,
}

impl Rank {
    fn is_gits(self) -> bool {
        matches!(self, Self::GitGlobal | Self::GitExclude | Self::Gitignore | Self::IgnoredParent)
    }
}

/// Where an ignore file lies.
#[derive(Clone, Hash)]
pub enum Origin {
    /// In the root or below: the length of its directory's path from the root. Cutting that many bytes off a deeper
    /// path makes it relative to the ignore file.
    Inside(usize),
    /// Above the start of the search: the path from its directory down to that start, and the length of the start's own
    /// path. That is 0 unless it is one of several roots, or a path that ripgrep was given.
    Above(Arc<[u8]>, usize),
    /// In ripgrep's working directory, whose absolute path this is. A path loses that start if it has it.
    WorkingDirectory(Arc<[u8]>),
}

impl Origin {
    pub fn working_directory(cwd: &Path) -> Self {
        Self::WorkingDirectory(cwd.join("").as_os_str().as_encoded_bytes().into())
    }

    /// The path from here to `directory`, which is given from the root. It comes in two parts, to be read as one.
    pub fn relative<'a>(&'a self, directory: &'a [u8]) -> [&'a [u8]; 2] {
        match self {
            Self::Inside(length) => [b"", &directory[*length..]],
            Self::Above(prefix, length) => [prefix, &directory[*length..]],
            Self::WorkingDirectory(start) => [b"", directory.strip_prefix(&**start).unwrap_or(directory)],
        }
    }
}

/// The rules of one ignore file.
#[derive(Clone)]
pub enum RuleSet {
    Own(Arc<Rules>),
    Ripgrep(Arc<IgnoreFile>),
}

impl RuleSet {
    fn is_empty(&self) -> bool {
        match self {
            Self::Own(rules) => rules.is_empty(),
            Self::Ripgrep(file) => file.is_empty(),
        }
    }

    fn fingerprint(&self) -> u64 {
        match self {
            Self::Own(rules) => rules.fingerprint,
            Self::Ripgrep(file) => file.fingerprint,
        }
    }
}

impl From<Arc<Rules>> for RuleSet {
    fn from(rules: Arc<Rules>) -> Self {
        Self::Own(rules)
    }
}

#[derive(Clone)]
struct Layer {
    rules: RuleSet,
    rank: Rank,
    origin: Origin,
}

/// Cheap to clone, because most directories add nothing to their parent's. Strongest layer first.
#[derive(Clone, Default)]
pub struct Chain {
    layers: Option<Arc<[Layer]>>,
    /// Git's rules see names with their accents composed, as under `core.precomposeUnicode`.
    composes_names: bool,
    /// A hash of all the layers, by which the cache tells whether its verdicts still hold.
    pub fingerprint: u64,
}

impl Chain {
    fn with_layers(&self, layers: Arc<[Layer]>) -> Self {
        let add = |sum, layer: &Layer| super::fingerprint((sum, layer.rules.fingerprint(), &layer.origin));
        Self { fingerprint: layers.iter().fold(self.composes_names.into(), add), layers: Some(layers), ..*self }
    }

    pub fn set_composes_names(&mut self, composes_names: bool) {
        self.composes_names = composes_names;
        *self = self.with_layers(self.layers().into());
    }

    fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.layers().is_empty()
    }

    /// Adds a file that is deeper than all those before it.
    pub fn push(&mut self, rules: impl Into<RuleSet>, rank: Rank, origin: Origin) {
        let rules = rules.into();
        if !rules.is_empty() {
            let mut layers = self.layers().to_vec();
            layers.insert(layers.partition_point(|layer| layer.rank > rank), Layer { rules, rank, origin });
            *self = self.with_layers(layers.into());
        }
    }

    /// Drops git's rules, which do not reach into a nested repository.
    pub fn enter_repository(&mut self) {
        let kept = self.layers().iter().filter(|layer| !layer.rank.is_gits());
        *self = self.with_layers(kept.cloned().collect());
    }

    /// For the inside of a directory that git ignores. As in git, no rule below it can bring anything back.
    pub fn enter_ignored(&mut self) {
        if self.layers().first().is_none_or(|strongest| strongest.rank != Rank::IgnoredParent) {
            self.push(Arc::new(Rules::parse(b"*", Dialect::Git)), Rank::IgnoredParent, Origin::Inside(0));
        }
    }

    /// Converts a chain whose paths start at the top of a repository into one whose paths start at the search root.
    /// `root` is the path from that top down to the root, whose own path in results has the length `depth`.
    pub fn seen_from(&self, root: &[u8], depth: usize) -> Self {
        let rebase = |layer: &Layer| match layer.origin {
            Origin::Inside(length) => Layer { origin: Origin::Above(root[length..].into(), depth), ..layer.clone() },
            _ => layer.clone(),
        };
        self.with_layers(self.layers().iter().map(rebase).collect())
    }

    /// Whether the entry `name` is ignored. `directory` is the path of its parent from the root.
    pub fn ignores(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        !self.is_empty() && self.verdict(directory, name, is_directory) == Some(true)
    }

    /// The same, but `Some(false)` if a rule with "!" has the last word, and `None` if no rule matches.
    pub fn verdict(&self, directory: &[u8], name: &[u8], is_directory: bool) -> Option<bool> {
        self.judge(self.layers().iter(), directory, name, is_directory)
    }

    /// The same without git's rules, which do not apply to what it tracks.
    pub fn ignores_tracked(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        self.judge(self.layers().iter().filter(|layer| !layer.rank.is_gits()), directory, name, is_directory)
            == Some(true)
    }

    fn judge<'a>(
        &self,
        mut layers: impl Iterator<Item = &'a Layer>,
        directory: &[u8],
        name: &[u8],
        is_directory: bool,
    ) -> Option<bool> {
        let as_written = Name::new(name, is_directory);
        layers.find_map(|Layer { rules, origin, rank }| {
            let parts = origin.relative(directory);
            let rules = match rules {
                RuleSet::Own(rules) => rules,
                RuleSet::Ripgrep(file) => return file.ignores(&[parts[0], parts[1], name].concat(), is_directory),
            };
            let composes =
                self.composes_names && rank.is_gits() && !(name.is_ascii() && parts.iter().all(|part| part.is_ascii()));
            if !rules.ignores_case && !composes {
                return rules.ignores(parts, &as_written);
            }
            let [start, rest, name] = [parts[0], parts[1], name].map(|text| {
                let mut respelt =
                    SmallVec::<[u8; 128]>::from_slice(&if composes { fold(text, false) } else { text.into() });
                if rules.ignores_case {
                    respelt.make_ascii_lowercase();
                }
                respelt
            });
            rules.ignores([&start, &rest], &Name::new(&name, is_directory))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Arc, Chain, Dialect, Origin, Rank, Rules};

    /// Each file is its directory, its rank and its text, from the shallowest to the deepest.
    fn chain(files: &[(&str, Rank, &str)]) -> Chain {
        let mut chain = Chain::default();
        for &(directory, rank, text) in files {
            chain.push(Arc::new(Rules::parse(text.as_bytes(), Dialect::Git)), rank, Origin::Inside(directory.len()));
        }
        chain
    }

    /// Those of the files `names` in `directory` that are ignored.
    fn ignored<'a>(chain: &Chain, directory: &str, names: &[&'a str]) -> Vec<&'a str> {
        names.iter().copied().filter(|name| chain.ignores(directory.as_bytes(), name.as_bytes(), false)).collect()
    }

    #[test]
    fn a_deeper_file_wins_over_one_of_the_same_kind() {
        let chain = chain(&[("", Rank::Gitignore, "*.log"), ("src/", Rank::Gitignore, "!/a.log")]);
        assert_eq!(ignored(&chain, "src/", &["a.log", "b.log"]), ["b.log"]);
    }

    #[test]
    fn the_kind_of_file_counts_before_its_depth() {
        let chain = chain(&[("", Rank::Other(1), "a"), ("src/", Rank::Gitignore, "!a")]);
        assert_eq!(ignored(&chain, "src/", &["a"]), ["a"]);
    }

    #[test]
    fn only_gits_rules_stop_at_a_nested_repository() {
        let mut chain = chain(&[("", Rank::GitExclude, "a"), ("", Rank::Gitignore, "b"), ("", Rank::Other(1), "c")]);
        chain.enter_repository();
        assert_eq!(ignored(&chain, "nested/", &["a", "b", "c"]), ["c"]);
    }

    #[test]
    fn rules_from_above_the_root_stay_anchored_to_their_own_directory() {
        let chain = chain(&[("", Rank::Gitignore, "/app/a\n/b")]).seen_from(b"app/", 0);
        assert_eq!(ignored(&chain, "", &["a", "b"]), ["a"]);
    }

    #[test]
    fn the_fingerprint_follows_the_rules_and_their_place() {
        let fingerprint = |directory, text| chain(&[(directory, Rank::Gitignore, text)]).fingerprint;
        assert_eq!(fingerprint("", "a"), fingerprint("", "a"));
        assert_ne!(fingerprint("", "a"), fingerprint("", "b"));
        assert_ne!(fingerprint("", "a"), fingerprint("src/", "a"));
    }
}
