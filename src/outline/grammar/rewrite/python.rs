//! Python, up to where it is indented too deeply.
//!
//! The grammar's scanner saves two bytes for each level of indentation, and overruns its buffer from 384 levels. Each level
//! is wider than the last, so there are no more levels than `WIDE` and the number of wider lines together.

use super::{Rewritten, verbatim};

const WIDE: usize = 200;
const MAX_WIDE_LINES: usize = 150;

pub fn python(text: &[u8]) -> Rewritten<'_> {
    // The scanner counts from 0 after each of these. It takes a NUL for the end of a comment.
    let line_ends = (0..text.len()).filter(|&at| matches!(text[at], b'\n' | b'\r' | b'\x0c' | 0));
    let mut wide_starts = line_ends.filter(|&at| is_wide(&text[at + 1..]));
    verbatim(&text[..wide_starts.nth(MAX_WIDE_LINES).unwrap_or(text.len())])
}

/// The scanner counts a tab as eight, and goes on counting after a backslash.
fn is_wide(line: &[u8]) -> bool {
    let mut width = 0;
    for (at, byte) in line.iter().enumerate() {
        match byte {
            _ if width >= WIDE => return true,
            b' ' => width += 1,
            b'\t' => width += 8,
            b'\\' => return matches!(line.get(at + 1), Some(b'\n' | b'\r')),
            _ => break,
        }
    }
    false
}
