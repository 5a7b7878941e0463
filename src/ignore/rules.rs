//! The rules of one ignore file, read as git reads them.
//!
//! Each line becomes a `Rule`: a wildcard for the entry's name and, if the line has a slash before its end, wildcards
//! for the directories that lead to it. The last rule that matches decides, and `sieve` picks those to try.
//!
//! A file's rules take memory in proportion to its size. A line that would take more is given up in the way that hides
//! less: a rule is dropped, and an exception becomes `!*`.

use bstr::ByteSlice;
use smallvec::SmallVec;

use super::sieve::{self, Sieve, Signature};
use crate::glob::expand_within;
use crate::wildcard::{Class, Token, Tokens, Unit, Wildcard};

/// The memory that a file's rules may take: to begin with, for each byte read, and in all.
const INITIAL_BYTES: usize = 32 << 10;
const BYTES_PER_BYTE: usize = 128;
const MAX_BYTES: usize = 64 << 20;
/// A rule is measured once it is parsed, so this bounds what that can take. No path is nearly as long.
const MAX_RULE_LENGTH: usize = 64 << 10;
/// What an allocation costs beyond its contents, about.
const ALLOCATION_BYTES: usize = 16;
/// A rule without what it allocates.
const RULE_BYTES: usize = size_of::<Rule>() + sieve::BYTES_PER_RULE;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Git,
    /// As git, but braces hold alternatives.
    Ripgrep,
}

/// How a `[` is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brackets {
    /// As in git.
    Class,
    /// A class also matches its own spelling, and a `[` that opens none is plain text.
    ClassOrText,
}

pub struct Rules {
    all: Vec<Rule>,
    sieve: Sieve,
    /// A hash of the file's text and dialect, by which the cache tells whether the rules have changed.
    pub fingerprint: u64,
    /// The rules are in lower case, and names must be too. As in git, that goes for ASCII alone.
    pub ignores_case: bool,
}

struct Rule {
    name: Wildcard,
    /// The directories between the ignore file and the name, with `None` for `**`. Absent if the rule
    /// applies at any depth.
    parents: Option<Box<[Option<Wildcard>]>>,
    negated: bool,
    directories_only: bool,
}

/// An entry's name, prepared once for all the rules that it will meet.
pub struct Name<'a> {
    text: &'a [u8],
    is_directory: bool,
    signature: Signature,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a [u8], is_directory: bool) -> Self {
        Self { text, is_directory, signature: Signature::of(text) }
    }
}

impl Rules {
    pub fn parse(file: &[u8], dialect: Dialect) -> Self {
        let lines = || file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file).split(|&byte| byte == b'\n');
        let mut rules = Vec::with_capacity(lines().filter_map(rule_in).take(INITIAL_BYTES / RULE_BYTES).count());
        let (mut allowance, mut spent) = (INITIAL_BYTES, 0);
        for line in lines() {
            allowance = (allowance + (line.len() + 1) * BYTES_PER_BYTE).min(MAX_BYTES - spent);
            let Some(line) = rule_in(line) else { continue };
            let (count, before) = (rules.len(), allowance);
            if add_line(&mut rules, line, dialect, &mut allowance).is_none() {
                rules.truncate(count);
                if line.starts_with(b"!") {
                    // It overrides every rule before it, so they need not be kept.
                    rules.clear();
                    rules.extend(Rule::parse(b"!*", b"!*", Brackets::Class));
                }
            }
            spent += before - allowance;
        }
        Self::of(rules, super::fingerprint((file, dialect)))
    }

    pub fn ignoring_case(file: &[u8]) -> Self {
        let rules = Self::parse(&file.to_ascii_lowercase().replace("[:upper:]", "[:lower:]"), Dialect::Git);
        Self { ignores_case: true, fingerprint: !rules.fingerprint, ..rules }
    }

    /// Takes each line as git does, and after it that line's other readings. Those are taken verbatim, with
    /// `Brackets::ClassOrText`. Nothing is given up for its size.
    pub fn with_readings(lines: &[(&str, Vec<String>)]) -> Self {
        let mut rules = Vec::new();
        for (line, readings) in lines {
            rules.extend(rule_in(line.as_bytes()).and_then(|line| Rule::parse(line, line, Brackets::Class)));
            let readings = readings.iter().map(String::as_bytes);
            rules.extend(readings.filter_map(|reading| Rule::parse(reading, reading, Brackets::ClassOrText)));
        }
        Self::of(rules, super::fingerprint(lines))
    }

    fn of(mut all: Vec<Rule>, fingerprint: u64) -> Self {
        all.shrink_to_fit();
        Self { sieve: Sieve::new(all.iter().map(|rule| &rule.name)), all, fingerprint, ignores_case: false }
    }

    /// Roughly how much memory the rules hold.
    pub fn bytes(&self) -> usize {
        self.all.iter().map(Rule::bytes).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the last rule that matches ignores the entry, or `None` if no rule matches.
    ///
    /// `directory` is the path from the ignore file's directory to the entry's parent. It comes in two parts, so that
    /// the caller need not allocate to join them.
    pub fn ignores(&self, directory: [&[u8]; 2], name: &Name) -> Option<bool> {
        let last = self.sieve.last_match(name.signature, |index| self.all[index].matches(directory, name));
        last.map(|index| !self.all[index].negated)
    }
}

/// The line without its ending, or `None` if it is blank or a comment.
fn rule_in(line: &[u8]) -> Option<&[u8]> {
    let line = without_trailing_spaces(line.strip_suffix(b"\r").unwrap_or(line));
    (!line.is_empty() && !line.starts_with(b"#")).then_some(line)
}

/// Adds the rules that `line` stands for, and takes their bytes off `allowance`. `None` if that runs out.
fn add_line(rules: &mut Vec<Rule>, line: &[u8], dialect: Dialect, allowance: &mut usize) -> Option<()> {
    let mut add = |text: &[u8], allowance: &mut usize| {
        if text.len() > MAX_RULE_LENGTH || *allowance == 0 {
            return None;
        }
        let Some(rule) = Rule::parse(text, line, Brackets::Class) else { return Some(()) };
        *allowance = allowance.saturating_sub(rule.bytes());
        rules.push(rule);
        Some(())
    };
    if dialect == Dialect::Git || !line.contains(&b'{') {
        return add(line, allowance);
    }
    let alternatives = expand_within(&line.to_str_lossy(), allowance, 2 * RULE_BYTES)?;
    alternatives.iter().try_for_each(|alternative| add(alternative.as_bytes(), allowance))
}

fn without_trailing_spaces(line: &[u8]) -> &[u8] {
    let kept = line.trim_end_with(|c| c == ' ').len();
    let escaped = line[..kept].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    &line[..line.len().min(kept + usize::from(escaped))]
}

impl Rule {
    /// `None` for a rule that can match nothing. `line` is `text` before its braces were expanded.
    fn parse(text: &[u8], line: &[u8], brackets: Brackets) -> Option<Self> {
        let negated = line.starts_with(b"!");
        let text = text.get(usize::from(negated)..)?;
        let directories_only = text.ends_with(b"/");
        let text = text.strip_suffix(b"/").unwrap_or(text);
        let anchored = line.strip_suffix(b"/").unwrap_or(line).contains(&b'/');
        let mut segments = segments(text.strip_prefix(b"/").unwrap_or(text), brackets)?;
        let name = match segments.pop()? {
            Some(name) if name.tokens.is_empty() => return None,
            Some(name) => name,
            None => {
                segments.push(None);
                Wildcard::any()
            }
        };
        Some(Self { name, parents: anchored.then(|| segments.into_iter().collect()), negated, directories_only })
    }

    fn bytes(&self) -> usize {
        let of_token = |token: &Token| match token {
            Token::Text(text) => heap_bytes(text),
            Token::Class(class) => {
                size_of::<Class>() + class.ranges.capacity() * size_of::<(char, char)>() + 2 * ALLOCATION_BYTES
            }
            Token::Star | Token::One => 0,
        };
        let of_wildcard =
            |Wildcard { tokens, .. }: &Wildcard| heap_bytes(tokens) + tokens.iter().map(of_token).sum::<usize>();
        let parents = self.parents.as_deref().unwrap_or_default();
        RULE_BYTES + size_of_val(parents) + parents.iter().flatten().chain([&self.name]).map(of_wildcard).sum::<usize>()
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

fn heap_bytes<Inline: smallvec::Array>(items: &SmallVec<Inline>) -> usize {
    if items.spilled() { items.capacity() * size_of::<Inline::Item>() + ALLOCATION_BYTES } else { 0 }
}

/// Splits a rule at its slashes, with `None` for each `**`.
///
/// The whole result is `None` for an unclosed class or a final backslash, with which git matches nothing.
fn segments(text: &[u8], brackets: Brackets) -> Option<SmallVec<[Option<Wildcard>; 2]>> {
    let as_chars = || text.iter().map(|&byte| char::from(byte)).collect();
    // Only a class needs them.
    let units: Vec<char> = if text.contains(&b'[') { as_chars() } else { Vec::new() };
    let mut segments = SmallVec::new();
    let (mut start, mut at) = (0, 0);
    let mut wildcard = Wildcard::new(Unit::Byte);
    loop {
        let (token, length) = match text[at..] {
            [] | [b'/', ..] | [b'\\', b'/', ..] => {
                let is_globstar = at - start > 1 && text[start..at].iter().all(|&byte| byte == b'*');
                let mut finished = std::mem::replace(&mut wildcard, Wildcard::new(Unit::Byte));
                // Moved, because shrinking in place leaves holes that the allocator cannot use again.
                if finished.tokens.spilled() {
                    let mut tokens = Tokens::with_capacity(finished.tokens.len());
                    tokens.append(&mut finished.tokens);
                    finished.tokens = tokens;
                }
                segments.push((!is_globstar).then_some(finished));
                let Some(slash) = text[at..].find_byte(b'/') else { return Some(segments) };
                at += slash + 1;
                start = at;
                continue;
            }
            [b'*', ..] => (Token::Star, 1),
            [b'?', ..] => (Token::One, 1),
            [b'[', ..] if brackets == Brackets::ClassOrText => match Class::parse(&units[at + 1..], Some('/')) {
                Some((class, length)) => {
                    (Token::class(Class { or_text: Some(text[at..=at + length].to_vec()), ..class }), length + 1)
                }
                None => (Token::text(b"["), 1),
            },
            [b'[', ..] => {
                Class::parse(&units[at + 1..], None).map(|(class, length)| (Token::class(class), length + 1))?
            }
            [b'\\', ..] => (Token::text(&[*text.get(at + 1)?]), 2),
            _ => {
                let length = text[at..].iter().take_while(|byte| !b"/\\*?[".contains(byte)).count();
                (Token::text(&text[at..at + length]), length)
            }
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
    fn the_last_of_hundreds_of_rules_decides_too() {
        let rules = (0..200).map(|number| format!("{}n{}\n", ["", "!"][number / 70 % 2], number % 70));
        assert_eq!(ignored(&rules.collect::<Vec<_>>().concat(), &["n0", "n59", "n60", "n69"]), ["n0", "n59"]);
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
    fn memory_is_in_proportion_to_the_file() {
        for line in ["{a,b}".repeat(13), "{a,b}".repeat(6) + &"?".repeat(200), "{a,b}".repeat(5) + &"/[a]".repeat(50)] {
            let file = (line + "\n").repeat(9);
            assert!(Rules::parse(file.as_bytes(), Dialect::Ripgrep).bytes() < 65_536 + 128 * file.len(), "{file}");
        }
    }

    #[test]
    fn braces_hold_alternatives_only_in_ripgreps_dialect() {
        assert_eq!(ignored_in(Dialect::Ripgrep, "{a,b}", &["a", "{a,b}"]), ["a"]);
        assert_eq!(ignored_in(Dialect::Git, "{a,b}", &["a", "{a,b}"]), ["{a,b}"]);
    }
}
