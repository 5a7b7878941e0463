//! Ruby without its heredocs.
//!
//! The grammar's scanner aborts if a heredoc's name is long, or if the names of the open ones just fill its buffer. So it is
//! never shown one: a heredoc becomes `nil` and blank lines, and any other `<<` gets a space after it.

use std::collections::{HashMap, VecDeque};

use bstr::ByteSlice;

use super::tokens::is_word_byte;
use super::{Rewritten, verbatim};

const MAX_NAME_BYTES: usize = 255;

pub fn ruby(text: &[u8]) -> Rewritten<'_> {
    if !text.contains_str("<<") {
        return verbatim(text);
    }
    let last_line_of: HashMap<&[u8], usize> = text.lines().map(<[u8]>::trim_ascii).zip(0..).collect();
    let mut out = Vec::with_capacity(text.len());
    let mut open = VecDeque::new();
    for (number, mut line) in text.lines().enumerate() {
        if let Some(&name) = open.front() {
            if line.trim_ascii() == name {
                open.pop_front();
            }
            out.push(b'\n');
            continue;
        }
        let is_comment = line.trim_ascii_start().starts_with(b"#");
        while let Some((before, after)) = line.split_once_str("<<") {
            out.extend_from_slice(before);
            line = after;
            let ends_later = |name: &[u8]| last_line_of.get(name).is_some_and(|&last| last > number);
            if let Some((name, rest)) = heredoc_name(after).filter(|(name, _)| !is_comment && ends_later(name)) {
                open.push_back(name);
                out.extend_from_slice(b" nil");
                line = rest;
            } else {
                out.extend_from_slice(if after.starts_with(b"=") { b"<<" } else { b"<< " });
            }
        }
        out.extend_from_slice(line);
        out.push(b'\n');
    }
    Rewritten { text: out.into(), macros: Vec::new() }
}

/// The name that follows `<<`, and the rest of the line.
fn heredoc_name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_prefix(b"~").or_else(|| text.strip_prefix(b"-")).unwrap_or(text);
    let (name, rest) = if let [quote @ (b'"' | b'\'' | b'`'), inside @ ..] = text {
        let length = inside.iter().take(MAX_NAME_BYTES).position(|byte| byte == quote)?;
        (inside[..length].trim_ascii(), &inside[length + 1..])
    } else {
        text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count())
    };
    (!name.is_empty()).then_some((name, rest))
}
