//! Parses the patterns of a command line as ripgrep's matcher does, since that does not show its parse.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::flags::{Case, Flags};
use crate::pattern::Whole;

/// `regexes` are the patterns, escaped if they are fixed strings. The tree has no groups.
pub fn parse(regexes: &[String], flags: &Flags) -> Result<Hir, String> {
    if regexes.is_empty() {
        return Ok(Hir::fail());
    }
    let joined = format!("(?:{})", regexes.join(")|(?:"));
    let ast = ast::parse::Parser::new().parse(&joined).map_err(|error| error.to_string())?;
    let Ok(is_lower_case) = ast::visit(&ast, LetterCase::default());
    let mut translator = TranslatorBuilder::new();
    translator
        .utf8(false)
        .multi_line(true)
        .unicode(!flags.no_unicode)
        .case_insensitive(flags.case == Case::Insensitive || (flags.case == Case::Smart && is_lower_case))
        .dot_matches_new_line(flags.multiline && flags.multiline_dotall)
        .crlf(flags.crlf);
    let hir = translator.build().translate(&joined, &ast).map_err(|error| error.to_string())?;
    let terminator = flags.line_terminator();
    let hir = without_bytes(&hir, if flags.multiline { b"" } else { terminator.as_bytes() });
    let [start, end] = match flags.whole {
        None => return Ok(hir),
        Some(Whole::Line) if flags.crlf => [Look::StartCRLF, Look::EndCRLF],
        Some(Whole::Line) => [Look::StartLF, Look::EndLF],
        Some(Whole::Word) if flags.no_unicode => [Look::WordStartHalfAscii, Look::WordEndHalfAscii],
        Some(Whole::Word) => [Look::WordStartHalfUnicode, Look::WordEndHalfUnicode],
    };
    Ok(Hir::concat(vec![Hir::look(start), hir, Hir::look(end)]))
}

/// Takes the bytes that end a line out of every class. A literal that holds one has been refused already.
fn without_bytes(hir: &Hir, bytes: &[u8]) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| without_bytes(part, bytes)).collect();
    match hir.kind() {
        HirKind::Class(class) => {
            let mut class = class.clone();
            match &mut class {
                Class::Unicode(class) => class.difference(&ClassUnicode::new(
                    bytes.iter().map(|&byte| ClassUnicodeRange::new(byte.into(), byte.into())),
                )),
                Class::Bytes(class) => {
                    class.difference(&ClassBytes::new(bytes.iter().map(|&byte| ClassBytesRange::new(byte, byte))));
                }
            }
            Hir::class(class)
        }
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(without_bytes(&repetition.sub, bytes))),
        HirKind::Capture(capture) => without_bytes(&capture.sub, bytes),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) => hir.clone(),
    }
}

/// Smart case ignores case if the patterns have a literal character, and none is a capital.
#[derive(Default)]
struct LetterCase {
    has_literal: bool,
    has_capital: bool,
}

impl LetterCase {
    fn add(&mut self, literal: &ast::Literal) {
        self.has_literal = true;
        self.has_capital |= literal.c.is_uppercase();
    }
}

impl ast::Visitor for LetterCase {
    type Output = bool;
    type Err = Infallible;

    fn finish(self) -> Result<bool, Infallible> {
        Ok(self.has_literal && !self.has_capital)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = ast {
            self.add(literal);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.add(literal),
            ClassSetItem::Range(range) => [&range.start, &range.end].into_iter().for_each(|end| self.add(end)),
            _ => {}
        }
        Ok(())
    }
}
