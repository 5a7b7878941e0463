//! The elements of XML and HTML that span lines, and the scripts of a component.

use std::ops::Range;

use bstr::ByteSlice;

use super::Found;
use crate::outline::{Definition, Kind, Naming, line_of_row};

/// How many elements without an end tag, such as `<li>`, may lie inside one that is closed.
const MAX_UNCLOSED: usize = 64;
/// An element is named by its tag, and by the first of these that it has.
const NAMING_ATTRIBUTES: [&str; 4] = [" id=\"", "name=\"", " key=\"", " Include=\""];

struct Tag<'a> {
    name: &'a [u8],
    is_end: bool,
    /// With its angle brackets.
    bytes: Range<usize>,
}

/// Comments, declarations and the text of scripts hold no tags.
fn tags(text: &[u8]) -> impl Iterator<Item = Tag<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find_byte(b'<')?;
            let rest = &text[start..];
            let is_end = rest.starts_with(b"</");
            let name = &rest[1 + usize::from(is_end)..];
            let name =
                &name[..name.iter().take_while(|&&byte| super::is_word_byte(byte) || b":.-".contains(&byte)).count()];
            at = start
                + match rest {
                    [_, b'!', b'-', b'-', ..] => rest.find("-->")?,
                    [_, b'!', b'[', b'C', ..] => rest.find("]]>")?,
                    _ if name.is_empty() => 1,
                    _ => tag_length(rest)?,
                };
            if !name.is_empty() {
                let bytes = start..at;
                if !is_end && matches!(name, b"script" | b"style") && !text[..at].ends_with(b"/>") {
                    at += text[at..].find([b"</", name].concat()).unwrap_or(text.len() - at);
                }
                return Some(Tag { name, is_end, bytes });
            }
        }
    })
}

/// An attribute's value may hold a `>`.
fn tag_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find_byteset(">=")? + 1;
        match text[at - 1..] {
            [b'>', ..] => return Some(at),
            [_, quote @ (b'"' | b'\''), ..] => at += 2 + text[at + 1..].find_byte(quote)?,
            _ => {}
        }
    }
}

pub fn elements(text: &[u8]) -> Found {
    let (mut found, mut open) = (Found::default(), Vec::<(&[u8], usize)>::new());
    let (mut counted, mut row) = (0, 0);
    for Tag { name, is_end, bytes } in tags(text) {
        row += bytecount::count(&text[std::mem::replace(&mut counted, bytes.start)..bytes.start], b'\n');
        let (tag, line) = (&text[bytes], line_of_row(row));
        if is_end {
            let Some(above) = open.iter().rev().take(MAX_UNCLOSED).position(|(own, _)| own.eq_ignore_ascii_case(name))
            else {
                continue;
            };
            found.end_if_spanning(open[open.len() - 1 - above].1, line);
            open.truncate(open.len() - 1 - above);
            continue;
        }
        let value = NAMING_ATTRIBUTES
            .iter()
            .find_map(|attribute| Some(tag.split_once_str(attribute)?.1.split_once_str("\"")?.0));
        let label = value.map_or_else(|| name.to_vec(), |value| [name, b" ", value].concat());
        let index = found.push(Definition::new(&label, Kind::Section, Naming::Key, line));
        if tag.ends_with(b"/>") {
            found.end_if_spanning(index, line_of_row(row + bytecount::count(tag, b'\n')));
        } else {
            open.push((name, index));
        }
    }
    found
}

/// The code of a Vue, Svelte or Astro component, with each line in its place.
pub fn scripts(text: &[u8]) -> Vec<u8> {
    let front_matter = text.strip_prefix(b"---\n").and_then(|rest| rest.find("\n---")).map(|length| 4..4 + length);
    let markup_start = front_matter.as_ref().map_or(0, |code| code.end);
    let mut script_start = None;
    let scripts =
        tags(&text[markup_start..]).filter(|tag| tag.name == b"script").filter_map(|Tag { is_end, bytes, .. }| {
            let start = std::mem::replace(&mut script_start, (!is_end).then_some(bytes.end));
            start.filter(|_| is_end).map(|start| markup_start + start..markup_start + bytes.start)
        });
    let (mut code, mut copied) = (Vec::new(), 0);
    for script in front_matter.into_iter().chain(scripts) {
        code.resize(code.len() + bytecount::count(&text[copied..script.start], b'\n'), b'\n');
        code.extend_from_slice(&text[script.clone()]);
        copied = script.end;
    }
    code
}
