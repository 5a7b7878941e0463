//! Matches many globs one path segment at a time, which also tells the walk what to prune.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Endings, Glob, Segment};
use crate::text::fold;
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
    nodes: Vec<Node>,
    ignore_case: bool,
}

#[derive(Default)]
struct Node {
    names: BTreeMap<Vec<u8>, usize>,
    wilds: Vec<(Wildcard, usize)>,
    globstar: Option<usize>,
    /// This is a `**`, so it stays in play in every subdirectory.
    repeats: bool,
    /// Reached by names alone.
    named: bool,
    matches_file: bool,
    matches_directory: bool,
    /// A glob that ends in a slash ends here.
    asks_for_directory: bool,
    /// A final `**` follows.
    matches_all_below: bool,
    /// Of the files that match one segment further on.
    endings: Endings,
}

/// The globs still in play inside one directory.
#[derive(Clone, Default)]
pub struct State {
    nodes: SmallVec<[usize; 2]>,
    /// Everything in here matches, at any depth.
    pub all: bool,
}

impl State {
    pub fn is_dead(&self) -> bool {
        !self.all && self.nodes.is_empty()
    }
}

impl GlobSet {
    pub fn new(ignore_case: bool) -> Self {
        let anchor = || Node { named: true, ..Node::default() };
        Self { nodes: vec![anchor(), anchor()], ignore_case }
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
            _ => Endings::ANY,
        }
    }

    fn child(&mut self, parent: usize, segment: Segment) -> usize {
        let new = self.nodes.len();
        let parent = &mut self.nodes[parent];
        let node = Node {
            repeats: segment == Segment::Globstar,
            named: parent.named && matches!(segment, Segment::Name(_)),
            ..Node::default()
        };
        let child = match segment {
            Segment::Name(name) => *parent.names.entry(fold(name.as_bytes(), self.ignore_case).into()).or_insert(new),
            Segment::Globstar => *parent.globstar.get_or_insert(new),
            Segment::Wild(wildcard) => match parent.wilds.last() {
                Some((last, child)) if *last == wildcard => *child,
                _ => {
                    parent.wilds.push((wildcard, new));
                    new
                }
            },
        };
        if child == new {
            self.nodes.push(node);
        }
        child
    }

    /// Puts the globs that start at `anchor` in play.
    pub fn begin(&self, state: &mut State, anchor: Anchor) {
        self.activate(state, anchor as usize);
        state.nodes.sort_unstable();
        state.nodes.dedup();
    }

    fn activate(&self, state: &mut State, index: usize) {
        let node = &self.nodes[index];
        state.all |= node.matches_all_below;
        if !node.names.is_empty() || !node.wilds.is_empty() {
            state.nodes.push(index);
        }
        if let Some(globstar) = node.globstar {
            self.activate(state, globstar);
        }
    }

    /// Visits the nodes that `name` leads to, until `each` returns true.
    #[inline]
    fn any_next(&self, state: &State, name: &[u8], mut each: impl FnMut(usize, &Node) -> bool) -> bool {
        if state.nodes.is_empty() {
            return false;
        }
        let name = fold(name, self.ignore_case);
        state.nodes.iter().map(|&index| &self.nodes[index]).any(|node| {
            let wilds = node.wilds.iter().filter(|(wildcard, _)| wildcard.matches(&name)).map(|(_, next)| next);
            node.names.get(&*name).into_iter().chain(wilds).any(|&next| each(next, &self.nodes[next]))
        })
    }

    /// With `named_only`, only a glob that spells the file out counts.
    #[inline]
    pub fn matches_file(&self, state: &State, name: &[u8], named_only: bool) -> bool {
        let is_end = |_, node: &Node| node.matches_file && (node.named || !named_only);
        (state.all && !named_only) || (!state.nodes.is_empty() && self.any_next(state, name, is_end))
    }

    /// Of the files that can match here.
    pub fn endings(&self, state: &State) -> Endings {
        let all = if state.all { Endings::ANY } else { Endings::default() };
        state.nodes.iter().fold(all, |endings, &index| endings | self.nodes[index].endings)
    }

    /// Whether the wildcard-free start of some glob passes through `name`.
    pub fn names(&self, state: &State, name: &[u8]) -> bool {
        self.any_next(state, name, |_, node| node.named)
    }

    /// The state inside the directory `name`, and how that directory itself matches.
    pub fn enter(&self, state: &State, name: &[u8], named_only: bool) -> Entered {
        let all = state.all && !named_only;
        let mut entered = Entered { inside: State { all, ..State::default() }, matches: all, as_directory: false };
        if !named_only {
            entered.inside.nodes.extend(state.nodes.iter().copied().filter(|&index| self.nodes[index].repeats));
        }
        self.any_next(state, name, |index, node| {
            if node.named || !named_only {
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

pub struct Entered {
    pub inside: State,
    pub matches: bool,
    /// A glob that ends in a slash matched.
    pub as_directory: bool,
}
