//! Guesses from one line, in any language, whether it defines a name. That picks the files that are worth parsing.

use std::ops::Range;

use bstr::ByteSlice;

/// The name that they define follows them.
const DEFINING: [&[u8]; 17] = [
    b"func",
    b"fn",
    b"def",
    b"function",
    b"class",
    b"struct",
    b"enum",
    b"union",
    b"interface",
    b"trait",
    b"type",
    b"impl",
    b"mod",
    b"module",
    b"namespace",
    b"record",
    b"define",
];
const BINDING: [&[u8]; 4] = [b"const", b"let", b"var", b"static"];
/// A line that starts with one of these uses names, and defines none.
const USING: [&[u8]; 19] = [
    b"if", b"else", b"elif", b"for", b"foreach", b"while", b"switch", b"case", b"return", b"catch", b"await", b"new",
    b"throw", b"raise", b"yield", b"defer", b"go", b"import", b"assert",
];

/// Where the name is, if `line` looks like the first line of a definition.
pub fn guess_defined_name(line: &[u8]) -> Option<Range<usize>> {
    let line = line.trim_ascii_end();
    let indent = line.len() - line.trim_ascii_start().len();
    let first = word_at(line, indent + usize::from(line[indent..].starts_with(b"#define")))?;
    if USING.contains(&&line[first.clone()]) {
        return None;
    }
    after_keyword(line, first.clone(), indent).or_else(|| before_parameters(line, &first)).or_else(|| {
        let rest = line[first.end..].trim_ascii_start();
        (indent == 0 && rest.starts_with(b"=")).then_some(first)
    })
}

/// `pub fn name`, `export const name = `, `func (s *Store) name`
fn after_keyword(line: &[u8], first: Range<usize>, indent: usize) -> Option<Range<usize>> {
    let mut word = first;
    for _ in 0..6 {
        let (text, next) = (&line[word.clone()], word_at(line, past_brackets(line, word.end))?);
        let rest = line[next.end..].trim_ascii_start();
        let is_name = !DEFINING.contains(&&line[next.clone()]) && !BINDING.contains(&&line[next.clone()]);
        // In C, `struct name` mostly starts a declaration of something else.
        let is_mention = matches!(text, b"struct" | b"enum" | b"union")
            && (rest == b";" || rest.first().is_some_and(|&byte| byte == b'*' || is_word(byte)));
        if DEFINING.contains(&text) && is_name && !is_mention {
            return Some(next);
        }
        let is_bound = rest.starts_with(b"=") || rest.starts_with(b":");
        if BINDING.contains(&text) && is_bound {
            return (indent == 0 || rest.contains_str("=>") || rest.contains_str("function")).then_some(next);
        }
        word = next;
    }
    None
}

/// `static int name(void)`, `  name(a, b) {`
fn before_parameters(line: &[u8], first: &Range<usize>) -> Option<Range<usize>> {
    let mut opening = line.find_byte(b'(')?;
    // An attribute such as `__printf(1, 2)` can stand before the name.
    let word = line[..opening].iter().rposition(|&byte| !is_word(byte)).map_or(0, |before| before + 1);
    let start = if line[word..].starts_with(b"__") { past_brackets(line, opening) } else { opening };
    let start = line[start..].find_byte(b'(').filter(|&length| length > 0).map_or(0, |length| {
        opening = start + length;
        start
    });
    let (head, parameters) = line.split_at(opening);
    let head = head.trim_ascii_end();
    let name = head.iter().rposition(|&byte| !is_word(byte)).map_or(0, |before| before + 1)..head.len();
    let is_signature =
        head[start.min(head.len())..].iter().all(|&byte| is_word(byte) || b" \t*&:<>,[]~?".contains(&byte))
            && !line.ends_with(b";")
            && parameters.find_byteset(b"\"'`").is_none()
            && !parameters.contains_str("=>");
    let has_type = name.start > first.end && !head.contains_str(": ") && !head[..name.start].ends_with(b"::");
    let stands_out = line.ends_with(b"{") || has_type || (first.start == 0 && parameters.contains(&b' '));
    (is_signature && stands_out && !name.is_empty()).then_some(name)
}

/// Skips blanks, and one group such as a Go receiver, `pub(crate)` or `impl<T>`.
fn past_brackets(line: &[u8], from: usize) -> usize {
    let past_blanks = |at: usize| line.len() - line[at..].trim_ascii_start().len();
    let start = past_blanks(from);
    let closing = match line.get(start) {
        Some(b'(') => b')',
        Some(b'<') => b'>',
        _ => return start,
    };
    line[start..].find_byte(closing).map_or(start, |length| past_blanks(start + length + 1))
}

fn word_at(line: &[u8], start: usize) -> Option<Range<usize>> {
    let length = line[start..].iter().take_while(|&&byte| is_word(byte)).count();
    (length > 0).then_some(start..start + length)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[cfg(test)]
mod tests {
    fn guess(line: &str) -> Option<&str> {
        super::guess_defined_name(line.as_bytes()).map(|name| &line[name])
    }

    #[test]
    fn finds_the_name_in_the_first_line_of_a_definition() {
        for line in [
            "func (s *Store) total(item Item) error {",
            "    pub(crate) async fn total<T>(x: T) {",
            "export default class total extends Base {",
            "export const total = 3",
            "  const total = async () => {",
            "static struct page *total(gfp_t flags,",
            "static __alloc_size(1) void *total(size_t size)",
            "struct total {",
            "#define total(x) (x)",
            "  total(a, b) {",
            "    public List<String> total(int a)",
            "total = 3",
        ] {
            assert_eq!(guess(line), Some("total"), "{line}");
        }
    }

    #[test]
    fn finds_none_in_a_use() {
        for line in [
            "\tif total(x) {",
            "\treturn total(x)",
            "\tx := total(y)",
            "\tstruct total *next;",
            "int total(void);",
            "// func total() {",
            "describe('total', () => {",
            "  const total = 3",
            "total()",
            "",
        ] {
            assert_eq!(guess(line), None, "{line}");
        }
    }
}
