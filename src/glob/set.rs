//! Matches many globs one path segment at a time, which also tells the walk what to prune.
//!
//! The globs share a trie whose edges are segments. The walk holds a `State` for each directory: the trie nodes that
//! its path has reached. `enter` gives the state of a subdirectory, and `matches_file` judges a file. Nothing can
//! match below a directory whose state is empty, so the walk need not open it.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::extglob::Extglob;
use super::{Endings, Glob, Segment};
use crate::text::{fold, has_one_spelling};
use crate::wildcard::{Token, Wildcard};

/// Where a glob starts. The value is the index of its node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Root = 0,
    /// Each directory that the call names as `path`.
    Path = 1,
}

/// A trie of segments.
pub struct GlobSet {
    nodes: Vec<TrieNode>,
    ignore_case: bool,
}

#[derive(Default)]
struct TrieNode {
    names: BTreeMap<Vec<u8>, usize>,
    wildcards: Vec<(Wildcard, usize)>,
    extglobs: Vec<(Extglob, usize)>,
    globstar: Option<usize>,
    /// This is a `**`, so it stays active in every subdirectory.
    is_globstar: bool,
    /// No segment from the anchor to here has a wildcard.
    is_literal_path: bool,
    matches_file: bool,
    matches_directory: bool,
    /// A glob that ends in a slash ends here.
    asks_for_directory: bool,
    /// A final `**` follows.
    matches_all_below: bool,
    /// The last bytes of the file names that match a child of this node.
    endings: Endings,
}

/// The trie nodes that are active inside one directory: how far each glob has matched its path.
#[derive(Clone, Default)]
pub struct State {
    nodes: SmallVec<[usize; 2]>,
    /// Everything in here matches, at any depth.
    pub all: bool,
}

impl State {
    /// Whether nothing in this directory or below it can match.
    pub fn is_dead(&self) -> bool {
        !self.all && self.nodes.is_empty()
    }
}

impl GlobSet {
    pub fn new(ignore_case: bool) -> Self {
        let anchor = || TrieNode { is_literal_path: true, ..TrieNode::default() };
        Self { nodes: vec![anchor(), anchor()], ignore_case }
    }

    /// The set of `**` alone.
    pub fn everything() -> Self {
        let mut set = Self::new(false);
        set.nodes[Anchor::Path as usize].matches_all_below = true;
        set
    }

    /// With `and_contents`, a directory that matches brings everything in it.
    pub fn add(&mut self, anchor: Anchor, glob: Glob, and_contents: bool) {
        let Glob { mut segments, directories_only } = glob;
        let all_below = segments.last() == Some(&Segment::Globstar);
        if all_below && directories_only {
            segments.push(Segment::Wild(Wildcard::any()));
        } else if all_below {
            segments.pop();
        }
        let endings = self.endings_of(segments.last());
        let step = |(_, node), segment| (node, self.child(node, segment));
        let (parent, end) = segments.into_iter().fold((anchor as usize, anchor as usize), step);
        let node = &mut self.nodes[end];
        if all_below && !directories_only {
            node.matches_all_below = true;
        } else {
            node.matches_file |= !directories_only;
            node.matches_directory = true;
            node.asks_for_directory |= directories_only;
            node.matches_all_below |= and_contents;
            self.nodes[parent].endings = self.nodes[parent].endings | endings;
        }
    }

    fn endings_of(&self, segment: Option<&Segment>) -> Endings {
        match segment {
            Some(Segment::Name(name)) => Endings::of(&fold(name.as_bytes(), self.ignore_case)),
            Some(Segment::Wild(wildcard)) => match wildcard.tokens.last() {
                Some(Token::Text(text)) => Endings::of(text),
                _ => Endings::ANY,
            },
            Some(Segment::Extglob(extglob)) => extglob.endings(),
            _ => Endings::ANY,
        }
    }

    /// The node that `segment` leads to from `parent`, which is added if it is new.
    fn child(&mut self, parent: usize, segment: Segment) -> usize {
        let new = self.nodes.len();
        let parent = &mut self.nodes[parent];
        let node = TrieNode {
            is_globstar: segment == Segment::Globstar,
            is_literal_path: parent.is_literal_path && matches!(segment, Segment::Name(_)),
            ..TrieNode::default()
        };
        let child = match segment {
            Segment::Name(name) => *parent.names.entry(fold(name.as_bytes(), self.ignore_case).into()).or_insert(new),
            Segment::Globstar => *parent.globstar.get_or_insert(new),
            Segment::Wild(wildcard) => edge(&mut parent.wildcards, wildcard, new),
            Segment::Extglob(extglob) => edge(&mut parent.extglobs, extglob, new),
        };
        if child == new {
            self.nodes.push(node);
        }
        child
    }

    /// Activates the globs that start at `anchor`.
    pub fn begin(&self, state: &mut State, anchor: Anchor) {
        self.activate(state, anchor as usize);
        state.nodes.sort_unstable();
        state.nodes.dedup();
    }

    fn activate(&self, state: &mut State, index: usize) {
        let node = &self.nodes[index];
        state.all |= node.matches_all_below;
        if !node.names.is_empty() || !node.wildcards.is_empty() || !node.extglobs.is_empty() {
            state.nodes.push(index);
        }
        if let Some(globstar) = node.globstar {
            self.activate(state, globstar);
        }
    }

    /// Visits the nodes that `name` leads to, until `each` returns true.
    #[inline]
    fn any_child(&self, state: &State, name: &[u8], mut each: impl FnMut(usize, &TrieNode) -> bool) -> bool {
        if state.nodes.is_empty() {
            return false;
        }
        let name = fold(name, self.ignore_case);
        state.nodes.iter().map(|&index| &self.nodes[index]).any(|node| {
            let wildcards = node.wildcards.iter().filter(|(wildcard, _)| wildcard.matches(&name)).map(|(_, next)| next);
            node.names.get(&*name).into_iter().chain(wildcards).any(|&next| each(next, &self.nodes[next]))
                || node.extglobs.iter().any(|(extglob, next)| extglob.matches(&name) && each(*next, &self.nodes[*next]))
        })
    }

    /// With `named_only`, only a glob without wildcards counts.
    #[inline]
    pub fn matches_file(&self, state: &State, name: &[u8], named_only: bool) -> bool {
        let is_end = |_, node: &TrieNode| node.matches_file && (node.is_literal_path || !named_only);
        (state.all && !named_only) || (!state.nodes.is_empty() && self.any_child(state, name, is_end))
    }

    /// The last bytes that the name of a matching file in this directory can have.
    pub fn endings(&self, state: &State) -> Endings {
        let all = if state.all { Endings::ANY } else { Endings::default() };
        state.nodes.iter().fold(all, |endings, &index| endings | self.nodes[index].endings)
    }

    /// Whether the wildcard-free start of some glob passes through `name`.
    pub fn names(&self, state: &State, name: &[u8]) -> bool {
        self.any_child(state, name, |_, node| node.is_literal_path)
    }

    /// The one name that can match in this directory, or lead to a match, as `src` is for `src/**/*.ts`.
    pub fn only_name(&self, state: &State) -> Option<&[u8]> {
        let [index] = state.nodes[..] else { return None };
        let TrieNode { names, wildcards, extglobs, is_literal_path, .. } = &self.nodes[index];
        let is_alone = names.len() == 1 && wildcards.is_empty() && extglobs.is_empty() && !state.all;
        let name = names.keys().next().filter(|_| is_alone && *is_literal_path)?;
        (!self.ignore_case && has_one_spelling(name)).then_some(name)
    }

    /// The state inside the directory `name`, and how that directory itself matches.
    #[inline]
    pub fn enter(&self, state: &State, name: &[u8], named_only: bool) -> Entered {
        let all = state.all && !named_only;
        let entered = Entered { inside: State { all, ..State::default() }, matches: all, as_directory: false };
        // An option that was not given has no glob in play, and most are not given.
        if state.nodes.is_empty() { entered } else { self.advance(state, name, named_only, entered) }
    }

    fn advance(&self, state: &State, name: &[u8], named_only: bool, mut entered: Entered) -> Entered {
        if !named_only {
            entered.inside.nodes.extend(state.nodes.iter().copied().filter(|&index| self.nodes[index].is_globstar));
        }
        self.any_child(state, name, |index, node| {
            if node.is_literal_path || !named_only {
                self.activate(&mut entered.inside, index);
                entered.matches |= node.matches_directory;
                entered.as_directory |= node.asks_for_directory;
            }
            false
        });
        entered.inside.nodes.sort_unstable();
        entered.inside.nodes.dedup();
        entered
    }
}

/// Where `pattern` leads: to the node of the latest edge if that is the same, or else to `new`.
fn edge<P: PartialEq>(edges: &mut Vec<(P, usize)>, pattern: P, new: usize) -> usize {
    match edges.last() {
        Some((last, child)) if *last == pattern => *child,
        _ => {
            edges.push((pattern, new));
            new
        }
    }
}

/// What `GlobSet::enter` finds out about a directory.
pub struct Entered {
    pub inside: State,
    /// The directory itself matches.
    pub matches: bool,
    /// A glob that ends in a slash matched.
    pub as_directory: bool,
}
