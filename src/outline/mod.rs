//! The definitions in a file, and the lines that each one spans.
//!
//! `languages` says what kind of file it is. `layout` finds definitions in any text, from its indentation, brackets and words.
//! `grammar` finds them more exactly in twelve languages, with tree-sitter, and leaves to `layout` the lines that it cannot parse.

#[cfg(any(test, not(feature = "node")))]
pub mod checks;
mod comments;
#[cfg(feature = "grammars")]
mod grammar;
mod languages;
mod layout;

use serde::Serialize;

use crate::error::Halt;
use languages::Form;
pub use languages::Language;
pub use layout::guess_defined_name;

/// A longer text is not held in memory for an outline.
pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// A longer text is outlined from its layout.
pub const MAX_PARSED_BYTES: usize = 1 << 20;
const MAX_DEFINITIONS: usize = 50_000;
const MAX_NESTING: usize = 32;
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    /// With the language's grammar, if it has one. That takes about 0.2 ms a kilobyte.
    Parse,
    LayoutOnly,
}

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

/// What sort of text a definition's name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Or a heading.
    Identifier,
    /// A key, a selector or a tag in configuration.
    Key,
    /// A test's title, or the call that a callback is passed to. It mentions names and defines none.
    Title,
}

/// Lines count from 1. A line is in a definition from `first_line` to `end_line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: Box<str>,
    pub kind: Kind,
    pub naming: Naming,
    /// The line that has the name.
    pub line: u32,
    /// Where it starts, with its decorators, attributes and modifiers.
    pub first_line: u32,
    /// Where the comment directly above it starts, or else `first_line`.
    pub comment_line: u32,
    pub end_line: u32,
}

impl Definition {
    /// One of a single line.
    fn new(name: &[u8], kind: Kind, naming: Naming, line: u32) -> Self {
        Self { name: tidy_name(name), kind, naming, line, first_line: line, comment_line: line, end_line: line }
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In order of their starts, outer before inner.
    pub definitions: Vec<Definition>,
    /// For each definition, the index of the one that holds it.
    parents: Vec<Option<u32>>,
    /// Some were left out, because there are too many or they are nested too deeply.
    pub is_cut: bool,
}

impl Outline {
    /// `text` is UTF-8 with LF line ends and no BOM. The calling thread needs a stack of 8 MiB, as the pool's have.
    ///
    /// # Errors
    ///
    /// `Halt::Stopped`, once `is_over` holds.
    pub fn of(language: &Language, text: &[u8], effort: Effort, is_over: IsOver) -> Result<Self, Halt> {
        if is_over() {
            return Err(Halt::Stopped);
        }
        let scripts = (language.form == Form::Component).then(|| layout::scripts(text));
        let text = scripts.as_deref().unwrap_or(text);
        let may_parse = effort == Effort::Parse && text.len() <= MAX_PARSED_BYTES;
        #[cfg(feature = "grammars")]
        let parsed = if may_parse { grammar::outline(language, text, is_over)? } else { None };
        #[cfg(not(feature = "grammars"))]
        let parsed = None.filter(|_| may_parse);
        let mut outline = parsed.unwrap_or_else(|| Self::default().merged(layout::definitions(language, text)));
        comments::attach(&mut outline.definitions, text, language.syntax.line_comments);
        outline.definitions.shrink_to_fit();
        outline.parents.shrink_to_fit();
        Ok(outline)
    }

    /// How many definitions hold the one at `index`.
    pub fn depth(&self, index: usize) -> usize {
        std::iter::successors(self.parent(index), |&index| self.parent(index)).count()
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

    /// The same with `more` definitions, which are in order. Their lines say what holds them, and what they hold.
    fn merged(self, more: Vec<Definition>) -> Self {
        let (mut all, mut more) = (Self { is_cut: self.is_cut, ..Self::default() }, more.into_iter().peekable());
        let mut new_indexes: Vec<Option<usize>> = Vec::new();
        for (definition, parent) in self.definitions.into_iter().zip(self.parents) {
            while let Some(other) = more.next_if(|other| other.first_line <= definition.first_line) {
                all.nest(other, None);
            }
            new_indexes.push(all.nest(definition, parent.and_then(|parent| new_indexes[parent as usize])));
        }
        more.for_each(|other| _ = all.nest(other, None));
        all
    }

    /// Adds a definition to the innermost one whose lines hold it, or to `parent` if that lies further in.
    fn nest(&mut self, definition: Definition, parent: Option<usize>) -> Option<usize> {
        let holds = |&index: &usize| {
            let Definition { first_line, end_line, .. } = self.definitions[index];
            end_line > definition.end_line || (end_line == definition.end_line && first_line < definition.first_line)
        };
        let holder = self.indexes_at(definition.first_line).find(holds);
        self.add(definition, holder.max(parent))
    }

    /// Returns the definition's index, unless there are too many or it is nested too deeply.
    fn add(&mut self, mut definition: Definition, parent: Option<usize>) -> Option<usize> {
        let nesting = parent.map_or(0, |parent| self.depth(parent) + 1);
        if self.definitions.len() >= MAX_DEFINITIONS || nesting >= MAX_NESTING {
            self.is_cut = true;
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
    if let Some(name) =
        str::from_utf8(text).ok().filter(|name| name.len() <= MAX_NAME_BYTES && !name.contains(char::is_whitespace))
    {
        return name.into();
    }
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
