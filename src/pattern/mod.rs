//! Turns the caller's patterns into a `Matcher`.
//!
//! Every syntax parses into one tree. A linear engine runs that tree, or where it needs backtracking, a looser
//! version of it that picks the lines for the backtracker.

mod backtrack;
mod gate;
mod javascript;
mod javascript_class;
mod linear;
mod literals;
mod ripgrep;
mod tree;
mod weight;

use std::ops::Range;

use regex_syntax::hir::Hir;
use serde::Deserialize;

use crate::control::Control;
use crate::error::{Error, Halt, Result};
use crate::limits;
use backtrack::Program;
use gate::Gate;
use linear::Linear;
use tree::Tree;
use weight::Weight;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Regex,
    Javascript,
    Literal,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Whole {
    Word,
    Line,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub syntax: Syntax,
    pub ignore_case: bool,
    pub whole: Option<Whole>,
    pub multiline: bool,
    /// The course's `RegExp` accepts a pattern that no single line can match.
    pub allow_newline: bool,
}

/// All methods but `candidate` take valid UTF-8.
pub struct Matcher {
    linear: Linear,
    gate: Option<Gate>,
    backtracker: Option<Program>,
}

impl Matcher {
    pub fn new(patterns: &[String], options: Options) -> Result<Self> {
        limits::check_written("patterns", patterns)?;
        let mut weight = Weight::default();
        let trees = patterns.iter().map(|pattern| parse(pattern, options, &mut weight)).collect::<Result<Vec<_>>>()?;
        let too_large = |cause: &str| Error::in_pattern(&patterns[0], 0, cause);
        let necessary = Hir::alternation(trees.iter().map(|tree| tree.necessary(options.multiline)).collect());
        let backtracker = trees.iter().any(Tree::needs_backtracking).then(|| Program::new(&trees, options.syntax));
        Ok(Self {
            backtracker: backtracker.transpose().map_err(too_large)?,
            gate: Gate::new(&necessary),
            linear: Linear::new(necessary).map_err(too_large)?,
        })
    }

    /// A pattern that matches at least wherever this one does.
    pub fn necessary(&self) -> &Hir {
        &self.linear.hir
    }

    /// Whether `candidate` can search text that still has its CRLFs and stray bytes.
    pub fn takes_raw_text(&self) -> bool {
        self.gate.is_some()
    }

    /// A position in the first line from `from` on that may match. Every line of `lines` ends in "\n".
    #[inline]
    pub fn candidate(&self, lines: &[u8], from: usize, control: &Control) -> std::result::Result<Option<usize>, Halt> {
        match &self.gate {
            Some(gate) => Ok(gate.find(lines, from)),
            None => self.linear.first_end(&lines[..lines.len() - 1], from, control),
        }
    }

    pub fn backtracks(&self) -> bool {
        self.backtracker.is_some()
    }

    /// Whether `candidate` gives only lines that do match.
    pub fn candidates_match(&self) -> bool {
        self.gate.is_none() && self.backtracker.is_none()
    }

    /// Exact unless the pattern needs backtracking. No text that fails this may reach `find`: the backtracker
    /// could then give up on a file that a cheaper route rules out, and results would depend on the route.
    pub fn may_match(&self, text: &[u8], control: &Control) -> std::result::Result<bool, Halt> {
        Ok(self.linear.first_end(text, 0, control)?.is_some())
    }

    pub fn is_match(&self, line: &[u8], control: &Control) -> std::result::Result<bool, Halt> {
        Ok(self.may_match(line, control)? && (self.backtracker.is_none() || self.next(line, None, control)?.is_some()))
    }

    /// The match after `previous`, or the first. As in ripgrep, an empty match may not touch the one before it.
    pub fn next(
        &self,
        text: &[u8],
        previous: Option<&Range<usize>>,
        control: &Control,
    ) -> std::result::Result<Option<Range<usize>>, Halt> {
        let find = |from| match &self.backtracker {
            Some(program) => program.find(text, from, control),
            None => self.linear.find(text, from, control),
        };
        let after = |at: usize| at + bstr::decode_utf8(&text[at..]).1;
        let found = match previous {
            None => find(0)?,
            Some(previous) => match find(previous.end)? {
                Some(same) if same.end == previous.end && same.end == text.len() => None,
                Some(same) if same.end == previous.end => find(after(same.end))?,
                found => found,
            },
        };
        // A pattern in bytes, such as `(?-u:\xC3)`, can match part of a character.
        let starts_char = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        Ok(found.map(|found| {
            (0..=found.start).rfind(starts_char).unwrap_or(0)
                ..(found.end..=text.len()).find(starts_char).unwrap_or(found.end)
        }))
    }
}

fn parse(pattern: &str, options: Options, weight: &mut Weight) -> Result<Tree> {
    let tree = match options.syntax {
        Syntax::Regex => ripgrep::parse(pattern, options.ignore_case, weight)?,
        Syntax::Javascript => javascript::parse(pattern, options.ignore_case, weight)?,
        Syntax::Literal if options.ignore_case => ripgrep::parse(&regex_syntax::escape(pattern), true, weight)?,
        Syntax::Literal => Tree::plain(Hir::literal(pattern.as_bytes())),
    };
    if !options.multiline && !options.allow_newline && tree.needs_newline() {
        let at = pattern.find('\n').or_else(|| pattern.find("\\n")).unwrap_or(0);
        let cause = "it needs a newline to match, and lines are searched one by one; set `multiline`";
        return Err(Error::in_pattern(pattern, crate::text::utf16_len(&pattern.as_bytes()[..at]), cause));
    }
    Ok(tree.within(options.whole))
}
