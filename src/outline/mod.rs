//! The definitions in a file, and the lines that each one spans.
//!
//! `languages` is the table of what is understood. Source code goes through `rewrite`, which takes out what the grammar need
//! not or must not see, `parse`, which runs tree-sitter within bounds, and `walk`, which picks the definitions from the tree.
//! `memory` counts what tree-sitter allocates. Markdown has only its headings, which `markdown` reads.
//!
//! Where parsing would take too long, `guess` tells from one line whether that defines a name.

#[cfg(any(test, not(feature = "node")))]
pub mod checks;
mod comments;
mod guess;
mod languages;
mod markdown;
mod memory;
mod names;
mod parse;
mod rewrite;
#[cfg(test)]
mod tests;
mod walk;

use serde::Serialize;

use crate::error::Halt;
pub use guess::guess_defined_name;
pub use languages::Language;

/// A longer text has an empty outline.
pub const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_DEFINITIONS: usize = 50_000;
const MAX_NESTING: usize = 32;
const MAX_NAME_BYTES: usize = 200;

/// Says whether the call has ended, and then goes on saying so. Tests use it to stop the work at any point.
pub type IsOver<'a> = &'a dyn Fn() -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Function,
    Type,
    Module,
    Variable,
    Section,
}

/// Lines count from 1. A line is in a definition from `first_line` to `end_line`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    pub name: Box<str>,
    pub kind: Kind,
    /// The line that has the name.
    pub line: u32,
    /// Where it starts, with its decorators, attributes and modifiers.
    pub first_line: u32,
    /// Where the comment directly above it starts, or else `first_line`.
    pub comment_line: u32,
    pub end_line: u32,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In order of their starts, outer before inner.
    pub definitions: Vec<Definition>,
    /// For each definition, the index of the one that holds it.
    parents: Vec<Option<u32>>,
}

impl Outline {
    /// `text` is UTF-8 with LF line ends and no BOM. Text that does not parse gives the definitions that are known. The
    /// calling thread needs a stack of 8 MiB, as the pool's have.
    ///
    /// # Errors
    ///
    /// `Halt::Stopped`, once `is_over` holds.
    pub fn of(language: &Language, text: &[u8], is_over: IsOver) -> Result<Self, Halt> {
        if is_over() {
            return Err(Halt::Stopped);
        }
        if text.len() > MAX_FILE_BYTES {
            return Ok(Self::default());
        }
        let mut outline = match &language.grammar {
            Some(grammar) => {
                let sketch = (grammar.sketch)(text);
                let Some(tree) = parse::parse(grammar, &sketch.text, is_over)? else { return Ok(Self::default()) };
                let mut outline = walk::outline(grammar, &tree, sketch, is_over)?;
                comments::attach(&mut outline.definitions, text, grammar.line_comments);
                outline
            }
            None => markdown::outline(text),
        };
        outline.definitions.shrink_to_fit();
        outline.parents.shrink_to_fit();
        Ok(outline)
    }

    /// The definitions that hold `line`, outermost first. Each holds the next, so of several that share a line, only the
    /// last is given.
    pub fn scopes_at(&self, line: u32) -> impl Iterator<Item = &Definition> {
        let indexes: smallvec::SmallVec<[_; 8]> = self.indexes_at(line).collect();
        indexes.into_iter().rev().map(|index| &self.definitions[index])
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let each = size_of::<Definition>() + size_of::<Option<u32>>();
        size_of::<Self>() + self.definitions.iter().map(|definition| each + definition.name.len()).sum::<usize>()
    }

    /// Innermost first.
    fn indexes_at(&self, line: u32) -> impl Iterator<Item = usize> {
        let last_started = self.definitions.partition_point(|definition| definition.first_line <= line).checked_sub(1);
        std::iter::successors(last_started, |&index| self.parent(index))
            .filter(move |&index| line <= self.definitions[index].end_line)
    }

    fn parent(&self, index: usize) -> Option<usize> {
        self.parents[index].map(|parent| parent as usize)
    }

    /// Returns the definition's index, unless there are too many or it is nested too deeply.
    fn add(&mut self, mut definition: Definition, parent: Option<usize>) -> Option<usize> {
        let nesting = std::iter::successors(parent, |&index| self.parent(index)).count();
        if self.definitions.len() >= MAX_DEFINITIONS || nesting >= MAX_NESTING {
            return None;
        }
        // `scopes_at` needs the order, which broken code could upset.
        definition.first_line = definition.first_line.max(self.definitions.last().map_or(1, |last| last.first_line));
        definition.line = definition.line.max(definition.first_line);
        definition.end_line = definition.end_line.max(definition.line);
        definition.comment_line = definition.first_line;
        self.definitions.push(definition);
        self.parents.push(parent.and_then(|parent| parent.try_into().ok()));
        Some(self.definitions.len() - 1)
    }
}

/// The text of a name on one line, cut with an ellipsis if it is long.
fn tidy_name(text: &[u8]) -> Box<str> {
    let text = String::from_utf8_lossy(&text[..text.len().min(4 * MAX_NAME_BYTES)]);
    let mut name = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.len() > MAX_NAME_BYTES {
        while name.len() > MAX_NAME_BYTES - '…'.len_utf8() {
            name.pop();
        }
        name.push('…');
    }
    name.into()
}

fn line_of_row(row: usize) -> u32 {
    u32::try_from(row + 1).unwrap_or(u32::MAX)
}
