//! Finds definitions from a file's layout alone: its indentation, its brackets, and the words that start a definition.
//!
//! It serves the languages without a grammar, and the files that are too large, too broken or too many to parse. `mask` first hides
//! comments and strings, by the rules in `syntax`, and `lines` measures what is left. Then one module for each form of file reads
//! those lines once, so the time is linear.

mod code;
mod header;
mod lines;
mod markdown;
mod markup;
mod mask;
mod sections;
mod sql;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod words;

use std::ops::Range;

use bstr::ByteSlice;

use super::languages::{Form, Language};
use super::{Definition, Kind};
use header::Style;
pub use markup::scripts;

/// In the order of their first lines. For a component, `text` is its scripts.
pub fn definitions(language: &Language, text: &[u8]) -> Vec<Definition> {
    let (syntax, masked) = (language.syntax, || mask::mask(text, language.syntax));
    let found = match language.form {
        Form::Code | Form::Component => code::find(text, &masked(), syntax),
        Form::Markdown => markdown::find(text),
        Form::Keys => sections::keys(text, &masked(), syntax),
        Form::Tables => sections::tables(text, &masked(), syntax),
        Form::Json | Form::Blocks => sections::blocks(text, &masked(), syntax, language.form == Form::Json),
        Form::Xml => markup::elements(text),
        Form::Sql => sql::find(text, &masked(), syntax),
        Form::Prose => Found::default(),
    };
    found.definitions.into_iter().filter(|definition| definition.end_line > 0 && !definition.name.is_empty()).collect()
}

/// For one line, where setting up a fast search would take longer than this plain one.
fn has(line: &[u8], part: &str) -> bool {
    line.windows(part.len()).any(|window| window == part.as_bytes())
}

/// Where the name is, if this one line looks like the first of a definition. It ranks files before any is outlined.
pub fn guess_defined_name(language: &Language, line: &[u8]) -> Option<Range<usize>> {
    let (indent, code) = (line.len() - line.trim_ascii_start().len(), line.trim_ascii());
    let header =
        matches!(language.form, Form::Code | Form::Component).then(|| header::read(code, language.syntax))??;
    let is_likely = match header.style {
        Style::Keyword => true,
        Style::Binding => header.kind == Kind::Function || indent == 0,
        Style::Signature { has_type } => {
            let parameters = &code[header.name.end..];
            let is_call = code.ends_with(b";") || parameters.find_byteset("\"'`").is_some() || has(parameters, "=>");
            !is_call && (code.ends_with(b"{") || has_type || (indent == 0 && parameters.contains(&b' ')))
        }
        Style::Test => false,
    };
    is_likely.then_some(indent + header.name.start..indent + header.name.end)
}

/// Definitions in the order of their starts. One that is never given an end is dropped.
#[derive(Default)]
pub struct Found {
    definitions: Vec<Definition>,
}

impl Found {
    fn push(&mut self, definition: Definition) -> usize {
        self.definitions.push(Definition { end_line: 0, ..definition });
        self.definitions.len() - 1
    }

    fn end(&mut self, index: usize, line: u32) {
        self.definitions[index].end_line = line;
    }

    fn end_if_spanning(&mut self, index: usize, line: u32) {
        if line > self.definitions[index].line {
            self.end(index, line);
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    static IS_WORD_BYTE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    IS_WORD_BYTE[usize::from(byte)]
}
