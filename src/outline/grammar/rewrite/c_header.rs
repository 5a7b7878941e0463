//! Writes the tokens that come before a `;` or a brace in C or C++, without the macros that stand for attributes.
//!
//! Nothing says which words are macros, so they are told by where they stand.

use super::Writer;
use super::tokens::Token;

/// A token outside brackets, with the round brackets that follow it, as in `f(a, b)`.
#[derive(Clone, Copy)]
struct Part<'a, 'text> {
    token: Token<'text>,
    /// It includes the brackets.
    group: &'a [Token<'text>],
}

impl Part<'_, '_> {
    fn is_call(&self) -> bool {
        self.token.is_word() && !self.group.is_empty()
    }

    /// Whether the brackets hold a declarator, as in `int (*f)(void)`.
    fn has_declarator(&self) -> bool {
        self.group.get(1).is_some_and(|first| matches!(first.text, b"*" | b"&" | b"^"))
            || self.group.iter().filter(|token| token.text == b"(").count() > 1
                && self.group.windows(2).any(closes_then_opens)
    }

    /// Whether it could be a function's name and parameters, unlike `__printf(1, 2)` or `__attribute__((cold))`.
    fn is_signature(&self) -> bool {
        let starts_value = |first: &Token<'_>| matches!(first.text[0], b'0'..=b'9' | b'(' | b'"' | b'&' | b'*');
        self.is_call()
            && !self.group.get(1).is_some_and(starts_value)
            && !matches!(self.token.text, b"noexcept" | b"throw")
    }
}

fn closes_then_opens(pair: &[Token<'_>]) -> bool {
    pair[0].text == b")" && pair[1].text == b"("
}

fn parts<'a, 'text>(mut tokens: &'a [Token<'text>]) -> impl Iterator<Item = Part<'a, 'text>> {
    std::iter::from_fn(move || {
        let (&token, rest) = tokens.split_first()?;
        let mut length = 0;
        let mut depth = 0_usize;
        while let Some(next) = rest.get(length).filter(|next| depth > 0 || next.text == b"(") {
            depth = depth + usize::from(next.text == b"(") - usize::from(next.text == b")");
            length += 1;
        }
        let group;
        (group, tokens) = rest.split_at(length);
        Some(Part { token, group })
    })
}

pub fn is_one_call(header: &[Token<'_>]) -> bool {
    const MAX_TOKENS: usize = 200;
    header.len() < MAX_TOKENS && parts(header).all(|part| part.is_call())
}

/// Whether the statement has the form of `int f(void)` or `EXPORT(f)`, which define nothing that can be known.
pub fn is_prototype_or_macro(header: &[Token<'_>]) -> bool {
    let first =
        parts(header).find(|part| !part.group.is_empty() || matches!(part.token.text, b"=" | b"typedef" | b"["));
    first.is_some_and(|part| is_parameters(part) && !part.has_declarator() && !part.token.text.starts_with(b"__"))
}

/// Takes `API` out of `class API Name : Base`, and `API(x)` too. The header is that of a brace.
pub fn drop_export_macros(header: &mut Vec<Token<'_>>) {
    let Some(keyword) = header.iter().rposition(|token| matches!(token.text, b"class" | b"struct")) else { return };
    let after = &header[keyword + 1..];
    let words: Vec<_> = parts(after).take_while(|part| part.token.is_word() && part.token.text != b"final").collect();
    let length = |parts: &[Part]| parts.iter().map(|part| 1 + part.group.len()).sum::<usize>();
    let is_macro =
        |part: &Part| !part.token.text.iter().any(u8::is_ascii_lowercase) || part.token.text.starts_with(b"__");
    if let [macros @ .., name] = words.as_slice()
        && name.group.is_empty()
        && macros.iter().all(is_macro)
        && after.get(length(&words)).is_none_or(|next| matches!(next.text, b":" | b"final" | b"<"))
    {
        let end = keyword + 1 + length(macros);
        header.drain(keyword + 1..end);
    }
}

/// Whether the brace after `header` opens a function, an initialiser or an enum, and not a type or a namespace.
pub fn opens_body(header: &[Token<'_>]) -> bool {
    let mut is_body = true;
    for part in parts(header) {
        match part.token.text {
            b"namespace" => return false,
            b"enum" => return true,
            b"struct" | b"class" | b"union" => is_body = false,
            b"operator" => is_body = true,
            _ => is_body |= part.is_signature() && !matches!(part.token.text, b"alignas" | b"__declspec" | b"decltype"),
        }
    }
    match header {
        [.., last] if last.text == b"=" => true,
        [.., keyword, language] if keyword.text == b"extern" && language.is_string() => false,
        _ => is_body,
    }
}

/// Writes a plain function as `int name()`, whatever surrounds its name.
pub fn write_before_body(header: &[Token<'_>], out: &mut Writer) {
    let mut name = None;
    let mut follows_type = false;
    for part in parts(header) {
        let is_plain =
            (part.token.is_word() && part.token.text != b"operator") || matches!(part.token.text, b"*" | b"&");
        if !is_plain || (name.is_none() && part.has_declarator() && !part.token.text.starts_with(b"__")) {
            return write(header, out);
        }
        if part.is_signature() && (follows_type || name.is_none()) {
            name = Some(part.token);
            follows_type = false;
        } else if part.group.is_empty() && !part.token.text.starts_with(b"__") {
            // After the parameters, these are qualifiers and not the type of another function.
            follows_type |=
                name.is_none() || !matches!(part.token.text, b"const" | b"noexcept" | b"override" | b"final");
        }
    }
    let Some(name) = name else { return write(header, out) };
    out.write(header[0].line, b" int ");
    out.write(name.line, name.text);
    out.write(name.line, b"()");
}

/// Writes a declaration without its parameters, its arguments, or attributes such as `__init` and `__aligned(8)`.
pub fn write(header: &[Token<'_>], out: &mut Writer) {
    // How many of the type and the name have been seen. What follows a closing brace has its type already.
    let follows_brace = out.text.ends_with(b"}");
    let mut seen = 0;
    let mut parts = parts(header).peekable();
    while let Some(part) = parts.next() {
        let word = part.token.text;
        let is_before_name = parts.peek().is_some_and(|next| next.token.is_word() || next.token.text == b"*");
        let is_attribute = match seen {
            0 => (part.is_call() && !part.is_signature()) || (follows_brace && parts.peek().is_none()),
            1 => is_before_name && !part.is_signature(),
            _ => true,
        };
        if is_attribute && word.starts_with(b"__") && !(seen < 2 && part.has_declarator()) {
            continue;
        }
        seen = match word {
            b"static" | b"extern" | b"const" | b"volatile" | b"inline" | b"typedef" | b"struct" | b"union"
            | b"enum" | b"class" | b"namespace" | b"constexpr" | b"*" => seen,
            b"unsigned" | b"signed" | b"long" | b"short" | b"int" | b"char" => 1,
            b"]" => 2,
            _ if part.token.is_word() => seen + 1,
            _ => 0,
        };
        out.token(part.token);
        match part.group {
            [open, .., close] if !part.has_declarator() && is_parameters(part) && close.text == b")" => {
                out.token(*open);
                out.token(*close);
            }
            group => group.iter().for_each(|&token| out.token(token)),
        }
    }
}

fn is_parameters(part: Part<'_, '_>) -> bool {
    let is_keyword = matches!(
        part.token.text,
        b"sizeof" | b"decltype" | b"typeof" | b"alignas" | b"alignof" | b"noexcept" | b"static_assert" | b"requires"
    );
    part.is_call()
        && !is_keyword
        && part.token.text != b"typedef"
        && !matches!(part.token.text, b"__attribute__" | b"__declspec")
}
