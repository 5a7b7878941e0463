//! Finds the comment directly above each definition.

use bstr::ByteSlice;

use super::Definition;

/// `line_comments` are the marks that start a comment of one line. Languages with `//` also have `/* */`.
pub fn attach(definitions: &mut [Definition], text: &[u8], line_comments: &[&str]) {
    if line_comments.is_empty() {
        return;
    }
    let has_blocks = line_comments.contains(&"//");
    let mut lines = (1..).zip(text.lines()).peekable();
    // The first line of the comments that reach down to the last line read.
    let mut start = None;
    let mut in_block = false;
    for definition in definitions {
        while let Some((number, line)) = lines.next_if(|&(number, _)| number < definition.first_line) {
            let line = line.trim_ascii();
            if in_block || (has_blocks && line.starts_with(b"/*")) {
                in_block = !line.contains_str("*/");
                start = (in_block || line.ends_with(b"*/")).then(|| start.unwrap_or(number));
            } else {
                let is_comment = line_comments.iter().any(|mark| line.starts_with_str(mark));
                start = is_comment.then(|| start.unwrap_or(number));
            }
        }
        // A definition is never in a comment, so what looked like one was in a string.
        if std::mem::take(&mut in_block) {
            start = None;
        }
        definition.comment_line = start.unwrap_or(definition.first_line);
    }
}
