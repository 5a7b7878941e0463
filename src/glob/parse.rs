//! Parses one brace-free glob into path segments.
//!
//! Parsing cannot fail: a `[` that opens no class is plain text. Empty and `.` segments are dropped.

use unicode_normalization::UnicodeNormalization;

use super::braces::class_at;
use crate::text::fold;
use crate::wildcard::{Class, Token, Unit, Wildcard};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// A wildcard-free name as written, without its escapes. It may be "..".
    Name(String),
    Wild(Wildcard),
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
            Self::Wild(wildcard) => !wildcard.tokens.iter().any(|token| matches!(token, Token::Star | Token::One)),
            Self::Globstar => false,
        }
    }
}

fn segment(source: &str, ignore_case: bool) -> Segment {
    if source == "**" {
        return Segment::Globstar;
    }
    let text: Vec<char> = source.nfc().collect();
    let folded = |chars: &[char]| fold(String::from_iter(chars).as_bytes(), ignore_case).into_owned();
    let mut wildcard = Wildcard::new(Unit::Char);
    let mut at = 0;
    while let Some(&c) = text.get(at) {
        let (token, length) = match c {
            '*' => (Token::Star, 1),
            '?' => (Token::One, 1),
            '\\' if at + 1 < text.len() => (Token::Text(folded(&text[at + 1..at + 2])), 2),
            _ => match (c == '[').then(|| class_at(&text[at + 1..])).flatten() {
                Some((class, length)) => {
                    let or_text = Some(folded(&text[at..=at + length]));
                    (Token::Class(Class { or_text, ignore_case, ..class }), length + 1)
                }
                None => (Token::Text(folded(&[c])), 1),
            },
        };
        wildcard.push(token);
        at += length;
    }
    if matches!(wildcard.tokens[..], [Token::Text(_)]) {
        Segment::Name(unescape(source))
    } else {
        Segment::Wild(wildcard)
    }
}

fn unescape(source: &str) -> String {
    let mut chars = source.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })).collect()
}
