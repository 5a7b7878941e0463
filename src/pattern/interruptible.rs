//! ripgrep's matcher, made to notice the end of a call. A search by that library cannot be interrupted, so it gets only
//! short texts, as in `linear`. A long line goes to `Stepped`, with the same pattern.

use std::io;
use std::sync::{Arc, OnceLock};

use grep_matcher::{ByteSet, Captures, LineMatchKind, LineTerminator, Match, Matcher};
use grep_regex::{RegexCaptures, RegexMatcher};
use regex_syntax::hir::Hir;

use super::linear::{LIBRARY_WORK, Stepped};
use super::width::width;
use crate::control::Control;

/// A clone has scratch space of its own for short texts.
#[derive(Clone)]
pub struct InterruptibleMatcher {
    library: RegexMatcher,
    /// The most text that the library gets at once.
    longest_text: usize,
    needs_groups: bool,
    shared: Arc<Shared>,
}

struct Shared {
    hir: Hir,
    /// Most calls meet no long line, so the first that does builds it.
    stepped: OnceLock<Box<Stepped>>,
    control: Arc<Control>,
}

pub struct Groups {
    whole: Option<Match>,
    /// Absent unless a replacement names a group.
    others: Option<RegexCaptures>,
}

impl InterruptibleMatcher {
    /// `hir` is what `library` has compiled.
    pub fn new(library: RegexMatcher, hir: Hir, needs_groups: bool, control: Arc<Control>) -> Self {
        // Plain words compile to a trie, in which no more states are alive than the longest word has bytes.
        let longest_word = hir.properties().maximum_len().filter(|_| hir.properties().is_alternation_literal());
        let longest_text = LIBRARY_WORK / longest_word.unwrap_or_else(|| width(&hir)).max(1);
        let shared = Arc::new(Shared { hir, stepped: OnceLock::new(), control });
        Self { library, longest_text, needs_groups, shared }
    }

    pub fn hir(&self) -> &Hir {
        &self.shared.hir
    }

    /// `None` if the library can search `length` bytes. Fails once the call has ended.
    fn stepped_for(&self, length: usize) -> io::Result<Option<&Stepped>> {
        let Shared { hir, stepped, control } = &*self.shared;
        control.check().map_err(stopped)?;
        if length <= self.longest_text {
            return Ok(None);
        }
        if stepped.get().is_none() {
            _ = stepped.set(Stepped::in_bytes(hir, control).map_err(io::Error::other)?.ok_or_else(|| stopped(()))?);
        }
        Ok(stepped.get().map(AsRef::as_ref))
    }
}

/// As many whole lines as fit in `most` bytes, and one at least.
fn first_lines(lines: &[u8], terminator: u8, most: usize) -> &[u8] {
    if lines.len() <= most {
        return lines;
    }
    let last_end = memchr::memrchr(terminator, &lines[..most]).or_else(|| memchr::memchr(terminator, lines));
    last_end.map_or(lines, |end| &lines[..=end])
}

fn stopped<Cause>(_: Cause) -> io::Error {
    io::Error::other("stopped")
}

impl Matcher for InterruptibleMatcher {
    type Captures = Groups;
    type Error = io::Error;

    fn find_at(&self, text: &[u8], at: usize) -> io::Result<Option<Match>> {
        let Some(stepped) = self.stepped_for(text.len() - at)? else { return Ok(self.library.find_at(text, at)?) };
        let found = stepped.find(text, at, &self.shared.control).map_err(stopped)?;
        Ok(found.map(|found| Match::new(found.start, found.end)))
    }

    fn shortest_match_at(&self, text: &[u8], at: usize) -> io::Result<Option<usize>> {
        match self.stepped_for(text.len() - at)? {
            Some(stepped) => stepped.any_end(text, at, &self.shared.control).map_err(stopped),
            None => Ok(self.library.shortest_match_at(text, at)?),
        }
    }

    /// Takes a few lines at a time, or one long one.
    fn find_candidate_line(&self, lines: &[u8]) -> io::Result<Option<LineMatchKind>> {
        let terminator = self.library.line_terminator().map_or(b'\n', |terminator| terminator.as_byte());
        let mut start = 0;
        loop {
            let piece = first_lines(&lines[start..], terminator, self.longest_text);
            let found = match self.stepped_for(piece.len())? {
                Some(_) => self.shortest_match(piece)?.map(LineMatchKind::Confirmed),
                None => self.library.find_candidate_line(piece)?,
            };
            let is_last = start + piece.len() == lines.len();
            // An empty match at the end of a piece lies in the next line, which that piece does not show.
            let is_inside = |at: usize| is_last || at < piece.len();
            return Ok(match found {
                Some(LineMatchKind::Candidate(at)) if is_inside(at) => Some(LineMatchKind::Candidate(start + at)),
                Some(LineMatchKind::Confirmed(at)) if is_inside(at) => Some(LineMatchKind::Confirmed(start + at)),
                _ if is_last => None,
                _ => {
                    start += piece.len();
                    continue;
                }
            });
        }
    }

    fn new_captures(&self) -> io::Result<Groups> {
        Ok(Groups { whole: None, others: self.needs_groups.then(|| self.library.new_captures()).transpose()? })
    }

    /// Only the library can find groups. It gets no more than the match, and the character after it.
    fn captures_at(&self, text: &[u8], at: usize, groups: &mut Groups) -> io::Result<bool> {
        groups.whole = self.find_at(text, at)?;
        if let Some((whole, others)) = groups.whole.zip(groups.others.as_mut()) {
            let end = whole.end() + bstr::decode_utf8(&text[whole.end()..]).1;
            self.library.captures_at(&text[..end], whole.start(), others)?;
            // The cut can make `$` hold where it does not.
            if others.get(0) != Some(whole) {
                self.library.captures_at(text, whole.start(), others)?;
            }
        }
        Ok(groups.whole.is_some())
    }

    fn capture_count(&self) -> usize {
        self.library.capture_count()
    }

    fn capture_index(&self, name: &str) -> Option<usize> {
        self.library.capture_index(name)
    }

    fn non_matching_bytes(&self) -> Option<&ByteSet> {
        self.library.non_matching_bytes()
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.library.line_terminator()
    }
}

impl Captures for Groups {
    fn len(&self) -> usize {
        self.others.as_ref().map_or(1, Captures::len)
    }

    fn get(&self, group: usize) -> Option<Match> {
        if group == 0 { self.whole } else { self.others.as_ref()?.get(group) }
    }
}
