//! The definitions in source code. `header` finds where each starts, and this module where it ends.
//!
//! A definition holds the lines that are indented deeper than its first, those inside brackets that it has opened, and a few at
//! its own indentation, such as `{` and `end`. If the file's brackets do not pair up, the next definition ends it all the same.

use bstr::ByteSlice;

use super::header::{self, Header, Style};
use super::lines::{Line, is_balanced, lines};
use super::mask::QUOTE;
use super::syntax::{EndKeyword, Signatures, Syntax};
use super::{Found, is_word_byte};
use crate::outline::{Definition, Kind, MAX_NESTING, Naming};

/// A definition whose end has not been reached.
struct Open {
    /// In the list of those found.
    index: usize,
    kind: Kind,
    style: Style,
    indent: usize,
    depth: i32,
    /// It is a function, or lies in one.
    is_local: bool,
    has_body: bool,
    /// Its first line ends in `<`, so a line that starts with `>` goes on with its header.
    has_type_parameters: bool,
    /// Its first line needs a closing bracket or `end`, and nothing has shown yet that the layout will lead there.
    is_unproven: bool,
    is_finished: bool,
}

struct Finder<'a> {
    text: &'a [u8],
    syntax: &'a Syntax,
    is_balanced: bool,
    found: Found,
    open: Vec<Open>,
    /// The first of the annotations that reach down to the last line, and its depth.
    annotations: Option<(u32, i32)>,
    last_line: u32,
}

pub fn find(text: &[u8], masked: &[u8], syntax: &Syntax) -> Found {
    let is_balanced = is_balanced(masked, syntax);
    let mut finder = Finder {
        text,
        syntax,
        is_balanced,
        found: Found::default(),
        open: Vec::new(),
        annotations: None,
        last_line: 0,
    };
    lines(masked, syntax).for_each(|line| finder.take(&line));
    while !finder.open.is_empty() {
        finder.close();
    }
    finder.found
}

impl Finder<'_> {
    fn take(&mut self, line: &Line) {
        let header = (line.indent != usize::MAX).then(|| header::read(line.code, self.syntax)).flatten();
        let is_certain = |header: &Header| {
            header.style == Style::Keyword || (header.kind == Kind::Function && !line.code.ends_with(b";"))
        };
        let starts_another = header.as_ref().is_some_and(is_certain) && !line.code.starts_with(b"#");
        while self.open.last().is_some_and(|open| !self.holds(open, line, starts_another)) {
            self.close();
        }
        let first_line = self.follow_annotations(line, header.is_some());
        if let Some(header) = header.filter(|header| self.counts(header, line)) {
            self.begin(&header, line, first_line);
        }
        let is_end = self.syntax.end_keyword != EndKeyword::Never && first_word(line.code) == b"end";
        let mut end_is_taken = false;
        for open in self.open.iter_mut().rev() {
            let is_own_line = self.found.definitions[open.index].line == line.number;
            let is_level = !is_own_line && line.indent <= open.indent;
            let is_closed = line.depth_after <= open.depth;
            let takes_end = is_level && is_end && !std::mem::replace(&mut end_is_taken, true);
            open.has_body |= line.body_depth <= open.depth;
            open.is_unproven &= is_own_line || (is_level && !is_end && !line.starts_with_closer());
            open.is_finished |= (self.is_balanced && line.depth_after < open.depth)
                || (takes_end && is_closed)
                || (matches!(open.style, Style::Signature { .. })
                    && is_closed
                    && (line.code.ends_with(b";") || line.code.ends_with(b",")))
                || (!self.is_balanced && is_level && line.code[0] == b'}' && !line.ends_with_opener());
        }
        self.last_line = line.number;
    }

    fn holds(&self, open: &Open, line: &Line, starts_another: bool) -> bool {
        let closes_outer = line.depth <= open.depth && line.starts_with_closer() && !self.syntax.has_lone_parentheses;
        if open.is_finished || (closes_outer && self.is_balanced) {
            return false;
        }
        if line.indent > open.indent || (closes_outer && open.has_body && line.indent == open.indent) {
            return true;
        }
        if line.depth > open.depth {
            return self.is_balanced || !starts_another || open.kind == Kind::Module;
        }
        let word = first_word(line.code);
        let continues_header = matches!(word, b"where" | b"throws" | b"extends" | b"implements")
            || b"{:".contains(&line.code[0])
            || line.code.starts_with(b"->");
        let continues_body = match self.syntax.end_keyword {
            EndKeyword::Never => false,
            EndKeyword::Optional => word == b"end",
            EndKeyword::Required => matches!(word, b"end" | b"rescue" | b"ensure" | b"after" | b"catch" | b"else"),
        };
        line.indent == open.indent
            && ((continues_header && !open.has_body)
                || (open.has_type_parameters && line.code[0] == b'>')
                || (continues_body && open.kind != Kind::Variable))
    }

    /// Returns where a definition on this line would start.
    fn follow_annotations(&mut self, line: &Line, is_header: bool) -> u32 {
        let above = self.annotations.take().filter(|_| self.last_line + 1 == line.number || line.indent == usize::MAX);
        let is_annotation = !is_header && (line.code[0] == b'@' || line.code.starts_with(b"#["));
        self.annotations = match above {
            Some((_, depth)) if is_annotation || line.depth > depth || line.indent == usize::MAX => above,
            _ => is_annotation.then_some((line.number, line.depth)),
        };
        above.filter(|&(_, depth)| depth == line.depth).map_or(line.number, |(first, _)| first)
    }

    fn counts(&self, header: &Header, line: &Line) -> bool {
        let outer = self.open.last();
        let is_local = outer.is_some_and(|outer| outer.is_local);
        // What stands in round brackets is a parameter or an argument.
        let is_member = outer.map_or(line.indent == 0 || line.depth == 0, |outer| {
            outer.kind != Kind::Variable && (outer.has_body || line.depth == outer.depth)
        });
        self.open.len() < MAX_NESTING
            && match header.style {
                Style::Binding if header.kind == Kind::Variable => {
                    !is_local && is_member && (header.name.start > 0 || line.indent == 0) && !self.syntax.needs_bodies
                }
                Style::Signature { has_type } => {
                    (has_type || !is_local || self.syntax.signatures == Signatures::Anywhere)
                        && (line.body_depth <= line.depth || !line.code.ends_with(b";"))
                }
                _ => true,
            }
    }

    fn begin(&mut self, &Header { ref name, kind, style }: &Header, line: &Line, first_line: u32) {
        let quotes = usize::from(line.code[name.start] == QUOTE);
        let name = &self.text[line.start + name.start + quotes..line.start + name.end - quotes];
        let naming = if style == Style::Test { Naming::Title } else { Naming::Identifier };
        let index = self.found.push(Definition { first_line, ..Definition::new(name, kind, naming, line.number) });

        let is_one_line = ["do:", ", to: ", ") = ", "defguard"].iter().any(|mark| line.code.contains_str(mark))
            || line.code.ends_with(b",")
            || ends_with_end(line.code);
        let needs_end = self.syntax.end_keyword == EndKeyword::Required && kind != Kind::Variable && !is_one_line;
        let is_unproven = needs_end || self.syntax.needs_bodies || (!self.is_balanced && line.ends_with_opener());
        let is_local = kind == Kind::Function || self.open.last().is_some_and(|outer| outer.is_local);
        let (indent, depth) = (line.indent, line.depth);
        self.open.push(Open {
            index,
            kind,
            style,
            indent,
            depth,
            is_local,
            has_body: false,
            has_type_parameters: line.code.ends_with(b"<"),
            is_unproven,
            is_finished: false,
        });
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        let is_call = matches!(open.style, Style::Signature { .. }) && !open.has_body;
        if !is_call && !open.is_unproven {
            self.found.end(open.index, self.last_line);
        }
    }
}

fn first_word(code: &[u8]) -> &[u8] {
    &code[..code.iter().take_while(|&&byte| is_word_byte(byte)).count()]
}

/// As `function f() end,` does.
fn ends_with_end(code: &[u8]) -> bool {
    let end = code.iter().rposition(|&byte| is_word_byte(byte)).map_or(0, |last| last + 1);
    code[..end].strip_suffix(b"end").is_some_and(|before| !before.last().is_some_and(|&byte| is_word_byte(byte)))
}
