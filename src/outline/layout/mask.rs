//! Hides the comments and the strings of a text, so that nothing in them can pass for code. Every byte keeps its place.
//!
//! A comment becomes blanks. A string becomes one `QUOTE`, and then `FILLER` up to and with its closing quote. A mistake here
//! should cost little, so a short string ends with its line, and an opening that is never closed opens nothing.

use bstr::ByteSlice;

use super::is_word_byte;
use super::syntax::{Span, Syntax};

pub const QUOTE: u8 = b'"';
pub const FILLER: u8 = 1;
/// How far to look for the end of an interpolation or a regex, which keeps the time linear.
const MAX_LOOKAHEAD: usize = 160;

struct Masker<'a> {
    text: &'a [u8],
    syntax: &'a Syntax,
    masked: Vec<u8>,
    /// The openings that have no closing in the rest of the text.
    unclosed: Vec<&'static str>,
    /// Those on the current line have been passed, and their text ends here.
    heredocs: Option<(usize, usize)>,
}

pub fn mask(text: &[u8], syntax: &Syntax) -> Vec<u8> {
    let spans = syntax.block_comments.iter().chain(syntax.long_strings).map(|span| span.open);
    let firsts = spans.chain(syntax.line_comments.iter().copied()).map(|opening| opening.as_bytes()[0]);
    let optional =
        [syntax.has_heredocs.then_some(b'<'), syntax.has_heredocs.then_some(b'\n'), syntax.has_regexes.then_some(b'/')];
    let mut may_open = [false; 256];
    for byte in firsts.chain(syntax.quotes.bytes()).chain(*b"'\\").chain(optional.into_iter().flatten()) {
        may_open[usize::from(byte)] = true;
    }
    let mut masker = Masker { text, syntax, masked: text.to_vec(), unclosed: Vec::new(), heredocs: None };
    let mut at = 0;
    while let Some(length) = text.get(at..).and_then(|rest| rest.iter().position(|&byte| may_open[usize::from(byte)])) {
        at = masker.hide_from(at + length);
    }
    masker.masked
}

impl Masker<'_> {
    /// Hides what starts at `at`, if anything does, and returns where to go on.
    fn hide_from(&mut self, at: usize) -> usize {
        let (syntax, rest) = (self.syntax, &self.text[at..]);
        if let Some((start, end)) = self.heredocs.take_if(|&mut (start, _)| at + 1 >= start) {
            return self.fill(start, end, FILLER).max(at + 1);
        }
        if let Some(end) = self.end_of_span(syntax.block_comments, syntax.nests_comments, at) {
            return self.fill(at, end, b' ');
        }
        if syntax.line_comments.iter().any(|mark| rest.starts_with_str(mark)) && !self.is_inside_token(at) {
            return self.fill(at, self.end_of_line(at), b' ');
        }
        let end = match self.end_of_span(syntax.long_strings, false, at) {
            Some(end) => Some(end),
            None if syntax.quotes.as_bytes().contains(&rest[0]) => Some(self.end_of_string(at)),
            None => match rest[0] {
                b'\'' => character_length(rest).map(|length| at + length),
                b'/' if syntax.has_regexes => self.end_of_regex(at),
                b'<' if syntax.has_heredocs => return self.note_heredoc(at),
                b'\\' if rest.get(1).is_some_and(|next| b"\"'`/#{}".contains(next)) => {
                    return self.fill(at, at + 2, b'\\');
                }
                _ => None,
            },
        };
        let Some(end) = end else { return at + 1 };
        self.fill(at, end, FILLER);
        self.masked[at] = QUOTE;
        end
    }

    fn fill(&mut self, start: usize, end: usize, with: u8) -> usize {
        self.masked[start..end].iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { with });
        end
    }

    fn end_of_line(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text[at..]).map_or(self.text.len(), |length| at + length)
    }

    /// As the marks in `$#`, `${#list}`, `a#b` and `http://` are.
    fn is_inside_token(&self, at: usize) -> bool {
        match (self.text[..at].last(), self.text[at]) {
            (Some(&before), b'#') => is_word_byte(before) || b"{?".contains(&before),
            (Some(b':'), b'/') => true,
            _ => false,
        }
    }

    fn end_of_span(&mut self, spans: &'static [Span], nests: bool, at: usize) -> Option<usize> {
        let span = spans.iter().find(|span| self.text[at..].starts_with_str(span.open))?;
        if self.unclosed.contains(&span.open) {
            return None;
        }
        let (open, close) = (span.open.as_bytes(), span.close.as_bytes());
        let (mut end, mut depth) = (at + open.len(), 1);
        while let Some(length) = self.text.get(end..).and_then(|rest| memchr::memchr3(close[0], open[0], b'\\', rest)) {
            end += length;
            end += match &self.text[end..] {
                rest if rest.starts_with(close) && depth == 1 => return Some(end + close.len()),
                rest if rest.starts_with(close) => {
                    depth -= 1;
                    close.len()
                }
                rest if nests && rest.starts_with(open) => {
                    depth += 1;
                    open.len()
                }
                [b'\\', ..] if span.has_escapes => 2,
                _ => 1,
            };
        }
        self.unclosed.push(span.open);
        None
    }

    fn end_of_string(&self, start: usize) -> usize {
        let (quote, mut at) = (self.text[start], start + 1);
        loop {
            at += match &self.text[at..] {
                [] | [b'\n', ..] => return at,
                [byte, ..] if *byte == quote => return at + 1,
                rest @ ([b'$' | b'#', b'{', ..] | [b'$' | b'\\', b'(', ..]) if quote == b'"' => {
                    interpolation_length(rest).unwrap_or(2)
                }
                [b'\\', _, ..] => 2,
                _ => 1,
            };
        }
    }

    /// A slash starts a regex where an operand is due.
    fn end_of_regex(&self, start: usize) -> Option<usize> {
        let before = self.masked[start.saturating_sub(16)..start].trim_ascii_end();
        (before.last().is_none_or(|byte| b"(,=:[!&|?{;~".contains(byte)) || before.ends_with(b"return"))
            .then_some(())?;
        let (mut at, mut in_class) = (start + 1, false);
        while at < start + MAX_LOOKAHEAD {
            match *self.text.get(at)? {
                b'\n' => break,
                b'\\' => at += 1,
                byte @ (b'[' | b']') => in_class = byte == b'[',
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
        None
    }

    /// Finds the text of a heredoc such as `<<-EOF` or `<<~'text'`. It is hidden when the line ends.
    fn note_heredoc(&mut self, at: usize) -> usize {
        const MARK: &str = "<<";
        let Some(rest) = self.text[at..].strip_prefix(MARK.as_bytes()) else { return at + 1 };
        let marks = rest.iter().take(3).take_while(|byte| b"<-~ '\"\\".contains(byte)).count();
        let word = &rest[marks..][..rest[marks..].iter().take(64).take_while(|&&byte| is_word_byte(byte)).count()];
        let is_name = word.first().is_some_and(|first| !first.is_ascii_digit())
            && (rest[..marks].find_byteset("-~'\"").is_some() || !word.iter().any(u8::is_ascii_lowercase));
        if is_name && !self.unclosed.contains(&MARK) {
            let (start, mut end) = self.heredocs.unwrap_or_else(|| (self.end_of_line(at) + 1, self.end_of_line(at)));
            let rest = self.text.get(end + 1..).unwrap_or_default();
            let is_last = |line: &[u8]| {
                end += line.len() + 1;
                line.trim_ascii_start()
                    .strip_prefix(word)
                    .is_some_and(|rest| !rest.first().is_some_and(|&byte| is_word_byte(byte)))
            };
            if rest.split(|&byte| byte == b'\n').any(is_last) {
                self.heredocs = Some((start, end));
            } else {
                self.unclosed.push(MARK);
            }
        }
        at + MARK.len()
    }
}

/// Of `'a'` or `'\n'`. Any other `'` is a mark, such as that of a lifetime.
fn character_length(text: &[u8]) -> Option<usize> {
    let inside = match text.get(1)? {
        b'\\' => 2 + text.get(3..)?.iter().take(9).position(|&byte| byte == b'\'')?,
        b'\n' => return None,
        _ => bstr::decode_utf8(&text[1..]).1,
    };
    (text.get(1 + inside) == Some(&b'\'')).then_some(inside + 2)
}

/// Of `${a("b")}` or `\(a("b"))`, whose quotes do not end the string around it.
fn interpolation_length(text: &[u8]) -> Option<usize> {
    let (open, close) = if text[1] == b'{' { (b'{', b'}') } else { (b'(', b')') };
    let mut depth = 0;
    let closes = |&byte: &u8| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    text[1..].iter().take(MAX_LOOKAHEAD).take_while(|&&byte| byte != b'\n').position(closes).map(|at| at + 2)
}
