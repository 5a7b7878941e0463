//! Matches one name against `*`, `?` and classes. Callers' globs and ignore rules both parse into this.
//!
//! There is nothing to compile, which matters when a tree holds hundreds of ignore files. Common shapes such as
//! `*.ts` are one comparison, and the rest are matched a token at a time, without backtracking.

use smallvec::{SmallVec, smallvec};

use crate::text::upper;

pub type Offsets = SmallVec<[usize; 64]>;
/// Ignore files are parsed on every call, so a usual rule, such as `*.log`, takes no allocation.
pub type Tokens = SmallVec<[Token; 2]>;
pub type Text = SmallVec<[u8; 16]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Text(Text),
    /// `*`
    Star,
    /// `?`
    One,
    Class(Box<Class>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    pub negated: bool,
    pub ranges: Vec<(char, char)>,
    /// Text that the class matches as well. In a caller's glob this is its own spelling, so that `[id].ts` also finds
    /// the file of that name.
    pub or_text: Option<Vec<u8>>,
    /// Names are then folded to lower case before they are matched, so each character's upper case is tried too.
    pub ignore_case: bool,
}

/// What `?` and a class consume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// As in git.
    Byte,
    Char,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wildcard {
    pub tokens: Tokens,
    unit: Unit,
}

impl Token {
    pub fn text(bytes: &[u8]) -> Self {
        Self::Text(Text::from_slice(bytes))
    }

    pub fn class(class: Class) -> Self {
        Self::Class(Box::new(class))
    }
}

impl Wildcard {
    pub fn new(unit: Unit) -> Self {
        Self { tokens: Tokens::new(), unit }
    }

    pub fn any() -> Self {
        Self { tokens: smallvec![Token::Star], unit: Unit::Byte }
    }

    pub fn push(&mut self, token: Token) {
        match (self.tokens.last_mut(), token) {
            (Some(Token::Text(text)), Token::Text(more)) => text.extend_from_slice(&more),
            (Some(Token::Star), Token::Star) => {}
            (_, token) => self.tokens.push(token),
        }
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        match self.tokens.as_slice() {
            [Token::Star] => true,
            [Token::Text(text)] => name == text.as_slice(),
            [Token::Star, Token::Text(end)] => name.last() == end.last() && name.ends_with(end),
            [Token::Text(start), Token::Star] => name.starts_with(start),
            [Token::Text(start), ..] if !name.starts_with(start) => false,
            [.., Token::Text(end)] if !name.ends_with(end) => false,
            _ => self.ends(name, smallvec![0]).contains(&name.len()),
        }
    }

    /// Whether this could be a name that is spelled out, as `[lang]` could.
    pub fn may_be_name(&self) -> bool {
        !self.tokens.iter().any(|token| matches!(token, Token::Star | Token::One))
    }

    /// Where a match that begins at one of `starts` can end. It tracks every place where the tokens so far can end,
    /// so no pattern takes exponential time.
    pub fn ends(&self, name: &[u8], starts: Offsets) -> Offsets {
        let mut ends = starts;
        for token in &self.tokens {
            let Some(&first) = ends.iter().min() else { break };
            let starts = std::mem::take(&mut ends).into_iter();
            match token {
                Token::Star => ends.extend((first..=name.len()).filter(|&at| self.starts_unit(name, at))),
                Token::Text(text) => ends.extend(starts.filter_map(|at| after(name, at, text))),
                Token::One => ends.extend(starts.filter_map(|at| self.unit_at(name, at)).map(|(_, end)| end)),
                Token::Class(class) => {
                    for at in starts {
                        ends.extend(self.unit_at(name, at).filter(|&(c, _)| class.contains(c)).map(|(_, end)| end));
                        ends.extend(class.or_text.as_ref().and_then(|text| after(name, at, text)));
                    }
                    ends.sort_unstable();
                    ends.dedup();
                }
            }
        }
        ends
    }

    fn starts_unit(&self, name: &[u8], at: usize) -> bool {
        self.unit == Unit::Byte || name.get(at).is_none_or(|byte| byte & 0xC0 != 0x80)
    }

    fn unit_at(&self, name: &[u8], at: usize) -> Option<(char, usize)> {
        match self.unit {
            Unit::Byte => Some((char::from(*name.get(at)?), at + 1)),
            Unit::Char => {
                let (c, length) = bstr::decode_utf8(&name[at..]);
                Some((c?, at + length))
            }
        }
    }
}

/// Where `text` ends, if `name` has it at `at`.
fn after(name: &[u8], at: usize, text: &[u8]) -> Option<usize> {
    name[at..].starts_with(text).then_some(at + text.len())
}

impl Class {
    fn contains(&self, c: char) -> bool {
        let listed = |c| self.ranges.iter().any(|&(low, high)| (low..=high).contains(&c));
        (listed(c) || (self.ignore_case && listed(upper(c)))) != self.negated
    }

    /// Parses what follows a `[`, and returns how much of it the class took. `None` if it does not close
    /// before `stop`.
    pub fn parse(text: &[char], stop: Option<char>) -> Option<(Self, usize)> {
        let negated = matches!(text.first(), Some('!' | '^'));
        let mut class = Self { negated, ..Self::default() };
        let first = usize::from(negated);
        let mut at = first;
        let get = |at: usize| text.get(at).copied().filter(|&c| Some(c) != stop);
        let member = |at: usize| match get(at)? {
            '\\' => Some((get(at + 1)?, at + 2)),
            c => Some((c, at + 1)),
        };
        while *text.get(at)? != ']' || at == first {
            if let Some((ranges, length)) = posix_class(&text[at..]) {
                class.ranges.extend(ranges.chunks(2).map(|pair| (char::from(pair[0]), char::from(pair[1]))));
                at += length;
                continue;
            }
            let (low, next) = member(at)?;
            // As in git, the start of a backwards range is still a member.
            class.ranges.push((low, low));
            at = next;
            if text.get(at) == Some(&'-') && text.get(at + 1) != Some(&']') {
                let (high, next) = member(at + 1)?;
                class.ranges.push((low, high));
                at = next;
            }
        }
        Some((class, at + 1))
    }
}

/// The ranges of a leading `[:name:]`, as pairs of bytes, and its length.
fn posix_class(text: &[char]) -> Option<(&'static [u8], usize)> {
    const CLASSES: [(&str, &[u8]); 12] = [
        ("[:alnum:]", b"09AZaz"),
        ("[:alpha:]", b"AZaz"),
        ("[:blank:]", b"\t\t  "),
        ("[:cntrl:]", b"\0\x1F\x7F\x7F"),
        ("[:digit:]", b"09"),
        ("[:graph:]", b"!~"),
        ("[:lower:]", b"az"),
        ("[:print:]", b" ~"),
        ("[:punct:]", b"!/:@[`{~"),
        ("[:space:]", b"\t\n\r\r  "),
        ("[:upper:]", b"AZ"),
        ("[:xdigit:]", b"09AFaf"),
    ];
    if !text.starts_with(&['[', ':']) {
        return None;
    }
    let starts_with = |name: &str| name.chars().eq(text.iter().copied().take(name.len()));
    CLASSES.into_iter().find(|(name, _)| starts_with(name)).map(|(name, ranges)| (ranges, name.len()))
}

#[cfg(test)]
mod tests {
    use super::{Class, Token, Tokens, Unit, Wildcard};

    /// Those of `candidates` that are in the class. `text` is what follows its `[`.
    fn members(text: &str, candidates: &str) -> String {
        let (class, _) = Class::parse(&text.chars().collect::<Vec<_>>(), None).unwrap();
        candidates.chars().filter(|&c| class.contains(c)).collect()
    }

    #[test]
    fn a_question_mark_takes_one_byte_or_one_character() {
        let matches = |unit| Wildcard { tokens: Tokens::from_elem(Token::One, 1), unit }.matches("é".as_bytes());
        assert!(matches(Unit::Char));
        assert!(!matches(Unit::Byte));
    }

    #[test]
    fn many_stars_need_no_backtracking() {
        let mut tokens: Tokens = (0..40).flat_map(|_| [Token::Star, Token::text(b"a")]).collect();
        tokens.push(Token::Star);
        let wildcard = Wildcard { tokens, unit: Unit::Byte };
        assert!(wildcard.matches("ab".repeat(40).as_bytes()));
        assert!(!wildcard.matches("ab".repeat(39).as_bytes()));
    }

    #[test]
    fn a_leading_bracket_and_a_final_dash_are_members() {
        assert_eq!(members("]a-]", "]ab-"), "]a-");
    }

    #[test]
    fn negation_covers_ranges_and_posix_classes() {
        assert_eq!(members("!a-c[:digit:]]", "bd5_"), "d_");
    }
}
