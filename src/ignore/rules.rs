//! The rules of one ignore file, read as git reads them.
//!
//! Each line becomes a `Rule`: a wildcard for the entry's name and, if the line has a slash before its end, wildcards
//! for the directories that lead to it. The last rule that matches decides.
//!
//! Every entry of a walk meets every rule, so a bit mask called a signature is compared first. It sums up the bytes in
//! a name, and a rule can match only if the name has all the bits of the rule's literal text.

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
    /// For each rule, the bits that a name's signature needs in order to match.
    signatures: Vec<u128>,
    /// A hash of the file's text and dialect, by which the cache tells whether the rules have changed.
    pub fingerprint: u64,
}

struct Rule {
    name: Wildcard,
    /// The directories between the ignore file and the name, with `None` for `**`. Absent if the rule
    /// applies at any depth.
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

/// The upper 64 bits stand for the bytes in `text`. Of the lower, half stand for its first byte if it starts the name,
/// and half for its last byte if it ends the name.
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

    /// Roughly how much memory the rules hold.
    pub fn bytes(&self) -> usize {
        let wildcards = self.all.iter().flat_map(|rule| rule.parents.iter().flatten().flatten().chain([&rule.name]));
        let tokens: usize = wildcards.map(|wildcard| wildcard.tokens.capacity()).sum();
        self.all.capacity() * size_of::<(Rule, u128)>() + tokens * 2 * size_of::<Token>()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the last rule that matches ignores the entry, or `None` if no rule matches.
    ///
    /// `directory` is the path from the ignore file's directory to the entry's parent. It comes in two parts, so that
    /// the caller need not allocate to join them.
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

/// Splits a rule at its slashes, with `None` for each `**`.
///
/// The whole result is `None` for an unclosed class or a final backslash, with which git matches nothing.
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

/// Whether the directory `names` match `segments`. On a mismatch, the latest `**` takes one more name and matching
/// resumes after it. Earlier ones never need another try, so the time is not exponential.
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

#[cfg(test)]
mod tests {
    use super::{Dialect, Name, Rules};

    /// Those of `paths` that the rules ignore. A final slash marks a directory.
    fn ignored_in<'a>(dialect: Dialect, file: &str, paths: &[&'a str]) -> Vec<&'a str> {
        let rules = Rules::parse(file.as_bytes(), dialect);
        let is_ignored = |path: &&str| {
            let entry = path.trim_end_matches('/');
            let (directory, name) = entry.rsplit_once('/').unwrap_or(("", entry));
            rules.ignores([b"", directory.as_bytes()], &Name::new(name.as_bytes(), path.ends_with('/'))) == Some(true)
        };
        paths.iter().copied().filter(is_ignored).collect()
    }

    fn ignored<'a>(file: &str, paths: &[&'a str]) -> Vec<&'a str> {
        ignored_in(Dialect::Git, file, paths)
    }

    #[test]
    fn only_a_rule_with_a_slash_is_anchored() {
        assert_eq!(ignored("a\n/b\nc/d", &["x/a", "b", "x/b", "c/d", "x/c/d"]), ["x/a", "b", "c/d"]);
    }

    #[test]
    fn a_final_slash_matches_only_directories() {
        assert_eq!(ignored("out/", &["out", "out/", "x/out/"]), ["out/", "x/out/"]);
    }

    #[test]
    fn the_last_rule_that_matches_decides() {
        assert_eq!(ignored("!a.log\n*.log\n!b.log", &["a.log", "b.log"]), ["a.log"]);
    }

    #[test]
    fn a_globstar_spans_any_number_of_directories() {
        assert_eq!(ignored("a/**/b/z", &["a/b/z", "a/b/x/b/z", "a/b/x/z"]), ["a/b/z", "a/b/x/b/z"]);
    }

    #[test]
    fn a_final_globstar_matches_the_contents_and_not_the_directory() {
        assert_eq!(ignored("a/**", &["a/", "a/b", "a/b/c"]), ["a/b", "a/b/c"]);
    }

    #[test]
    fn a_bom_and_crlfs_are_not_part_of_the_rules() {
        assert_eq!(ignored("\u{FEFF}a\r\nb\r\n", &["a", "b"]), ["a", "b"]);
    }

    #[test]
    fn a_leading_hash_or_a_trailing_space_is_literal_only_when_escaped() {
        assert_eq!(ignored("#a\n\\#b\nc \nd\\ ", &["#a", "#b", "c", "c ", "d", "d "]), ["#b", "c", "d "]);
    }

    #[test]
    fn a_malformed_rule_matches_nothing_and_spares_the_others() {
        assert_eq!(ignored("[a\nb\\\nc", &["[a", "a", "b", "b\\", "c"]), ["c"]);
    }

    #[test]
    fn braces_hold_alternatives_only_in_ripgreps_dialect() {
        assert_eq!(ignored_in(Dialect::Ripgrep, "{a,b}", &["a", "{a,b}"]), ["a"]);
        assert_eq!(ignored_in(Dialect::Git, "{a,b}", &["a", "{a,b}"]), ["{a,b}"]);
    }
}
