//! The lines of a masked text, each with its indentation and with how deep it lies in brackets.

use super::mask::FILLER;
use super::syntax::Syntax;

const TAB_WIDTH: usize = 4;

pub struct Line<'a> {
    pub number: u32,
    /// In columns. A line that starts inside a string has the most.
    pub indent: usize,
    /// Where `code` starts in the text.
    pub start: usize,
    /// Without the blanks around it. It is never empty.
    pub code: &'a [u8],
    /// The brackets that are open before it, and after it. Too many closing ones make these negative.
    pub depth: i32,
    pub depth_after: i32,
    /// The least depth at which it has a `{` or a `=>`, which start a body.
    pub body_depth: i32,
}

impl Line<'_> {
    pub fn starts_with_closer(&self) -> bool {
        matches!(self.code[0], b'}' | b')' | b']')
    }

    pub fn ends_with_opener(&self) -> bool {
        matches!(self.code.last(), Some(b'{' | b'(' | b'['))
    }
}

/// Blank lines are left out.
pub fn lines<'a>(masked: &'a [u8], syntax: &Syntax) -> impl Iterator<Item = Line<'a>> {
    let steps = bracket_steps(syntax);
    let (mut next_start, mut depth_after) = (0, 0);
    let ends = memchr::memchr_iter(b'\n', masked).chain([masked.len()]);
    (1..).zip(ends).filter_map(move |(number, end)| {
        let line_start = std::mem::replace(&mut next_start, end + 1);
        let code = masked[line_start..end].trim_ascii_start();
        let (start, depth, mut body_depth) = (end - code.len(), depth_after, i32::MAX);
        let code = code.trim_ascii_end();
        let width = |&byte: &u8| if byte == b'\t' { TAB_WIDTH } else { 1 };
        let indent =
            if *code.first()? == FILLER { usize::MAX } else { masked[line_start..start].iter().map(width).sum() };
        let mut previous = 0;
        for &byte in code {
            if byte == b'{' || (byte == b'>' && previous == b'=') {
                body_depth = body_depth.min(depth_after);
            }
            depth_after += i32::from(steps[usize::from(byte)]);
            previous = byte;
        }
        Some(Line { number, indent, start, code, depth, depth_after, body_depth })
    })
}

/// Whether as many brackets close as open. Only then do they count for more than indentation.
pub fn is_balanced(masked: &[u8], syntax: &Syntax) -> bool {
    let steps = bracket_steps(syntax);
    masked.iter().map(|&byte| i32::from(steps[usize::from(byte)])).sum::<i32>() == 0
}

fn bracket_steps(syntax: &Syntax) -> [i8; 256] {
    let mut steps = [0; 256];
    for [open, close] in [b"{}", b"()", b"[]"].into_iter().take(if syntax.has_lone_parentheses { 1 } else { 3 }) {
        (steps[usize::from(*open)], steps[usize::from(*close)]) = (1, -1);
    }
    steps
}
