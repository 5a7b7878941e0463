//! Prints matches as `rg --no-heading -n -H` does: overlapping context is merged, and "--" stands between the groups.

use super::record::{Match, Text};
use crate::text::utf16_len;

/// Carries on from one page to the next, so that the texts of a stream join into that of the whole.
#[derive(Default)]
pub struct Printer {
    /// Of the last match. It is empty before the first.
    path: Vec<u8>,
    /// The last line of that file that was printed.
    printed: u64,
}

impl Printer {
    /// Ends each line with a newline. `next` is the path and the line of the match that follows the records.
    pub fn print(&mut self, mut records: &[u8], next: Option<(&[u8], u64)>, out: &mut Vec<u8>) {
        let mut entry = Match::default();
        while !records.is_empty() {
            entry.read(&mut records);
            let next_here = Match::peek(records).or(next).filter(|(path, _)| *path == entry.path);
            self.print_match(&entry, next_here.map_or(u64::MAX, |(_, line)| line), out);
        }
    }

    fn print_match(&mut self, entry: &Match, next_line: u64, out: &mut Vec<u8>) {
        let (is_first, continues) = (self.path.is_empty(), self.path == entry.path);
        if !continues {
            entry.path.clone_into(&mut self.path);
            self.printed = 0;
        }
        let first = entry.line - entry.before.len() as u64;
        if entry.has_context && !is_first && !(continues && first <= self.printed + 1) {
            out.extend(b"--\n");
        }
        for (number, text) in (first..).zip(&entry.before).filter(|&(number, _)| number > self.printed) {
            self.print_text(number, b'-', text, out);
        }
        self.print_text(entry.line, b':', &entry.text, out);
        self.printed = entry.line + entry.further_lines as u64;
        for (number, text) in (self.printed + 1..next_line).zip(&entry.after) {
            self.print_text(number, b'-', text, out);
            self.printed = number;
        }
    }

    /// "…" marks each end at which the text was cut.
    fn print_text(&self, mut number: u64, mark: u8, text: &Text, out: &mut Vec<u8>) {
        self.start_line(number, mark, out);
        if text.clipped.is_some_and(|clipped| clipped.start > 0) {
            out.extend("…".bytes());
        }
        let mut rest = &*text.bytes;
        while let Some(newline) = (mark == b':').then(|| memchr::memchr(b'\n', rest)).flatten() {
            out.extend_from_slice(&rest[..=newline]);
            (rest, number) = (&rest[newline + 1..], number + 1);
            self.start_line(number, mark, out);
        }
        out.extend_from_slice(rest);
        if text.clipped.is_some_and(|clipped| clipped.start + utf16_len(&text.bytes) < clipped.line_length) {
            out.extend("…".bytes());
        }
        out.push(b'\n');
    }

    fn start_line(&self, number: u64, mark: u8, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.path);
        out.push(mark);
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        out.push(mark);
    }
}
