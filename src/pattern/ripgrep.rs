//! ripgrep's syntax, plus lookaround, backreferences, and a literal `{` or `-` where no other reading exists.
//!
//! ripgrep's own parser goes first, and only what it rejects is rewritten. So whatever it understands keeps its meaning.

use std::ops::Range;

use regex_syntax::ast::{self, Ast, ErrorKind, GroupKind};
use regex_syntax::hir::{Hir, HirKind, translate::TranslatorBuilder};

use super::tree::{Role, Tree};
use super::weight::{TOO_HEAVY, Weight};
use crate::error::{Error, Result};
use crate::limits;
use crate::text::utf16_len;

/// Each rewrite parses the pattern again. This bounds the bytes parsed in all.
const MAX_WORK: usize = 4 * limits::PATTERN_BYTES;
/// Starts the names of the groups that stand in for lookaround and backreferences.
const MARK: &str = "_globgrep.";
/// What a backreference's group holds. It is a literal only if case matters there, and an error inside a class.
const PLACEHOLDER: &str = "z-a";

struct Rewrite {
    /// The new text, in the pattern as it is now.
    range: Range<usize>,
    replaced: usize,
}

enum Special {
    Look { behind: bool, negated: bool },
    Backref { target: String, at: usize },
}

struct Rewriter<'a> {
    original: &'a str,
    text: String,
    rewrites: Vec<Rewrite>,
    specials: Vec<Special>,
}

pub fn parse(pattern: &str, ignore_case: bool, weight: &mut Weight) -> Result<Tree> {
    let mut rewriter =
        Rewriter { original: pattern, text: pattern.to_owned(), rewrites: Vec::new(), specials: Vec::new() };
    let ast = rewriter.parse()?;
    weight.add_all(&ast, ignore_case).map_err(|offset| rewriter.fail(offset, TOO_HEAVY))?;
    let mut translator = TranslatorBuilder::new().utf8(false).multi_line(true).case_insensitive(ignore_case).build();
    let hir = translator.translate(&rewriter.text, &ast);
    let hir = hir.map_err(|error| rewriter.fail(error.span().start.offset, &error.kind().to_string()))?;
    if rewriter.specials.is_empty() {
        return Ok(Tree::plain(hir));
    }
    let mut roles = rewriter.roles(&ast)?;
    note_case(&hir, &mut roles);
    Ok(Tree { hir, roles })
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

    fn repair(&mut self, kind: &ErrorKind, span: Range<usize>) -> Option<(Range<usize>, String)> {
        let (before, rest) = self.text.split_at(span.start);
        let name = format!("(?P<{MARK}{}>", self.specials.len());
        let escape = |at: usize| (!self.is_escaped(at)).then(|| (at..at + 1, format!("\\{}", &self.text[at..=at])));
        let (target, length) = match kind {
            ErrorKind::UnsupportedLookAround => {
                let opening = &self.text[span.clone()];
                self.specials.push(Special::Look { behind: opening.contains('<'), negated: opening.contains('!') });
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
        self.specials.push(Special::Backref { target: target.to_owned(), at: self.position(span.start) });
        Some((span.start..span.start + length, format!("{name}{PLACEHOLDER})")))
    }

    fn is_escaped(&self, at: usize) -> bool {
        self.text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    }

    /// The role of each capture. Groups are numbered as the caller wrote them, without the stand-ins.
    fn roles(&self, ast: &Ast) -> Result<Vec<Role>> {
        let mut names = Vec::new();
        self.capture_names(ast, 0, &mut names)?;
        let special = |name: &str| self.specials.get(name.strip_prefix(MARK)?.parse::<usize>().ok()?);
        let groups: Vec<&str> = names.iter().copied().filter(|name| special(name).is_none()).collect();
        let mut number = 0;
        let roles = names.iter().map(|name| match special(name) {
            None => {
                number += 1;
                Ok(Role::Group(number))
            }
            Some(&Special::Look { behind, negated }) => Ok(Role::Look { behind, negated }),
            Some(Special::Backref { target, at }) => {
                let by_name =
                    || groups.iter().position(|name| !name.is_empty() && name == target).map(|index| index + 1);
                let group = target.parse().ok().filter(|number| (1..=groups.len()).contains(number)).or_else(by_name);
                let missing = || Error::in_pattern(self.original, *at, "the backreference names no group");
                Ok(Role::Backref { group: group.ok_or_else(missing)?, ignore_case: false })
            }
        });
        std::iter::once(Ok(Role::Plain)).chain(roles).collect()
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

fn note_case(hir: &Hir, roles: &mut [Role]) {
    if let HirKind::Capture(capture) = hir.kind()
        && let Role::Backref { ignore_case, .. } = &mut roles[capture.index as usize]
    {
        *ignore_case = !matches!(capture.sub.kind(), HirKind::Literal(_));
    }
    for sub in hir.kind().subs() {
        note_case(sub, roles);
    }
}
