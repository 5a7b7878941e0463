//! The sections of configuration: keys in YAML and JSON, tables in TOML and INI, and blocks in CSS and Terraform.
//!
//! Only what spans lines is a section, so a minified file has none.

use bstr::ByteSlice;

use super::Found;
use super::lines::{Line, lines};
use super::mask::QUOTE;
use super::syntax::Syntax;
use crate::outline::{Definition, Kind, Naming};

/// A longer line is minified.
const MAX_LINE_BYTES: usize = 500;

fn section(name: &[u8], line: u32) -> Definition {
    let unquoted = match name.trim_ascii() {
        [b'"', inside @ .., b'"'] | [b'\'', inside @ .., b'\''] if !inside.contains(&b'"') => inside,
        name => name,
    };
    Definition::new(unquoted, Kind::Section, Naming::Key, line)
}

/// A key holds the lines that are indented deeper, and a list at its own indentation.
pub fn keys(text: &[u8], masked: &[u8], syntax: &Syntax) -> Found {
    let (mut found, mut last_line) = (Found::default(), 0);
    // The index and the indentation of each key that has not ended, and whether it holds text and no further keys.
    let mut open: Vec<(usize, usize, bool)> = Vec::new();
    for Line { number, indent, start, code, .. } in lines(masked, syntax) {
        let is_item = code == b"-" || code.starts_with(b"- ");
        let has_ended = |&mut (_, own, _): &mut (usize, usize, bool)| indent < own || (indent == own && !is_item);
        while let Some((index, ..)) = open.pop_if(has_ended) {
            found.end_if_spanning(index, last_line);
        }
        last_line = number;
        let dashes = code.chunks(2).take_while(|pair| *pair == b"- ").count() * 2;
        let key_start = code.len() - code[dashes..].trim_ascii_start().len();
        let colon = code.find(": ").or_else(|| code.strip_suffix(b":").map(<[u8]>::len));
        if let Some(colon) =
            colon.filter(|&colon| key_start < colon && indent != usize::MAX && !b"{[".contains(&code[key_start]))
            && !open.last().is_some_and(|&(.., is_text)| is_text)
        {
            let is_text = !matches!(code[colon + 1..].trim_ascii_start(), [] | [b'&' | b'!' | b'{' | b'[', ..]);
            open.push((
                found.push(section(&text[start + key_start..start + colon], number)),
                indent + key_start,
                is_text,
            ));
        }
    }
    for (index, ..) in open {
        found.end_if_spanning(index, last_line);
    }
    found
}

/// A table runs from its name in square brackets to the last text before the next.
pub fn tables(text: &[u8], masked: &[u8], syntax: &Syntax) -> Found {
    let (mut found, mut current) = (Found::default(), None);
    for Line { number, start, code, depth, .. } in lines(masked, syntax) {
        if depth <= 0 && code.starts_with(b"[") && code.ends_with(b"]") {
            let brackets = if code.starts_with(b"[[") && code.ends_with(b"]]") { 2 } else { 1 };
            current = Some(found.push(section(&text[start + brackets..start + code.len() - brackets], number)));
        }
        if let Some(index) = current {
            found.end(index, number);
        }
    }
    found
}

/// A block is named by what stands before its bracket. In JSON that is a key, and elsewhere a selector or a label.
pub fn blocks(text: &[u8], masked: &[u8], syntax: &Syntax, is_json: bool) -> Found {
    let (mut found, mut open) = (Found::default(), Vec::new());
    // The text since the last bracket or separator, and its line. It may be on the line above its bracket.
    let (mut label, mut label_line) = (0..0, 0);
    for Line { number, start, code, .. } in lines(masked, syntax) {
        let mut label_start = 0;
        for (at, &byte) in code.iter().enumerate() {
            match byte {
                b'[' | b']' | b',' if !is_json => continue,
                b'{' | b'[' => {
                    if !code[label_start..at].trim_ascii().is_empty() {
                        (label, label_line) = (start + label_start..start + at, number);
                    }
                    let name =
                        name_of_block(text, masked, label.clone(), is_json).filter(|_| code.len() <= MAX_LINE_BYTES);
                    open.push(name.map(|name| (found.push(section(name, label_line)), number)));
                }
                b'}' | b']' => {
                    if let Some((index, _)) = open.pop().flatten().filter(|&(_, opened)| opened < number) {
                        found.end(index, number);
                    }
                }
                b';' | b',' => {}
                _ => continue,
            }
            (label, label_start) = (0..0, at + 1);
        }
        (label, label_line) = (start + label_start..start + code.len(), number);
    }
    found
}

fn name_of_block<'a>(text: &'a [u8], masked: &[u8], label: std::ops::Range<usize>, is_json: bool) -> Option<&'a [u8]> {
    let code = masked[label.clone()].trim_ascii_end();
    let start = code.len() - code.trim_ascii_start().len();
    let end = match code.find(" = ").or(code.strip_suffix(b"=").or(code.strip_suffix(b":")).map(<[u8]>::len)) {
        Some(end) if is_json || code[start] == QUOTE || !code[..end].contains(&b'[') => end,
        _ if is_json => return None,
        _ => code.len(),
    };
    text.get(label.start + start..label.start + end).filter(|name| !name.is_empty())
}
