//! What the `CREATE` statements of SQL define. Each ends at its semicolon, or after `BEGIN` at the matching `END`.

use super::Found;
use super::lines::{Line, lines};
use super::syntax::Syntax;
use crate::outline::{Definition, Kind, Naming};

/// How many words, such as `OR REPLACE TEMPORARY`, may stand between `CREATE` and what is created.
const MAX_MODIFIERS: usize = 5;

pub fn find(text: &[u8], masked: &[u8], syntax: &Syntax) -> Found {
    let mut found = Found::default();
    // The statement's index and indentation, and whether `BEGIN` has been seen in it.
    let mut current: Option<(usize, usize, bool)> = None;
    for Line { number, indent, start, code, .. } in lines(masked, syntax) {
        let words = || code.split(|byte| b" \t(;".contains(byte)).filter(|word| !word.is_empty());
        let starts_with = |word: &str| words().next().is_some_and(|first| first.eq_ignore_ascii_case(word.as_bytes()));
        let is_in_body = current.is_some_and(|(_, own, has_begun)| has_begun && indent > own);
        if starts_with("create") && !is_in_body {
            let created = created(&text[start..start + code.len()]);
            current = created.map(|(name, kind)| {
                (found.push(Definition::new(name, kind, Naming::Identifier, number)), indent, false)
            });
        }
        let Some((index, own, has_begun)) = &mut current else { continue };
        *has_begun |= words().any(|word| word.eq_ignore_ascii_case(b"begin"));
        if !starts_with("go") {
            found.end(*index, number);
        }
        let is_last = if *has_begun { starts_with("end") && indent <= *own } else { code.ends_with(b";") };
        if is_last || starts_with("go") {
            current = None;
        }
    }
    found
}

/// The name, without its schema and its quotes.
fn created(line: &[u8]) -> Option<(&[u8], Kind)> {
    let mut words = line.split(|byte| b" \t(;".contains(byte)).filter(|word| !word.is_empty());
    let kind = words.by_ref().take(MAX_MODIFIERS + 2).find_map(|word| match word.to_ascii_lowercase().as_slice() {
        b"function" | b"procedure" | b"proc" | b"trigger" => Some(Kind::Function),
        b"table" | b"view" | b"type" | b"domain" => Some(Kind::Type),
        b"index" | b"sequence" | b"policy" => Some(Kind::Variable),
        _ => None,
    })?;
    let is_keyword =
        |word: &[u8]| matches!(word.to_ascii_lowercase().as_slice(), b"if" | b"not" | b"exists" | b"concurrently");
    let name = words.find(|word| !is_keyword(word)).filter(|word| !word.eq_ignore_ascii_case(b"on"))?;
    Some((name.split(|byte| b".\"`[]".contains(byte)).rfind(|part| !part.is_empty())?, kind))
}
