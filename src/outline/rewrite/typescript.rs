//! TypeScript without two forms that its grammar lacks, and that would cost it the definitions around them.
//!
//! One is `in` or `out` before a type parameter. The other is a generic call signature after a member with no semicolon.
//! Strings and comments may be changed too, which does no harm.

use bstr::ByteSlice;

use super::tokens::is_word_byte;
use super::{Sketch, verbatim};

pub fn typescript(text: &[u8]) -> Sketch<'_> {
    let mut out = Vec::with_capacity(text.len());
    let mut last_code: &[u8] = b"";
    for line in text.lines_with_terminator() {
        let code = line.trim_ascii();
        if code.starts_with(b"<") && !matches!(code.get(1), Some(b' ' | b'=' | b'<')) && ends_type(last_code) {
            out.push(b';');
        }
        out.extend_from_slice(line);
        if !matches!(code, [] | [b'*' | b'/', ..]) {
            last_code = code;
        }
    }
    Sketch { text: without_variance(out).into(), macros: Vec::new() }
}

/// A line that starts with `<` is most likely an element here, so it is left as it is.
pub fn tsx(text: &[u8]) -> Sketch<'_> {
    Sketch { text: without_variance(text.to_vec()).into(), ..verbatim(text) }
}

fn ends_type(code: &[u8]) -> bool {
    let last_is_closing = code.last().is_some_and(|&last| is_word_byte(last) || b">])}\"'".contains(&last));
    last_is_closing && !code.ends_with(b"=>") && !code.contains_str("//")
}

fn without_variance(mut text: Vec<u8>) -> Vec<u8> {
    let mut at = 0;
    while let Some(found) = memchr::memchr2(b'<', b',', &text[at..]) {
        at = text.len() - text[at + found + 1..].trim_ascii_start().len();
        for mark in [&b"in out "[..], b"in ", b"out "] {
            if text[at..]
                .strip_prefix(mark)
                .and_then(<[u8]>::first)
                .is_some_and(|&next| next.is_ascii_uppercase() || next == b'_')
            {
                text[at..at + mark.len()].fill(b' ');
            }
        }
    }
    text
}
