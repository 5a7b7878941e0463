//! Stands in for PCRE2 behind ripgrep's `-P`: our `Matcher`, with the trait that ripgrep's searcher and printers use.

use std::io;
use std::sync::Arc;

use grep_matcher::{Captures, LineMatchKind, LineTerminator, Match};

use super::Matcher;
use crate::control::Control;
use crate::error::Halt;

pub struct PerlMatcher {
    pub matcher: Matcher,
    pub control: Arc<Control>,
    /// Absent if matches may span lines.
    pub terminator: Option<LineTerminator>,
    /// Whether the searcher may skip to candidates. With `-v`, it would then read further than it does with PCRE2.
    pub skips_lines: bool,
}

/// Only the whole match is known.
pub struct WholeMatch(Option<Match>);

impl PerlMatcher {
    /// The first thing in `pattern` that PCRE2 reads in one way and our parser would read in another.
    pub fn misread(pattern: &str) -> Option<&'static str> {
        let (mut rest, mut in_class) = (pattern.as_bytes(), false);
        loop {
            rest = match (rest, in_class) {
                ([], _) => return None,
                ([b'\\', b'<' | b'>' | b'v', ..], _) => return Some(r"\<, \> and \v"),
                ([b'\\', b'p' | b'P' | b'x', b'{', after @ ..], _) => past(b'}', after),
                ([b'\\', _, after @ ..], _) => after,
                ([b'*' | b'+' | b'?' | b'}', b'+', ..], false) => return Some("possessive quantifiers"),
                ([b'[', b'^', b']', after @ ..] | [b'[', b']', after @ ..] | [b'[', after @ ..], false) => {
                    in_class = true;
                    after
                }
                ([b'[', b':', after @ ..], true) => past(b']', after),
                ([b'[', ..] | [b'&', b'&', ..] | [b'-', b'-', ..] | [b'~', b'~', ..], true) => {
                    return Some("[, &&, -- and ~~ in a class, unless they are escaped");
                }
                ([byte, after @ ..], _) => {
                    in_class &= *byte != b']';
                    after
                }
            };
        }
    }
}

fn past(end: u8, text: &[u8]) -> &[u8] {
    memchr::memchr(end, text).map_or(&[], |at| &text[at + 1..])
}

fn failure(halt: Halt) -> io::Error {
    io::Error::other(if halt == Halt::Stopped { "stopped" } else { "the pattern backtracks too much in this file" })
}

impl grep_matcher::Matcher for PerlMatcher {
    type Captures = WholeMatch;
    type Error = io::Error;

    fn find_at(&self, haystack: &[u8], at: usize) -> io::Result<Option<Match>> {
        // A printer passes the earlier lines too, which the searcher did not.
        let line_start = self.terminator.and_then(|end| memchr::memrchr(end.as_byte(), &haystack[..at]));
        let start = line_start.map_or(0, |end| end + 1);
        let text = &haystack[start..];
        if at == start && !self.matcher.may_match(text, &self.control).map_err(failure)? {
            return Ok(None);
        }
        let found = self.matcher.find(text, at - start, &self.control).map_err(failure)?;
        Ok(found.map(|found| Match::new(start + found.start, start + found.end)))
    }

    fn new_captures(&self) -> io::Result<WholeMatch> {
        Ok(WholeMatch(None))
    }

    fn captures_at(&self, haystack: &[u8], at: usize, captures: &mut WholeMatch) -> io::Result<bool> {
        captures.0 = self.find_at(haystack, at)?;
        Ok(captures.0.is_some())
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.terminator.filter(|_| self.skips_lines)
    }

    fn find_candidate_line(&self, lines: &[u8]) -> io::Result<Option<LineMatchKind>> {
        if self.terminator != Some(LineTerminator::byte(b'\n')) || !lines.ends_with(b"\n") {
            return Ok((!lines.is_empty()).then_some(LineMatchKind::Candidate(0)));
        }
        Ok(self.matcher.candidate(lines, 0, &self.control).map_err(failure)?.map(LineMatchKind::Candidate))
    }
}

impl Captures for WholeMatch {
    fn len(&self) -> usize {
        1
    }

    fn get(&self, group: usize) -> Option<Match> {
        self.0.filter(|_| group == 0)
    }
}
