//! Splits C, C++ or Go into words, strings, preprocessor directives and single marks. Comments are skipped.

use memchr::{memchr, memchr_iter, memmem};

pub use crate::outline::layout::is_word_byte;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a [u8],
    pub line: u32,
    pub end_line: u32,
    pub follows_space: bool,
    pub in_first_column: bool,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        is_word_byte(self.text[0]) && !self.is_string()
    }

    pub fn is_string(&self) -> bool {
        matches!(self.text, [b'"' | b'\'' | b'`', ..]) || (is_word_byte(self.text[0]) && self.text.contains(&b'"'))
    }
}

pub struct Tokens<'a> {
    text: &'a [u8],
    at: usize,
    line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, line: 1 }
    }

    /// Moves over text that may span lines.
    fn skip(&mut self, length: usize) {
        for _ in memchr_iter(b'\n', &self.text[self.at..self.at + length]) {
            self.line += 1;
        }
        self.at += length;
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let after_last = self.at;
        loop {
            let rest = &self.text[self.at..];
            match rest {
                [] => return None,
                [b'\n', ..] => (self.at, self.line) = (self.at + 1, self.line + 1),
                [..=b' ' | b'\\', ..] => self.at += 1,
                [b'/', b'/' | b'*', ..] => self.skip(comment_length(rest)),
                _ => break,
            }
        }
        let (start, line) = (self.at, self.line);
        let rest = &self.text[start..];
        match rest[0] {
            b'"' | b'\'' => self.skip(string_length(rest)),
            b'`' => self.skip(memchr(b'`', &rest[1..]).map_or(1, |inside| inside + 2)),
            b'#' => self.skip(directive_length(rest)),
            byte if is_word_byte(byte) => {
                // A number may have a quote between its digits.
                let in_word = |next: &&u8| is_word_byte(**next) || (**next == b'\'' && byte.is_ascii_digit());
                let (word, after) = rest.split_at(rest.iter().take_while(in_word).count());
                self.at += word.len();
                if after.starts_with(b"\"") && matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
                    self.skip(raw_string_length(after));
                }
            }
            _ => self.at += 1,
        }
        Some(Token {
            text: &self.text[start..self.at],
            line,
            end_line: self.line,
            follows_space: start > after_last,
            in_first_column: start == 0 || self.text[start - 1] == b'\n',
        })
    }
}

fn comment_length(text: &[u8]) -> usize {
    let length = match text[1] {
        b'/' => memchr(b'\n', text),
        _ => memmem::find(&text[2..], b"*/").map(|inside| inside + 4),
    };
    length.unwrap_or(text.len())
}

/// A string that is not closed ends with its line.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] {
            break;
        }
    }
    at.min(text.len())
}

/// The length of `"mark(…)mark"`.
fn raw_string_length(text: &[u8]) -> usize {
    const MAX_MARK_BYTES: usize = 16;
    let Some(open) = text.iter().take(MAX_MARK_BYTES + 2).position(|&byte| byte == b'(') else {
        return string_length(text);
    };
    let close = [b")", &text[1..open], b"\""].concat();
    memmem::find(text, &close).map_or(text.len(), |at| at + close.len())
}

fn directive_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match &text[at..] {
            [] | [b'\n', ..] => return at,
            [b'\\', b'\n', ..] => 2,
            rest @ [b'/', b'/' | b'*', ..] => comment_length(rest),
            rest @ [b'"' | b'\'', ..] => string_length(rest),
            _ => 1,
        };
    }
}
