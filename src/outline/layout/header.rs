//! Tells from one line whether it starts a definition, and of which name.
//!
//! There are four ways to start one: a keyword, as in `fun total(`, a binding, as in `total = function(`, a signature, as in
//! `int total(`, and a test, as in `it('totals'`.

use std::ops::Range;

use bstr::ByteSlice;

use super::mask::{FILLER, QUOTE};
use super::syntax::{Signatures, Syntax};
use super::words::{Word, may_wrap, meaning};
use super::{has, is_word_byte};
use crate::outline::Kind;

/// A longer line is minified, and may hold many definitions.
const MAX_LINE_BYTES: usize = 500;
const MAX_MODIFIERS: usize = 8;

pub struct Header {
    /// In the line. It has its quotes, if it is a string.
    pub name: Range<usize>,
    pub kind: Kind,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Keyword,
    Binding,
    /// It is a definition only if a body follows. Otherwise it is a call or a prototype.
    Signature {
        has_type: bool,
    },
    Test,
}

/// `code` has no blanks around it.
pub fn read(code: &[u8], syntax: &Syntax) -> Option<Header> {
    if code.len() > MAX_LINE_BYTES {
        return None;
    }
    let line = Reader { code, syntax };
    if code.starts_with(b"#define ") {
        let name = line.word_at(line.past_blanks("#define".len()))?;
        let kind = if code.get(name.end) == Some(&b'(') { Kind::Function } else { Kind::Variable };
        return Some(Header { name, kind, style: Style::Keyword });
    }
    let start = if code.starts_with(b"(def") || code.starts_with(b"@test ") { 1 } else { line.past_annotations(0) };
    let Some(first) = line.word_at(start) else { return line.bound_function(start) };
    let meaning = meaning(&code[first.clone()], syntax);
    // A method may be called `catch`, but a statement has a blank before its bracket.
    if meaning == Word::Statement
        && !matches!(&code[first.start..], [b'c' | b'r' | b't', ..] if code.get(first.end) == Some(&b'('))
    {
        return None;
    }
    let test = if meaning == Word::Test { line.test(&first) } else { None };
    test.or_else(|| line.after_keyword(first.clone(), meaning))
        .or_else(|| line.bound_function(start))
        .or_else(|| line.signature(start))
        .or_else(|| {
            let is_assigned = matches!(line.rest(first.end), [b'=', next, ..] if !b"=>~".contains(next));
            is_assigned.then_some(Header { name: first, kind: Kind::Variable, style: Style::Binding })
        })
}

struct Reader<'a> {
    code: &'a [u8],
    syntax: &'a Syntax,
}

impl Reader<'_> {
    /// `pub fn name`, `export const name =`, `func (s *Store) name(`, `fun <T> List<T>.name(`
    fn after_keyword(&self, mut word: Range<usize>, mut sense: Word) -> Option<Header> {
        for _ in 0..MAX_MODIFIERS {
            match sense {
                Word::Constructor => {
                    let is_defined =
                        matches!(self.rest(word.end), [b'(' | b'<' | b'{', ..] | [b'?' | b'!', b'(' | b'<', ..]);
                    return is_defined.then_some(Header { name: word, kind: Kind::Function, style: Style::Keyword });
                }
                Word::Defines(_) | Word::Binds | Word::Modifier => {}
                _ => return None,
            }
            let after =
                self.past_groups(word.end, sense == Word::Modifier || self.code[word.clone()].starts_with(b"fun"));
            let next = self.word_at(self.past_annotations(after));
            let next_sense = next.clone().map_or(Word::Other, |next| meaning(&self.code[next], self.syntax));
            // As `class` in `enum class A`, and not as `type` in `def type(`.
            let is_keyword = matches!(next_sense, Word::Defines(_) | Word::Binds | Word::Modifier)
                && next.as_ref().is_some_and(|next| {
                    self.word_at(self.past_blanks(next.end)).is_some()
                        || !matches!(sense, Word::Defines(_) | Word::Binds)
                        || self.code[word.clone()] == *b"static"
                        || self.code[next.clone()].starts_with(b"func")
                        || self.code[next.clone()] == *b"function"
                });
            let is_constructor =
                next_sense == Word::Constructor && (sense == Word::Modifier || self.code[word.clone()] == *b"static");
            match sense {
                Word::Defines(Kind::Function)
                    if self.code[word.clone()] != *b"fun" || !self.code[after..].starts_with(b"interface ") =>
                {
                    return self.function(word.end, after);
                }
                _ if is_keyword || is_constructor => (word, sense) = (next?, next_sense),
                Word::Defines(kind) => return self.type_or_module(&self.code[word], after, kind),
                Word::Binds => return self.variable(next?),
                _ => return None,
            }
        }
        None
    }

    /// The keyword ends at `keyword_end`, and any receiver or type parameters at `start`.
    fn function(&self, keyword_end: usize, start: usize) -> Option<Header> {
        let has_group = self.past_blanks(keyword_end) < start;
        let marks = self.code[start..].iter().take_while(|byte| b"*&".contains(byte)).count();
        let start = Some(self.past_blanks(start + marks)).filter(|&name| self.word_at(name).is_some()).unwrap_or(start);
        let operator =
            start..start + self.code[start..].iter().take_while(|byte| b"+-*/%<>=!&|^~?.".contains(byte)).count();
        let name = self.last_part(start).or(Some(operator)
            .filter(|operator| !matches!(self.code[operator.clone()], [] | [b'=']) && keyword_end < start))?;
        let is_defined = match self.rest(name.end) {
            [b'(' | b'<' | b'[', ..] => true,
            // What follows the parameters of a function without a name is its type.
            _ if has_group => false,
            [b'.', ..] => false,
            _ => keyword_end < start,
        };
        is_defined.then_some(Header { name, kind: Kind::Function, style: Style::Keyword })
    }

    fn type_or_module(&self, keyword: &[u8], start: usize, kind: Kind) -> Option<Header> {
        let mut name = self.last_part(start)?;
        let next = self.word_at(self.past_blanks(self.past_groups(name.end, false)));
        let is_mention = next.is_some() || matches!(self.rest(name.end), [b'*' | b';' | b',' | b')' | b'&', ..]);
        match (keyword, next) {
            (b"impl", Some(next)) if &self.code[next.clone()] == b"for" => {
                name =
                    self.last_part(self.past_blanks(next.end) + usize::from(self.rest(next.end).starts_with(b"&")))?;
            }
            // An export macro stands before the name.
            (b"class", Some(next))
                if self.code[name.clone()].contains(&b'_') && self.code[next.start].is_ascii_uppercase() =>
            {
                name = next;
            }
            // In C, `struct name` mostly starts a declaration of something else.
            (b"struct" | b"enum" | b"union", _)
                if is_mention
                    && self.syntax.signatures == Signatures::TypedIfLocal
                    && !has(self.code, " implements ") =>
            {
                return None;
            }
            (b"mod", _) if self.rest(name.end) == b";" => return None,
            _ if kind == Kind::Module && self.code[start] != QUOTE => name.start = start,
            _ => {}
        }
        Some(Header { name, kind, style: Style::Keyword })
    }

    fn variable(&self, word: Range<usize>) -> Option<Header> {
        self.bound_function(word.start).or_else(|| {
            let name = self.last_part(word.start)?;
            let is_bound = matches!(self.rest(name.end), [b'=' | b':', ..] | [b'b', b'y', b' ', ..]);
            is_bound.then_some(Header { name, kind: Kind::Variable, style: Style::Binding })
        })
    }

    /// `M.name = function(`, `name: async (a) =>`, `name = useCallback(() => {`, `["name"] = function(`
    fn bound_function(&self, start: usize) -> Option<Header> {
        let in_brackets = self.code[start..].starts_with(b"[\"");
        let name = self.last_part(start + usize::from(in_brackets))?;
        let value = match self.rest(name.end + usize::from(in_brackets && name.end < self.code.len())) {
            [b'=', value @ ..] | [b'<', b'-', value @ ..] | [b':', b'=', value @ ..] => value,
            // What follows the colon is a type or a value.
            [b':', typed @ ..] => typed.split_once_str(" = ").map_or(typed, |(_, value)| value),
            _ => return None,
        };
        let is_function = self.is_function(value.trim_ascii_start(), true);
        is_function.then_some(Header { name, kind: Kind::Function, style: Style::Binding })
    }

    fn is_function(&self, value: &[u8], may_be_wrapped: bool) -> bool {
        let value = value.strip_prefix(b"async ").unwrap_or(value);
        let length = value.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
        let (word, rest) = (&value[..length], Reader { code: value, ..*self });
        let has_arrows = self.syntax.signatures == Signatures::Anywhere;
        let parameters_end = if word.is_empty() { rest.past_groups(0, true) } else { length };
        match rest.rest(parameters_end) {
            _ if word == b"function" => true,
            [b'(', ..] if word == b"func" => value.ends_with(b"{"),
            // A type such as `() => void` has no body.
            [b'=', b'>', ..] => has_arrows && !value.ends_with(b"void") && !value.ends_with(b"void;"),
            [b':', typed @ ..] if word.is_empty() => has_arrows && has(typed, "=>"),
            [b'(', inside @ ..] if may_be_wrapped && has_arrows && !word.is_empty() && may_wrap(word) => {
                value.ends_with(b"{") && self.is_function(inside, false)
            }
            _ => false,
        }
    }

    /// `static int name(void)`, `name(a, b) {`
    fn signature(&self, start: usize) -> Option<Header> {
        (self.syntax.signatures != Signatures::Never).then_some(())?;
        let mut from = start;
        loop {
            let opening = from + self.code[from..].find_byte(b'(')?;
            self.is_head(&self.code[from..opening]).then_some(())?;
            let mut head = self.code[..opening].trim_ascii_end();
            if head.ends_with(b">") {
                head = &head[..head
                    .find_byte(b'<')
                    .filter(|&at| !head[start..at.max(start)].contains(&b' '))
                    .or(head.rfind_byte(b'<'))?];
            }
            let name =
                head.iter().rposition(|&byte| !self.is_name_byte(byte)).map_or(0, |before| before + 1)..head.len();
            // An attribute such as `__printf(1, 2)` can stand before the name.
            if head[name.clone()].starts_with(b"__")
                && let after = self.past_groups(opening, true)
                && after > opening
                && self.code[after..].contains(&b'(')
                && self.word_at(after).is_some_and(|next| !self.code[next].starts_with(b"__"))
            {
                from = after;
                continue;
            }
            let before = head.get(start..name.start)?;
            let has_type = before.find_byteset(" \t").is_some() && !has(before, ": ");
            let is_statement = matches!(
                &head[name.clone()],
                b"function" | b"synchronized" | b"lock" | b"fixed" | b"if" | b"while" | b"for" | b"switch"
            );
            let is_plain = has_type || before.is_empty() || before.ends_with(b"::") || before.ends_with(b"~");
            let style = Style::Signature { has_type };
            return (is_plain && !name.is_empty() && !is_statement).then_some(Header {
                name,
                kind: Kind::Function,
                style,
            });
        }
    }

    /// Whether this could be the modifiers, type and name before the parameters. A type parameter may have a default.
    fn is_head(&self, text: &[u8]) -> bool {
        let mut angles = 0;
        text.iter().all(|&byte| {
            is_word_byte(byte) || {
                angles += i32::from(byte == b'<') - i32::from(byte == b'>');
                match byte {
                    b' ' | b'\t' | b'*' | b'&' | b':' | b'<' | b'>' | b',' | b'[' | b']' | b'~' | b'?' | b'.' => true,
                    b'=' => angles > 0 && text.ends_with(b">"),
                    _ => self.is_name_byte(byte),
                }
            }
        })
    }

    /// `it.only('title', …`, `test "title" do`
    fn test(&self, word: &Range<usize>) -> Option<Header> {
        let callee_end =
            word.end + self.code[word.end..].iter().take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
        let start = self.past_blanks(callee_end + usize::from(self.code.get(callee_end) == Some(&b'(')));
        let name = self.string_at(start)?;
        let rest = &self.code[name.end..];
        let has_body = rest.ends_with(b"{") || rest.ends_with(b" do") || has(rest, "function") || has(rest, "=>");
        has_body.then_some(Header { name, kind: Kind::Function, style: Style::Test })
    }

    /// The last part of a name such as `a.b`, `M:b`, `A::b` or `List<T>?.b`. It may be in quotes.
    fn last_part(&self, mut start: usize) -> Option<Range<usize>> {
        loop {
            let part = self.word_at(start).or_else(|| self.string_at(start))?;
            let end = if self.code.get(part.end) == Some(&b'<') { self.past_groups(part.end, false) } else { part.end };
            start = match self.code[end..] {
                [b'?', b'.', ..] | [b':', b':', ..] => end + 2,
                [b'.', ..] => end + 1,
                // Only in Lua does a colon join names. Elsewhere a type or a value follows it.
                [b':', ..] if self.syntax.line_comments == ["--"] => end + 1,
                _ => return Some(part),
            };
        }
    }

    fn string_at(&self, start: usize) -> Option<Range<usize>> {
        let length = self.code.get(start..)?.strip_prefix(&[QUOTE])?.iter().take_while(|&&byte| byte == FILLER).count();
        (length > 1).then_some(start..start + 1 + length)
    }

    fn word_at(&self, start: usize) -> Option<Range<usize>> {
        let rest = self.code.get(start..).filter(|rest| {
            rest.first().is_some_and(|&byte| is_word_byte(byte) || (byte == b'#' && self.is_name_byte(byte)))
        })?;
        Some(start..start + rest.iter().take_while(|&&byte| self.is_name_byte(byte)).count())
    }

    fn is_name_byte(&self, byte: u8) -> bool {
        is_word_byte(byte) || self.syntax.name_marks.bytes().any(|mark| mark == byte)
    }

    fn past_blanks(&self, at: usize) -> usize {
        self.code.len() - self.rest(at).len()
    }

    fn rest(&self, at: usize) -> &[u8] {
        self.code[at..].trim_ascii_start()
    }

    /// Skips those such as `@Test` and `@available(iOS 13, *)`.
    fn past_annotations(&self, mut at: usize) -> usize {
        while self.code.get(at) == Some(&b'@') {
            at +=
                1 + self.code[at + 1..].iter().take_while(|&&byte| is_word_byte(byte) || b".:".contains(&byte)).count();
            at = self.past_groups(at, true);
        }
        at
    }

    /// Skips blanks and type parameters. `with_round` also skips the brackets of a Go receiver, of `pub(crate)` and of
    /// `private[a]`, and the string of `extern "C"`.
    fn past_groups(&self, from: usize, with_round: bool) -> usize {
        let mut at = self.past_blanks(from);
        loop {
            let (open, close) = match self.code[at..] {
                [b'<', next, ..] if !b" <=(".contains(&next) => (b'<', b'>'),
                [b'(', ..] if with_round => (b'(', b')'),
                [b'[', ..] if with_round => (b'[', b']'),
                [QUOTE, ..] if self.code[..from].ends_with(b"extern") => {
                    return self.string_at(at).map_or(at, |string| self.past_blanks(string.end));
                }
                _ => return at,
            };
            let (mut depth, mut previous) = (0, 0);
            let closes = |&byte: &u8| {
                depth +=
                    i32::from(byte == open) - i32::from(byte == close && !(byte == b'>' && b"-=".contains(&previous)));
                previous = byte;
                depth == 0
            };
            let Some(length) = self.code[at..].iter().position(closes) else { return at };
            at = self.past_blanks(at + length + 1);
        }
    }
}
