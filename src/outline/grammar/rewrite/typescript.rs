//! TypeScript without three forms that its grammar lacks, and that would cost it the definitions around them.
//!
//! They are `in` or `out` before a type parameter, a generic call signature after a member with no semicolon, and some types
//! with `import()`. Strings and comments may be changed too, which does no harm.

use bstr::ByteSlice;

use super::tokens::is_word_byte;
use super::{Rewritten, verbatim};

pub fn typescript(text: &[u8]) -> Rewritten<'_> {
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
    Rewritten { text: without_imports(without_variance(out)).into(), macros: Vec::new() }
}

/// A line that starts with `<` is most likely an element here, so it is left as it is.
pub fn tsx(text: &[u8]) -> Rewritten<'_> {
    Rewritten { text: without_imports(without_variance(text.to_vec())).into(), ..verbatim(text) }
}

fn ends_type(code: &[u8]) -> bool {
    let last_is_closing = code.last().is_some_and(|&last| is_word_byte(last) || b">])}\"'".contains(&last));
    last_is_closing && !code.ends_with(b"=>") && !code.contains_str("//")
}

/// Makes a plain name of each `import("…")`.
fn without_imports(mut text: Vec<u8>) -> Vec<u8> {
    const OPENING: &str = "import(";
    const MAX_PATH_BYTES: usize = 200;
    let mut at = 0;
    while let Some(found) = text[at..].find(OPENING) {
        at += found + OPENING.len();
        let inside = text[at..].iter().take(MAX_PATH_BYTES).take_while(|byte| !b")\n".contains(byte)).count();
        if matches!(text[at..], [b'"' | b'\'', ..])
            && text[at..at + inside].ends_with(&text[at..=at])
            && text.get(at + inside) == Some(&b')')
        {
            text[at - 1..=at + inside].fill(b'_');
        }
    }
    text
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
