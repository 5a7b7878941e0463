//! ripgrep's syntax, plus lookaround, backreferences, and a literal `{` or `-` where no other reading exists.
//!
//! ripgrep's own parser goes first, and only what it rejects is rewritten, so whatever it accepts keeps its meaning.
//! Each parse error leads to one repair, and the pattern is parsed again: a stray `{` or `-` is escaped, and a
//! lookaround or backreference becomes a named group that stands in for it. Error positions are mapped back.

use std::ops::Range;

use regex_syntax::ast::{self, Ast, ErrorKind, GroupKind};
use regex_syntax::hir::{Hir, HirKind, translate::TranslatorBuilder};

use super::class_budget::{ClassBudget, TOO_MANY_CLASSES};
use super::parsed::{CaptureRole, ParsedPattern};
use crate::error::{Error, Result};
use crate::limits;
use crate::text::utf16_len;

/// Each rewrite parses the pattern again. This bounds the bytes parsed in all.
const MAX_WORK: usize = 4 * limits::PATTERN_BYTES;
/// Starts the names of the groups that stand in for lookaround and backreferences.
const STAND_IN_PREFIX: &str = "_globgrep.";
/// What a backreference's stand-in group holds. This text reveals two things about the place where it stands. It stays
/// a literal only if case matters there. And inside a class it is a backwards range, which the parser rejects.
const PLACEHOLDER: &str = "z-a";

/// One repair, kept so that positions can be mapped back.
struct Rewrite {
    /// The new text, in the pattern as it is now.
    range: Range<usize>,
    /// The length of the text that it replaced.
    replaced: usize,
}

/// A construct that ripgrep's parser lacks. Its index is in the name of its stand-in group.
enum Extension {
    Look { behind: bool, negated: bool },
    Backref { target: String, at: usize },
}

struct Rewriter<'a> {
    original: &'a str,
    text: String,
    rewrites: Vec<Rewrite>,
    extensions: Vec<Extension>,
}

pub fn parse(pattern: &str, ignore_case: bool, budget: &mut ClassBudget) -> Result<ParsedPattern> {
    let mut rewriter =
        Rewriter { original: pattern, text: pattern.to_owned(), rewrites: Vec::new(), extensions: Vec::new() };
    let ast = rewriter.parse()?;
    budget.add_all(&ast, ignore_case).map_err(|offset| rewriter.fail(offset, TOO_MANY_CLASSES))?;
    let mut translator = TranslatorBuilder::new().utf8(false).multi_line(true).case_insensitive(ignore_case).build();
    let hir = translator.translate(&rewriter.text, &ast);
    let hir = hir.map_err(|error| rewriter.fail(error.span().start.offset, &error.kind().to_string()))?;
    if rewriter.extensions.is_empty() {
        return Ok(ParsedPattern::plain(hir));
    }
    let mut roles = rewriter.roles(&ast)?;
    set_backreference_case(&hir, &mut roles);
    Ok(ParsedPattern { hir, roles })
}

impl Rewriter<'_> {
    fn parse(&mut self) -> Result<Ast> {
        let nesting = u32::try_from(limits::NESTING).unwrap_or(u32::MAX);
        let mut work = 0;
        loop {
            let error = match ast::parse::ParserBuilder::new().nest_limit(nesting).build().parse(&self.text) {
                Ok(ast) => return Ok(ast),
                Err(error) => error,
            };
            let span = error.span().start.offset..error.span().end.offset;
            work += span.end;
            if work > MAX_WORK {
                return Err(self.fail(span.start, "it has too many lookarounds, backreferences and unescaped braces"));
            }
            // An error inside the last stand-in comes from `PLACEHOLDER`. Two bytes are only an escaped `{` or `-`.
            if self.rewrites.last().is_some_and(|last| last.range.contains(&span.start) && last.range.len() > 2) {
                return Err(self.fail(span.start, "a backreference cannot stand in a character class"));
            }
            let Some((range, new)) = self.repair(error.kind(), span.clone()) else {
                return Err(self.fail(span.start, &error.kind().to_string()));
            };
            self.text.replace_range(range.clone(), &new);
            self.rewrites.push(Rewrite { range: range.start..range.start + new.len(), replaced: range.len() });
        }
    }

    /// The range to replace and its new text, or `None` if the error is the caller's to fix.
    fn repair(&mut self, kind: &ErrorKind, span: Range<usize>) -> Option<(Range<usize>, String)> {
        let (before, rest) = self.text.split_at(span.start);
        let name = format!("(?P<{STAND_IN_PREFIX}{}>", self.extensions.len());
        let escape = |at: usize| (!self.is_escaped(at)).then(|| (at..at + 1, format!("\\{}", &self.text[at..=at])));
        let (target, length) = match kind {
            ErrorKind::UnsupportedLookAround => {
                let opening = &self.text[span.clone()];
                self.extensions.push(Extension::Look { behind: opening.contains('<'), negated: opening.contains('!') });
                return Some((span, name));
            }
            ErrorKind::RepetitionMissing if rest.starts_with('{') => return escape(span.start),
            ErrorKind::RepetitionCountUnclosed
            | ErrorKind::RepetitionCountDecimalEmpty
            | ErrorKind::SpecialWordBoundaryUnclosed
            | ErrorKind::SpecialWordBoundaryUnrecognized
            | ErrorKind::SpecialWordOrRepetitionUnexpectedEof => return escape(self.text[..span.end].rfind('{')?),
            ErrorKind::ClassRangeLiteral if before.ends_with('-') && !self.is_escaped(span.start - 1) => {
                return escape(span.start - 1);
            }
            ErrorKind::ClassRangeLiteral if self.text[span.end..].starts_with('-') => return escape(span.end),
            ErrorKind::UnsupportedBackreference if !rest.starts_with("\\0") => {
                let digits = rest[1..].bytes().take_while(u8::is_ascii_digit).count();
                (&rest[1..=digits], digits + 1)
            }
            ErrorKind::EscapeUnrecognized => {
                let target = rest.strip_prefix("\\k<")?.split_once('>')?.0;
                (target, target.len() + 4)
            }
            _ => return None,
        };
        self.extensions.push(Extension::Backref { target: target.to_owned(), at: self.position(span.start) });
        Some((span.start..span.start + length, format!("{name}{PLACEHOLDER})")))
    }

    fn is_escaped(&self, at: usize) -> bool {
        self.text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    }

    /// The role of each capture. Groups are numbered as the caller wrote them, without the stand-ins.
    fn roles(&self, ast: &Ast) -> Result<Vec<CaptureRole>> {
        let mut names = Vec::new();
        self.capture_names(ast, 0, &mut names)?;
        let extension = |name: &str| self.extensions.get(name.strip_prefix(STAND_IN_PREFIX)?.parse::<usize>().ok()?);
        let groups: Vec<&str> = names.iter().copied().filter(|name| extension(name).is_none()).collect();
        let mut number = 0;
        let roles = names.iter().map(|name| match extension(name) {
            None => {
                number += 1;
                Ok(CaptureRole::Group(number))
            }
            Some(&Extension::Look { behind, negated }) => Ok(CaptureRole::Look { behind, negated }),
            Some(Extension::Backref { target, at }) => {
                let by_name =
                    || groups.iter().position(|name| !name.is_empty() && name == target).map(|index| index + 1);
                let group = target.parse().ok().filter(|number| (1..=groups.len()).contains(number)).or_else(by_name);
                let missing = || Error::in_pattern(self.original, *at, "the backreference names no group");
                Ok(CaptureRole::Backref { group: group.ok_or_else(missing)?, ignore_case: false })
            }
        });
        std::iter::once(Ok(CaptureRole::Plain)).chain(roles).collect()
    }

    fn capture_names<'a>(&self, ast: &'a Ast, depth: usize, names: &mut Vec<&'a str>) -> Result<()> {
        let mut each = |parts: &'a [Ast]| parts.iter().try_for_each(|part| self.capture_names(part, depth, names));
        match ast {
            Ast::Concat(concat) => each(&concat.asts),
            Ast::Alternation(alternation) => each(&alternation.asts),
            Ast::Repetition(repetition) => self.capture_names(&repetition.ast, depth, names),
            Ast::Group(group) if depth == limits::BACKTRACKING_NESTING => {
                Err(self.fail(group.span.start.offset, super::backtrack::TOO_DEEP))
            }
            Ast::Group(group) => {
                match &group.kind {
                    GroupKind::CaptureIndex(_) => names.push(""),
                    GroupKind::CaptureName { name, .. } => names.push(&name.name),
                    GroupKind::NonCapturing(_) => {}
                }
                self.capture_names(&group.ast, depth + 1, names)
            }
            _ => Ok(()),
        }
    }

    /// Maps a byte offset in the rewritten pattern to UTF-16 units in the original.
    fn position(&self, offset: usize) -> usize {
        let undo = |offset: usize, Rewrite { range, replaced }: &Rewrite| {
            if offset >= range.end { offset - range.len() + replaced } else { offset.min(range.start) }
        };
        utf16_len(&self.original.as_bytes()[..self.rewrites.iter().rev().fold(offset, undo)])
    }

    fn fail(&self, offset: usize, cause: &str) -> Error {
        Error::in_pattern(self.original, self.position(offset), cause)
    }
}

/// Makes a backreference ignore case if its `PLACEHOLDER` was case-folded, as under `(?i)`.
fn set_backreference_case(hir: &Hir, roles: &mut [CaptureRole]) {
    if let HirKind::Capture(capture) = hir.kind()
        && let CaptureRole::Backref { ignore_case, .. } = &mut roles[capture.index as usize]
    {
        *ignore_case = !matches!(capture.sub.kind(), HirKind::Literal(_));
    }
    for sub in hir.kind().subs() {
        set_backreference_case(sub, roles);
    }
}
