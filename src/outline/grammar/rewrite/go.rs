//! Go with nothing between its braces.

use super::tokens::Tokens;
use super::{Rewritten, Writer};

pub fn go(text: &[u8]) -> Rewritten<'_> {
    let (rewritten, is_balanced) = without_blocks(text, false);
    let rewritten = if is_balanced { rewritten } else { without_blocks(text, true).0 };
    Rewritten { text: rewritten.into(), macros: Vec::new() }
}

/// With `by_layout`, a declaration in the first column ends a block whose brace is missing.
fn without_blocks(text: &[u8], by_layout: bool) -> (Vec<u8>, bool) {
    let mut out = Writer::default();
    let mut depth = 0_usize;
    let mut last_line = 1;
    for token in Tokens::new(text) {
        if by_layout
            && depth > 0
            && token.in_first_column
            && matches!(token.text, b"func" | b"type" | b"var" | b"const")
        {
            out.write(last_line, b"}");
            depth = 0;
        }
        depth = depth.saturating_sub(usize::from(token.text == b"}"));
        if depth == 0 && token.end_line > token.line {
            out.write(token.line, b"`");
            out.write(token.end_line, b"`");
        } else if depth == 0 {
            out.token(token);
        }
        depth += usize::from(token.text == b"{");
        last_line = token.end_line;
    }
    out.write(last_line, if depth == 0 { b"\n" } else { b"}\n" });
    (out.text, depth == 0)
}
