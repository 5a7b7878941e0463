//! Matches one name against a segment that holds `?(…)`, `*(…)`, `+(…)` or `!(…)`.
//!
//! As in `wildcard`, the match tracks every place where the parts so far can end. A group is tried at most once from
//! each place, so the time is polynomial however the groups nest.

use smallvec::{SmallVec, smallvec};

use super::Endings;
use crate::wildcard::{Token, Wildcard};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extglob(pub Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// It has at least one token.
    Plain(Wildcard),
    Group(Group),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub operator: Operator,
    pub alternatives: Vec<Extglob>,
    /// Tells the groups of one segment apart.
    pub id: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `?(…)`
    Optional,
    /// `*(…)`
    ZeroOrMore,
    /// `+(…)`
    OneOrMore,
    /// `!(…)`: any text, even none, that no alternative matches.
    Not,
}

impl Extglob {
    pub fn matches(&self, name: &[u8]) -> bool {
        match &self.0[..] {
            // These two make a shape such as `!(*.c|*.h)` a few comparisons.
            [Part::Plain(wildcard)] => wildcard.matches(name),
            [Part::Group(group)] if group.operator == Operator::Not => {
                !group.alternatives.iter().any(|alternative| alternative.matches(name))
            }
            _ => NameMatch { name, known: Vec::new() }.sequence(self, 0, false).contains(name.len()),
        }
    }

    /// Whether it only chooses between names that it spells out.
    pub fn may_be_name(&self) -> bool {
        self.0.iter().all(|part| match part {
            Part::Plain(wildcard) => wildcard.may_be_name(),
            Part::Group(group) => group.operator != Operator::Not && group.alternatives.iter().all(Self::may_be_name),
        })
    }

    /// The last bytes of the names that it can match.
    pub fn endings(&self) -> Endings {
        let mut endings = Endings::default();
        for part in self.0.iter().rev() {
            match part {
                Part::Plain(Wildcard { tokens, .. }) => match tokens.last() {
                    Some(Token::Text(text)) => return endings | Endings::of(text),
                    _ => return Endings::ANY,
                },
                Part::Group(group) if group.operator == Operator::Not => return Endings::ANY,
                // The group may match no text, so the part before it counts too.
                Part::Group(group) => endings = group.alternatives.iter().fold(endings, |all, one| all | one.endings()),
            }
        }
        endings
    }
}

struct NameMatch<'a> {
    name: &'a [u8],
    /// The results of `once` for nested groups, by id and start. An outermost group meets each start only once.
    known: Vec<Vec<Option<Places>>>,
}

impl NameMatch<'_> {
    /// Where `extglob` can end if it starts at `start`.
    fn sequence(&mut self, extglob: &Extglob, start: usize, is_nested: bool) -> Places {
        let mut places = Places::of(self.name, [start]);
        for part in &extglob.0 {
            if places.next(start).is_none() {
                break;
            }
            places = match part {
                Part::Plain(wildcard) => Places::of(self.name, wildcard.ends(self.name, places.iter().collect())),
                Part::Group(group) => self.group(group, places, is_nested),
            };
        }
        places
    }

    fn group(&mut self, group: &Group, mut starts: Places, is_nested: bool) -> Places {
        let may_skip = matches!(group.operator, Operator::Optional | Operator::ZeroOrMore);
        let repeats = matches!(group.operator, Operator::ZeroOrMore | Operator::OneOrMore);
        let mut ends = if may_skip { starts.clone() } else { Places::of(self.name, []) };
        let mut from = 0;
        while let Some(start) = starts.next(from) {
            if is_nested {
                ends.add(self.remembered(group, start));
            } else {
                ends.add(&self.once(group, start));
            }
            if repeats {
                starts.add(&ends);
            }
            from = start + 1;
        }
        ends
    }

    fn remembered(&mut self, group: &Group, start: usize) -> &Places {
        if self.known.len() <= group.id {
            self.known.resize(group.id + 1, vec![None; self.name.len() + 1]);
        }
        let ends = self.known[group.id][start].take().unwrap_or_else(|| self.once(group, start));
        self.known[group.id][start].insert(ends)
    }

    /// Where one pass through `group` can end.
    fn once(&mut self, group: &Group, start: usize) -> Places {
        let name = self.name;
        let mut ends = Places::of(name, []);
        for alternative in &group.alternatives {
            ends.add(&self.sequence(alternative, start, true));
        }
        if group.operator != Operator::Not {
            return ends;
        }
        let starts_character = |at: usize| name.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        Places::of(name, (start..=name.len()).filter(|&at| starts_character(at) && !ends.contains(at)))
    }
}

/// A set of offsets into a name, with a bit for each.
#[derive(Clone)]
struct Places(SmallVec<[u64; 4]>);

impl Places {
    fn of(name: &[u8], offsets: impl IntoIterator<Item = usize>) -> Self {
        let mut words: SmallVec<[u64; 4]> = smallvec![0; name.len() / 64 + 1];
        for at in offsets {
            words[at / 64] |= 1 << (at % 64);
        }
        Self(words)
    }

    fn contains(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }

    fn add(&mut self, other: &Self) {
        for (word, more) in self.0.iter_mut().zip(&other.0) {
            *word |= more;
        }
    }

    /// The first offset that is at least `from`.
    fn next(&self, mut from: usize) -> Option<usize> {
        loop {
            match self.0.get(from / 64)? >> (from % 64) {
                0 => from = (from / 64 + 1) * 64,
                rest => return Some(from + rest.trailing_zeros() as usize),
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next(0), |at| self.next(at + 1))
    }
}
