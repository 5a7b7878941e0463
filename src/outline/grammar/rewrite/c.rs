//! C or C++ without directives, and with nothing in the braces of functions, initialisers and enums.
//!
//! Tokens gather in a header until a `;` or a brace ends it, and `c_header` then writes it in a form that the grammar reads.

use super::tokens::{Token, Tokens, is_word_byte};
use super::{Rewritten, Writer, c_header};
use crate::outline::{Definition, Kind, MAX_DEFINITIONS, Naming};

/// An `#if` that has not ended.
struct Conditional {
    /// The braces that were open before it.
    depth: usize,
    /// The header's length before it.
    header: usize,
    is_skipped: bool,
    is_in_skipped: bool,
}

#[derive(Default)]
struct Reader<'a> {
    out: Writer,
    macros: Vec<Definition>,
    header: Vec<Token<'a>>,
    conditionals: Vec<Conditional>,
    /// The open braces of namespaces and types.
    kept_depth: usize,
    /// The open braces whose content is left out.
    body_depth: usize,
    /// Whether a brace in the first column ends a body, however many are open.
    by_layout: bool,
}

pub fn c(text: &[u8]) -> Rewritten<'_> {
    let (rewritten, is_balanced) = Reader::default().read(text);
    if is_balanced { rewritten } else { Reader { by_layout: true, ..Reader::default() }.read(text).0 }
}

impl<'a> Reader<'a> {
    fn read(mut self, text: &'a [u8]) -> (Rewritten<'a>, bool) {
        let mut last_line = 1;
        for token in Tokens::new(text) {
            if token.text[0] == b'#' {
                self.directive(token);
            } else if !self.conditionals.last().is_some_and(|it| it.is_skipped || it.is_in_skipped) {
                self.code(token);
            }
            last_line = token.end_line;
        }
        c_header::write(&self.header, &mut self.out);
        self.out.write(last_line, &b"};".repeat(self.kept_depth + self.body_depth.min(1)));
        (Rewritten { text: self.out.text.into(), macros: self.macros }, self.body_depth == 0)
    }

    fn code(&mut self, token: Token<'a>) {
        match (token.text, self.body_depth) {
            (b"}", 1..) if self.body_depth == 1 || (self.by_layout && token.in_first_column) => {
                self.body_depth = 0;
                self.out.token(token);
            }
            (b"}", 1..) => self.body_depth -= 1,
            (b"{", 1..) => self.body_depth += 1,
            (_, 1..) => {}
            (b"{" | b"}" | b";", 0) => self.end_header(token),
            _ => {
                // A macro that is called with no semicolon has a blank line after it.
                if self.header.last().is_some_and(|last| last.text == b")" && last.line + 1 < token.line)
                    && c_header::is_one_call(&self.header)
                {
                    self.header.clear();
                }
                self.header.push(token);
            }
        }
    }

    fn end_header(&mut self, end: Token<'a>) {
        if end.text == b";" && !self.out.text.ends_with(b"}") && c_header::is_prototype_or_macro(&self.header) {
            return self.header.clear();
        }
        if end.text == b"{" {
            c_header::drop_export_macros(&mut self.header);
        }
        if end.text == b"{" && c_header::opens_body(&self.header) {
            c_header::write_before_body(&self.header, &mut self.out);
            self.body_depth = 1;
        } else {
            c_header::write(&self.header, &mut self.out);
            self.kept_depth =
                (self.kept_depth + usize::from(end.text == b"{")).saturating_sub(usize::from(end.text == b"}"));
        }
        self.header.clear();
        self.out.token(end);
    }

    fn directive(&mut self, token: Token<'a>) {
        let (keyword, rest) = first_word(&token.text[1..]);
        let (word, rest) = first_word(rest);
        let (depth, header) = (self.kept_depth + self.body_depth, self.header.len());
        match (keyword, self.conditionals.last_mut()) {
            (b"if" | b"ifdef" | b"ifndef", outer) => {
                let is_in_skipped = outer.is_some_and(|it| it.is_skipped || it.is_in_skipped);
                self.conditionals.push(Conditional { depth, header, is_skipped: word == b"0", is_in_skipped });
            }
            // Where one branch leaves something open, the others would open it again.
            (b"else" | b"elif" | b"elifdef" | b"elifndef", Some(it)) => {
                it.is_skipped = (depth, header) != (it.depth, it.header);
            }
            (b"endif", _) => drop(self.conditionals.pop()),
            (b"define", _) if !word.is_empty() && self.macros.len() < MAX_DEFINITIONS => {
                let kind = if rest.starts_with(b"(") { Kind::Function } else { Kind::Variable };
                self.macros.push(Definition {
                    end_line: token.end_line,
                    ..Definition::new(word, kind, Naming::Identifier, token.line)
                });
            }
            _ => {}
        }
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count())
}
