//! The sections of a Markdown file. Each runs from its heading to the last text before the next of the same or a higher level.
//!
//! Nothing is a heading in front matter, fenced code or an HTML comment.

use bstr::ByteSlice;

use super::Found;
use crate::outline::{Definition, Kind, Naming};

/// The lines since the last blank one.
#[derive(Clone, Copy)]
enum Block<'a> {
    None,
    /// An underline would make it a heading. It has the first line and its number.
    Paragraph(u32, &'a [u8]),
    /// A list, a quote, a table or HTML.
    Other,
    /// It has the run of backticks or tildes that opened it.
    Fence(&'a [u8]),
    Comment,
}

pub fn find(text: &[u8]) -> Found {
    let mut found = Found::default();
    // The level and index of each section that has not ended.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut block = Block::None;
    let mut last_text = 0;
    let mut before_block = 0;
    for (number, line) in (1..).zip(text.lines()).skip(front_matter_lines(text)) {
        if !matches!(block, Block::Paragraph(..)) {
            before_block = last_text;
        }
        let heading = heading(block, number, line);
        block = if heading.is_some() { Block::None } else { next_block(block, number, line) };
        if let Some((level, first_line, title)) = heading {
            while let Some((_, index)) = open.pop_if(|(outer, _)| *outer >= level) {
                found.end(index, if first_line == number { last_text } else { before_block });
            }
            if !title.trim_ascii().is_empty() {
                open.push((level, found.push(Definition::new(title, Kind::Section, Naming::Identifier, first_line))));
            }
        }
        if !line.trim_ascii().is_empty() {
            last_text = number;
        }
    }
    for (_, index) in open {
        found.end(index, last_text);
    }
    found
}

fn front_matter_lines(text: &[u8]) -> usize {
    let mut lines = text.lines().map(<[u8]>::trim_ascii_end);
    let Some(mark @ (b"---" | b"+++")) = lines.next() else { return 0 };
    lines.position(|line| line == mark || line == b"...").map_or(0, |between| between + 2)
}

/// The level, first line and title of the heading that ends on this line.
fn heading<'a>(block: Block<'a>, number: u32, line: &'a [u8]) -> Option<(usize, u32, &'a [u8])> {
    if matches!(block, Block::Fence(_) | Block::Comment) || is_indented(line) {
        return None;
    }
    let line = line.trim_ascii();
    let (marks, rest) = leading_run(line);
    match (marks.first()?, block) {
        (b'#', _) if marks.len() <= 6 && rest.first().is_none_or(u8::is_ascii_whitespace) => {
            let unclosed = &rest[..rest.rfind_not_byteset("#").map_or(0, |last| last + 1)];
            let title = if unclosed.last().is_some_and(u8::is_ascii_whitespace) { unclosed } else { rest };
            Some((marks.len(), number, title))
        }
        (b'=', Block::Paragraph(first_line, title)) if rest.is_empty() => Some((1, first_line, title)),
        (b'-', Block::Paragraph(first_line, title)) if rest.is_empty() => Some((2, first_line, title)),
        _ => None,
    }
}

fn next_block<'a>(block: Block<'a>, number: u32, whole_line: &'a [u8]) -> Block<'a> {
    let line = whole_line.trim_ascii();
    let (marks, rest) = leading_run(line);
    let item = list_item(line);
    match block {
        Block::Fence(opening) if marks.starts_with(opening) && rest.is_empty() => Block::None,
        Block::Fence(_) => block,
        _ if matches!(block, Block::Comment) || line.starts_with(b"<!--") => {
            if line.contains_str("-->") {
                Block::None
            } else {
                Block::Comment
            }
        }
        _ if line.is_empty() => Block::None,
        _ if opens_fence(item.unwrap_or(line)) => Block::Fence(leading_run(item.unwrap_or(line)).0),
        _ if rest.is_empty() && marks.len() >= 3 && b"-*_".contains(&marks[0]) => Block::None,
        _ if item.is_some() || b">|<".contains(&line[0]) => Block::Other,
        Block::None if !is_indented(whole_line) => Block::Paragraph(number, line),
        _ => block,
    }
}

fn opens_fence(line: &[u8]) -> bool {
    let (marks, rest) = leading_run(line);
    marks.starts_with(b"~~~") || (marks.starts_with(b"```") && !rest.contains(&b'`'))
}

/// What follows the bullet or number, if the line has one.
fn list_item(line: &[u8]) -> Option<&[u8]> {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (digits, &line[digits..]) {
        (0, [b'-' | b'*' | b'+', b' ', rest @ ..]) | (1.., [b'.' | b')', b' ', rest @ ..]) => Some(rest.trim_ascii()),
        _ => None,
    }
}

fn is_indented(line: &[u8]) -> bool {
    line.starts_with(b"    ") || line.starts_with(b"\t")
}

/// Splits a line after the repeats of its first byte.
fn leading_run(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(line.iter().take_while(|&byte| *byte == line[0]).count())
}
