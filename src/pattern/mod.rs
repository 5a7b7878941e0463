//! Turns the caller's patterns into a `Matcher`.
//!
//! Each of the three syntaxes (`ripgrep`, `javascript` and literal) parses into a `ParsedPattern`. Text then meets up
//! to three stages, cheapest first:
//!
//! 1. `prefilter` skips to the lines that hold something every match needs, such as a literal.
//! 2. `linear` runs a regex in linear time. For most patterns its answer is final.
//! 3. `backtrack` runs only for lookaround and backreferences. Stage 2 then runs the pattern without those, which
//!    matches more, and so picks the lines that are worth backtracking over.

mod backtrack;
mod class_budget;
mod interruptible;
mod javascript;
mod javascript_class;
mod linear;
mod literals;
mod meter;
mod parsed;
mod perl;
mod prefilter;
mod ripgrep;
#[cfg(test)]
mod tests;
mod width;

use std::ops::Range;

use regex_syntax::hir::{Hir, HirKind};
use serde::Deserialize;

use crate::control::Control;
use crate::error::{Error, Halt, Result};
use crate::limits;
use backtrack::Program;
use class_budget::ClassBudget;
pub use interruptible::InterruptibleMatcher;
use linear::LinearRegex;
use parsed::ParsedPattern;
pub use perl::PerlMatcher;
pub use prefilter::Prefilter;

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
    /// Accept a pattern that needs a newline even without `multiline`, as `RegExp` does. No line can match that part.
    pub allow_newline: bool,
}

/// The compiled patterns of one call. Text matches if any of them does.
///
/// All methods but `candidate` take valid UTF-8.
pub struct Matcher {
    linear: LinearRegex,
    prefilter: Option<Prefilter>,
    backtracker: Option<Program>,
    multiline: bool,
}

impl Matcher {
    /// Compiles without a deadline.
    #[cfg(any(test, not(feature = "node")))]
    pub fn new(patterns: &[String], options: Options) -> Result<Self> {
        Ok(Self::compile(patterns, options, &Control::default())?.expect("nothing can end this call"))
    }

    /// `None` if the call has ended, which is checked between patterns and between phases.
    pub fn compile(patterns: &[String], options: Options, control: &Control) -> Result<Option<Self>> {
        limits::check_written("patterns", patterns)?;
        let mut budget = ClassBudget::default();
        let (mut alternatives, mut necessary) = (Vec::new(), Vec::new());
        for pattern in patterns {
            if control.is_over() {
                return Ok(None);
            }
            let parsed = parse(pattern, options, &mut budget)?;
            necessary.push(parsed.necessary(options.multiline));
            alternatives.push(parsed);
        }
        let too_large = |cause: &str| Error::in_pattern(&patterns[0], 0, cause);
        let necessary = Hir::alternation(necessary);
        if control.is_over() {
            return Ok(None);
        }
        let backtracks = alternatives.iter().any(ParsedPattern::needs_backtracking);
        let backtracker =
            backtracks.then(|| Program::new(&alternatives, options.syntax)).transpose().map_err(too_large)?;
        let prefilter = Prefilter::new(&necessary);
        if control.is_over() {
            return Ok(None);
        }
        let linear = LinearRegex::new(necessary, control).map_err(too_large)?;
        Ok(linear.map(|linear| Self { linear, prefilter, backtracker, multiline: options.multiline }))
    }

    /// A pattern that matches at least wherever this one does.
    pub fn necessary(&self) -> &Hir {
        &self.linear.hir
    }

    /// Whether the pattern spells out a character outside ASCII, perhaps as an escape. U+FFFD stands for any stray byte.
    pub fn spells_beyond_ascii(&self) -> bool {
        fn spells(hir: &Hir) -> bool {
            let HirKind::Literal(literal) = hir.kind() else { return hir.kind().subs().iter().any(spells) };
            str::from_utf8(&literal.0).is_ok_and(|text| text.chars().any(|c| !c.is_ascii() && c != '\u{FFFD}'))
        }
        spells(self.necessary())
    }

    /// Whether `candidate` can search text that still has its CRLFs and invalid UTF-8.
    pub fn takes_raw_text(&self) -> bool {
        self.prefilter.is_some()
    }

    /// A position in the first line from `from` on that may match. Every line of `lines` ends in "\n".
    #[inline]
    pub fn candidate(&self, lines: &[u8], from: usize, control: &Control) -> Result<Option<usize>, Halt> {
        match &self.prefilter {
            Some(prefilter) => prefilter.find(lines, from, control),
            None => self.linear.first_line(&lines[..lines.len() - 1], from, control),
        }
    }

    /// Whether a pattern has lookaround or a backreference.
    pub fn backtracks(&self) -> bool {
        self.backtracker.is_some()
    }

    /// Whether `candidate` gives only lines that do match.
    pub fn candidates_match(&self) -> bool {
        self.prefilter.is_none() && self.backtracker.is_none()
    }

    /// Exact unless the pattern needs backtracking, when it can also pass text that does not match.
    ///
    /// Call `next` only on text that passes. On other text the backtracker could run out of steps and report a file
    /// as too complex, while a search that had ruled the file out earlier (by the cache, say) would not.
    pub fn may_match(&self, text: &[u8], control: &Control) -> Result<bool, Halt> {
        // A line has been through `candidate`, but a whole file has not.
        if let Some(prefilter) = self.prefilter.as_ref().filter(|_| self.multiline)
            && prefilter.find(text, 0, control)?.is_none()
        {
            return Ok(false);
        }
        Ok(self.linear.any_end(text, 0, control)?.is_some())
    }

    pub fn is_match(&self, line: &[u8], control: &Control) -> Result<bool, Halt> {
        Ok(self.may_match(line, control)? && (self.backtracker.is_none() || self.next(line, None, control)?.is_some()))
    }

    /// The first match from `from` on. Bytes that are not UTF-8 match no character.
    #[inline]
    fn find(&self, text: &[u8], from: usize, control: &Control) -> Result<Option<Range<usize>>, Halt> {
        match &self.backtracker {
            Some(program) => program.find(text, from, control),
            None => self.linear.find(text, from, control),
        }
    }

    /// The match after `previous`, or the first. As in ripgrep, an empty match may not touch the one before it.
    pub fn next(
        &self,
        text: &[u8],
        previous: Option<&Range<usize>>,
        control: &Control,
    ) -> Result<Option<Range<usize>>, Halt> {
        let find = |from| self.find(text, from, control);
        let after = |at: usize| at + bstr::decode_utf8(&text[at..]).1;
        let found = match previous {
            None => find(0)?,
            Some(previous) => match find(previous.end)? {
                Some(same) if same.end == previous.end && same.end == text.len() => None,
                Some(same) if same.end == previous.end => find(after(same.end))?,
                found => found,
            },
        };
        // A pattern in bytes, such as `(?-u:\xC3)`, can match part of a character. Widen that to whole characters.
        let starts_char = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        Ok(found.map(|found| {
            (0..=found.start).rfind(starts_char).unwrap_or(0)
                ..(found.end..=text.len()).find(starts_char).unwrap_or(found.end)
        }))
    }
}

fn parse(pattern: &str, options: Options, budget: &mut ClassBudget) -> Result<ParsedPattern> {
    let parsed = match options.syntax {
        Syntax::Regex => ripgrep::parse(pattern, options.ignore_case, budget)?,
        Syntax::Javascript => javascript::parse(pattern, options.ignore_case, budget)?,
        Syntax::Literal if options.ignore_case => ripgrep::parse(&regex_syntax::escape(pattern), true, budget)?,
        Syntax::Literal => ParsedPattern::plain(Hir::literal(pattern.as_bytes())),
    };
    if !options.multiline && !options.allow_newline && parsed.needs_newline() {
        let at = pattern.find('\n').or_else(|| pattern.find("\\n")).unwrap_or(0);
        let cause = "it needs a newline to match, and lines are searched one by one; set `multiline`";
        return Err(Error::in_pattern(pattern, crate::text::utf16_len(&pattern.as_bytes()[..at]), cause));
    }
    Ok(parsed.within(options.whole))
}
