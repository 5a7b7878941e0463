//! The rules of one ignore file, read as git reads them.

use bstr::ByteSlice;
use smallvec::SmallVec;

use crate::glob;
use crate::wildcard::{Class, Token, Unit, Wildcard};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Git,
    /// As git, but braces hold alternatives.
    Ripgrep,
}

pub struct Rules {
    all: Vec<Rule>,
    /// For each rule, the part of a `Name::signature` that any match has. Most rules are dismissed by this alone.
    signatures: Vec<u128>,
    pub fingerprint: u64,
}

struct Rule {
    name: Wildcard,
    /// The directories between the ignore file and the name, with `None` for `**`. Absent if any will do.
    parents: Option<Vec<Option<Wildcard>>>,
    negated: bool,
    directories_only: bool,
}

/// An entry's name, prepared once for all the rules that it will meet.
pub struct Name<'a> {
    text: &'a [u8],
    is_directory: bool,
    /// Hashed bits for the bytes that it holds, for its first byte and for its last.
    signature: u128,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a [u8], is_directory: bool) -> Self {
        Self { text, is_directory, signature: signature(text, true, true) }
    }
}

fn signature(text: &[u8], is_start: bool, is_end: bool) -> u128 {
    let held = text.iter().fold(0u64, |bits, byte| bits | 1 << (byte % 64));
    let first = text.first().filter(|_| is_start).map_or(0, |byte| 1u64 << (byte % 32));
    let last = text.last().filter(|_| is_end).map_or(0, |byte| 1u64 << (32 + byte % 32));
    u128::from(held) << 64 | u128::from(first | last)
}

impl Rules {
    pub fn parse(file: &[u8], dialect: Dialect) -> Self {
        let mut rules = Vec::new();
        for line in file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file).split_str("\n") {
            let line = without_trailing_spaces(line.strip_suffix(b"\r").unwrap_or(line));
            if line.starts_with(b"#") {
                continue;
            }
            let has_braces = dialect == Dialect::Ripgrep && line.contains(&b'{');
            match has_braces.then(|| glob::expand(&line.to_str_lossy()).ok()).flatten() {
                Some(lines) if rules.len() < MAX_EXPANDED_RULES => {
                    rules.extend(lines.iter().filter_map(|alternative| Rule::parse(alternative.as_bytes(), line)));
                }
                _ => rules.extend(Rule::parse(line, line)),
            }
        }
        Self {
            signatures: rules.iter().map(Rule::signature).collect(),
            all: rules,
            fingerprint: super::fingerprint((file, dialect)),
        }
    }

    /// The memory that the rules hold, about.
    pub fn bytes(&self) -> usize {
        let wildcards = self.all.iter().flat_map(|rule| rule.parents.iter().flatten().flatten().chain([&rule.name]));
        let tokens: usize = wildcards.map(|wildcard| wildcard.tokens.capacity()).sum();
        self.all.capacity() * size_of::<(Rule, u128)>() + tokens * 2 * size_of::<Token>()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the last rule that matches ignores the entry. `directory` is its parent, from the ignore file's
    /// directory, in two parts to be read as one.
    pub fn ignores(&self, directory: [&[u8]; 2], name: &Name) -> Option<bool> {
        let possible = self.signatures.iter().zip(&self.all).filter(|&(needed, _)| needed & !name.signature == 0);
        possible.map(|(_, rule)| rule).rfind(|rule| rule.matches(directory, name)).map(|rule| !rule.negated)
    }
}

/// Past this many rules in one file, braces are literal: a small file must not expand into gigabytes.
const MAX_EXPANDED_RULES: usize = 100_000;

fn without_trailing_spaces(line: &[u8]) -> &[u8] {
    let kept = line.trim_end_with(|c| c == ' ').len();
    let escaped = line[..kept].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    &line[..line.len().min(kept + usize::from(escaped))]
}

impl Rule {
    /// `None` for a rule that can match nothing. `line` is `text` before its braces were expanded.
    fn parse(text: &[u8], line: &[u8]) -> Option<Self> {
        let negated = line.starts_with(b"!");
        let text = text.get(usize::from(negated)..)?;
        let directories_only = text.ends_with(b"/");
        let text = text.strip_suffix(b"/").unwrap_or(text);
        let anchored = line.strip_suffix(b"/").unwrap_or(line).contains(&b'/');
        let mut segments = segments(text.strip_prefix(b"/").unwrap_or(text))?;
        let name = match segments.pop()? {
            Some(name) if name.tokens.is_empty() => return None,
            Some(name) => name,
            None => {
                segments.push(None);
                Wildcard::any()
            }
        };
        Some(Self { name, parents: anchored.then_some(segments), negated, directories_only })
    }

    fn signature(&self) -> u128 {
        let last = self.name.tokens.len() - 1;
        self.name.tokens.iter().enumerate().fold(0, |bits, (index, token)| match token {
            Token::Text(text) => bits | signature(text, index == 0, index == last),
            _ => bits,
        })
    }

    fn matches(&self, directory: [&[u8]; 2], name: &Name) -> bool {
        (name.is_directory || !self.directories_only)
            && self.name.matches(name.text)
            && self.parents.as_ref().is_none_or(|parents| {
                let names = directory.into_iter().flat_map(|part| part.split_str("/")).filter(|name| !name.is_empty());
                path_matches(parents, &names.collect::<SmallVec<[_; 16]>>())
            })
    }
}

/// `None` for an unclosed class or a final backslash, with which git matches nothing.
fn segments(text: &[u8]) -> Option<Vec<Option<Wildcard>>> {
    let units: Vec<char> = text.iter().map(|&byte| char::from(byte)).collect();
    let mut segments = Vec::new();
    let (mut start, mut at) = (0, 0);
    let mut wildcard = Wildcard::new(Unit::Byte);
    loop {
        let (token, length) = match text[at..] {
            [] | [b'/', ..] | [b'\\', b'/', ..] => {
                let is_globstar = at - start > 1 && text[start..at].iter().all(|&byte| byte == b'*');
                let finished = std::mem::replace(&mut wildcard, Wildcard::new(Unit::Byte));
                segments.push((!is_globstar).then_some(finished));
                let Some(slash) = text[at..].find_byte(b'/') else { return Some(segments) };
                at += slash + 1;
                start = at;
                continue;
            }
            [b'*', ..] => (Token::Star, 1),
            [b'?', ..] => (Token::One, 1),
            [b'[', ..] => {
                Class::parse(&units[at + 1..], None).map(|(class, length)| (Token::Class(class), length + 1))?
            }
            [b'\\', ..] => (Token::Text(vec![*text.get(at + 1)?]), 2),
            [byte, ..] => (Token::Text(vec![byte]), 1),
        };
        wildcard.push(token);
        at += length;
    }
}

/// On a mismatch only the latest `**` takes one more name, which is enough and never exponential.
fn path_matches(segments: &[Option<Wildcard>], names: &[&[u8]]) -> bool {
    let (mut segment, mut name) = (0, 0);
    let mut retry = None;
    while name < names.len() {
        match (segments.get(segment), retry) {
            (Some(None), _) => {
                segment += 1;
                retry = Some((segment, name + 1));
            }
            (Some(Some(wildcard)), _) if wildcard.matches(names[name]) => (segment, name) = (segment + 1, name + 1),
            (_, Some((after_globstar, next))) => {
                (segment, name) = (after_globstar, next);
                retry = Some((after_globstar, next + 1));
            }
            (_, None) => return false,
        }
    }
    segments[segment..].iter().all(Option::is_none)
}
