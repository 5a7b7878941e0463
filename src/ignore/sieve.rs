//! Finds the few rules that a name could match. Every entry of a walk meets every ignore file above it, so most rules
//! must cost it nothing. Trying each rule in turn makes a wide glob of Linux, and an uncached search, 20% slower.
//!
//! A rule passes if the name starts and ends with the bytes that the rule demands, and has every pair of adjacent bytes
//! that the rule spells out. All three are hashed, so a rule may pass in vain, but one that matches always passes.

use crate::wildcard::{Token, Wildcard};

const GROUP: usize = 64;
const CLASSES: usize = 32;

/// What the sieve takes for each rule, about.
pub const BYTES_PER_RULE: usize = size_of::<Group>() / GROUP + size_of::<u64>();

pub struct Sieve {
    groups: Vec<Group>,
    /// For each rule, the pairs that a name needs.
    pairs: Vec<u64>,
}

/// For each class of byte, a bit for each of 64 rules that allows it there.
#[derive(Default)]
struct Group {
    by_first: [u64; CLASSES],
    by_last: [u64; CLASSES],
}

/// A name, as the sieve sees it.
#[derive(Clone, Copy)]
pub struct Signature {
    first: usize,
    last: usize,
    pairs: u64,
}

impl Signature {
    pub fn of(text: &[u8]) -> Self {
        let class = |byte: Option<&u8>| byte.map_or(0, |&byte| usize::from(byte) % CLASSES);
        let pairs =
            text.windows(2).fold(0, |bits, pair| bits | 1 << (pair[0].wrapping_mul(9).wrapping_add(pair[1]) % 64));
        Self { first: class(text.first()), last: class(text.last()), pairs }
    }
}

impl Sieve {
    /// `names` has each rule's wildcard for the entry's own name.
    pub fn new<'a>(names: impl ExactSizeIterator<Item = &'a Wildcard>) -> Self {
        let mut groups: Vec<Group> = (0..names.len().div_ceil(GROUP)).map(|_| Group::default()).collect();
        let mut pairs = Vec::with_capacity(names.len());
        for (index, Wildcard { tokens, .. }) in names.enumerate() {
            let (group, bit) = (&mut groups[index / GROUP], 1 << (index % GROUP));
            allow(&mut group.by_first, bit, tokens.first().and_then(spelt).map(|text| text.first));
            allow(&mut group.by_last, bit, tokens.last().and_then(spelt).map(|text| text.last));
            pairs.push(tokens.iter().filter_map(spelt).fold(0, |bits, text| bits | text.pairs));
        }
        Self { groups, pairs }
    }

    /// The last rule that passes, and that `matches` then confirms.
    #[inline]
    pub fn last_match(&self, name: Signature, matches: impl Fn(usize) -> bool) -> Option<usize> {
        for (number, group) in self.groups.iter().enumerate().rev() {
            let mut possible = group.by_first[name.first] & group.by_last[name.last];
            while let Some(bit) = possible.checked_ilog2() {
                let index = number * GROUP + bit as usize;
                if self.pairs[index] & !name.pairs == 0 && matches(index) {
                    return Some(index);
                }
                possible ^= 1 << bit;
            }
        }
        None
    }
}

fn spelt(token: &Token) -> Option<Signature> {
    if let Token::Text(text) = token { Some(Signature::of(text)) } else { None }
}

/// Without a `class`, the rule allows every byte.
fn allow(by_class: &mut [u64; CLASSES], rule: u64, class: Option<usize>) {
    match class {
        Some(class) => by_class[class] |= rule,
        None => by_class.iter_mut().for_each(|rules| *rules |= rule),
    }
}
