//! Parses one alternative from `expand` into path segments.
//!
//! Parsing cannot fail: a `[` that opens no class is plain text. Empty and `.` segments are dropped.

use unicode_normalization::UnicodeNormalization;

use super::braces::class_at;
use super::extglob::{Extglob, Group, Operator, Part};
use crate::limits;
use crate::text::fold;
use crate::wildcard::{Class, Token, Unit, Wildcard};

/// `expand` writes this before the operator, each bar and the `)` of an extglob, and leaves out its `(`. All other
/// parentheses and bars are text. No glob can hold this character.
pub const MARK: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// A wildcard-free name as written, without its escapes. It may be "..".
    Name(String),
    Wild(Wildcard),
    Extglob(Extglob),
    /// `**`
    Globstar,
}

#[derive(Clone, Debug)]
pub struct Glob {
    pub segments: Vec<Segment>,
    /// It ended in a slash.
    pub directories_only: bool,
}

impl Glob {
    pub fn parse(glob: &str, ignore_case: bool) -> Self {
        let mut segments: Vec<_> =
            glob.split('/').filter(|text| !matches!(*text, "" | ".")).map(|text| segment(text, ignore_case)).collect();
        segments.dedup_by(|a, b| *a == Segment::Globstar && *b == Segment::Globstar);
        Self { segments, directories_only: glob.ends_with('/') }
    }

    /// The segments before the first wildcard: `src` and `lib` in `src/lib/*/a.ts`.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.segments.iter().map_while(|segment| if let Segment::Name(name) = segment { Some(name) } else { None })
    }
}

impl Segment {
    /// Whether this could be the spelled-out name of a directory, as `[lang]` could.
    pub fn may_be_name(&self) -> bool {
        match self {
            Self::Name(_) => true,
            Self::Wild(wildcard) => wildcard.may_be_name(),
            Self::Extglob(extglob) => extglob.may_be_name(),
            Self::Globstar => false,
        }
    }
}

fn segment(source: &str, ignore_case: bool) -> Segment {
    if source == "**" {
        return Segment::Globstar;
    }
    let mut parser = Parser { text: source.nfc().collect(), at: 0, groups: 0, ignore_case };
    let mut parts = parser.sequence(0).0;
    match parts.pop() {
        Some(Part::Plain(wildcard)) if parts.is_empty() => match wildcard.tokens[..] {
            [Token::Text(_)] => Segment::Name(unescape(source)),
            _ => Segment::Wild(wildcard),
        },
        last => Segment::Extglob(Extglob(parts.into_iter().chain(last).collect())),
    }
}

/// Reads one segment.
struct Parser {
    text: Vec<char>,
    at: usize,
    groups: usize,
    ignore_case: bool,
}

impl Parser {
    /// Reads to the end of the segment or, in a group, of the alternative.
    fn sequence(&mut self, depth: usize) -> Extglob {
        let mut parts = Vec::new();
        while self.at < self.text.len() {
            let operator = match self.text[self.at..] {
                [MARK, '|' | ')', ..] if depth > 0 => break,
                [MARK, '?', ..] => Some(Operator::Optional),
                [MARK, '*', ..] => Some(Operator::ZeroOrMore),
                [MARK, '+', ..] => Some(Operator::OneOrMore),
                [MARK, '!', ..] => Some(Operator::Not),
                _ => None,
            };
            match (operator.filter(|_| depth < limits::NESTING), parts.last_mut()) {
                (Some(operator), _) => parts.push(Part::Group(self.group(operator, depth))),
                (None, Some(Part::Plain(wildcard))) => wildcard.push(self.token()),
                (None, _) => parts.push(Part::Plain(Wildcard::new(Unit::Char))),
            }
        }
        Extglob(parts)
    }

    fn group(&mut self, operator: Operator, depth: usize) -> Group {
        let mut group = Group { operator, alternatives: Vec::new(), id: self.groups };
        self.groups += 1;
        loop {
            self.at += 2;
            group.alternatives.push(self.sequence(depth + 1));
            if self.text.get(self.at + 1) != Some(&'|') {
                self.at += 2;
                return group;
            }
        }
    }

    fn token(&mut self) -> Token {
        let (text, ignore_case) = (&self.text[self.at..], self.ignore_case);
        let folded = |chars: &[char]| fold(String::from_iter(chars).as_bytes(), ignore_case).into_owned();
        let (token, length) = match text[0] {
            '*' => (Token::Star, 1),
            '?' => (Token::One, 1),
            '\\' if text.len() > 1 => (Token::text(&folded(&text[1..2])), 2),
            c => match (c == '[').then(|| class_at(&text[1..])).flatten() {
                Some((class, length)) => {
                    let or_text = Some(folded(&text[..=length]));
                    (Token::class(Class { or_text, ignore_case, ..class }), length + 1)
                }
                None => (Token::text(&folded(&[c])), 1),
            },
        };
        self.at += length;
        token
    }
}

fn unescape(source: &str) -> String {
    let mut chars = source.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })).collect()
}
