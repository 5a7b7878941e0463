//! The ignore rules in force in one directory.

use std::sync::Arc;

use super::rules::{Name, Rules};

/// As in ripgrep, the kind of file decides first, and depth only among files of one kind. Higher wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Option,
    GitExclude,
    Gitignore,
    /// `.ignore`, `.rgignore`, then the caller's names.
    Other(usize),
}

/// Where an ignore file lies.
#[derive(Clone, Hash)]
pub enum Origin {
    /// In the root or below: the length of its directory's path.
    Inside(usize),
    /// Above the root: the path from its directory down to the root.
    Above(Arc<[u8]>),
}

#[derive(Clone)]
struct Layer {
    rules: Arc<Rules>,
    rank: Rank,
    origin: Origin,
}

/// Cheap to clone, because most directories add nothing to their parent's. Strongest layer first.
#[derive(Clone, Default)]
pub struct Chain {
    layers: Option<Arc<[Layer]>>,
    pub fingerprint: u64,
}

impl Chain {
    fn of(layers: Arc<[Layer]>) -> Self {
        let add = |sum, layer: &Layer| super::fingerprint((sum, layer.rules.fingerprint, &layer.origin));
        Self { fingerprint: layers.iter().fold(0, add), layers: Some(layers) }
    }

    fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.layers().is_empty()
    }

    /// Adds a file that is deeper than all those before it.
    pub fn push(&mut self, rules: Arc<Rules>, rank: Rank, origin: Origin) {
        if !rules.is_empty() {
            let mut layers = self.layers().to_vec();
            layers.insert(layers.partition_point(|layer| layer.rank > rank), Layer { rules, rank, origin });
            *self = Self::of(layers.into());
        }
    }

    /// Git's rules stop at a nested repository.
    pub fn enter_repository(&mut self) {
        let kept = self.layers().iter().filter(|layer| !matches!(layer.rank, Rank::GitExclude | Rank::Gitignore));
        *self = Self::of(kept.cloned().collect());
    }

    /// Re-bases a chain that was built from the top of a repository on the root, which lies at `root` below it.
    pub fn seen_from(&self, root: &[u8]) -> Self {
        let rebase = |layer: &Layer| match layer.origin {
            Origin::Inside(length) => Layer { origin: Origin::Above(root[length..].into()), ..layer.clone() },
            Origin::Above(_) => layer.clone(),
        };
        Self::of(self.layers().iter().map(rebase).collect())
    }

    pub fn ignores(&self, directory: &[u8], name: &[u8], is_directory: bool) -> bool {
        if self.is_empty() {
            return false;
        }
        let name = Name::new(name, is_directory);
        let verdict = self.layers().iter().find_map(|layer| match &layer.origin {
            Origin::Inside(length) => layer.rules.ignores([b"", &directory[*length..]], &name),
            Origin::Above(prefix) => layer.rules.ignores([prefix, directory], &name),
        });
        verdict == Some(true)
    }
}
